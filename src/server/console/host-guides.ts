import { SkillwayError } from '../../errors.ts';
import { entryFor, hosts, type McpConfig } from '../../hosts/index.ts';

const SERVER_NAME = 'skillway';
const TOKEN_VARIABLE = 'SKILLWAY_TOKEN';

export interface HostGuide {
  id: string;
  name: string;
  /** The command that connects the host or, for one with no `config`, installs skills for it. */
  command: string;
  /** The same by hand: a project's file, and what goes in it. */
  config?: { file: string; text: string; approval?: string };
  /** The line that puts the user's token in the environment, where one is needed. */
  variables?: string;
}

/** How each host gets the skills at `site`. Only the browser knows that address, since a proxy may stand between. */
export function hostGuides(site: string | undefined, needsToken: boolean): HostGuide[] {
  // Accept only a URL with no characters that a shell or a host would expand.
  if (!site || !URL.canParse(site) || !/^https?:\/\/[\w.:%~/[\]-]+$/.test(site))
    throw new SkillwayError('invalid-parameter', 'Give the plain http or https address of this server as "url".');
  const base = site.replace(/\/?$/, '/');
  const url = `${base}mcp`;
  const quoted = (address: string): string => (address.includes('[') ? `"${address}"` : address);
  const exported = needsToken ? `export ${TOKEN_VARIABLE}=your-token` : undefined;

  return hosts.map(({ id, name, mcp }) => {
    if (!mcp) {
      const variables = exported && `${exported} ${TOKEN_VARIABLE}_ORIGIN=${quoted(new URL(url).origin)}`;
      // Without a name, the command would install the whole catalog.
      return { id, name, variables, command: `skillway add --host ${id} ${quoted(url)} SKILL-NAME` };
    }
    const { projectFiles, approval } = mcp.value;
    const command = `skillway connect ${id} --from ${quoted(url)}${needsToken ? ` --token-env ${TOKEN_VARIABLE}` : ''}`;
    const config = { file: projectFiles[0], text: configText(mcp.value, url, needsToken), approval };
    return { id, name, variables: exported, command, config };
  });
}

function configText(config: McpConfig, url: string, needsToken: boolean): string {
  const { format, key, waiting } = config;
  const server = { url, tokenVariable: needsToken ? TOKEN_VARIABLE : undefined };
  const entry = { ...entryFor(server, config), ...(waiting && 'entryFields' in waiting && waiting.entryFields) };
  const settings = waiting && 'setting' in waiting ? { [waiting.setting]: waiting.value } : {};
  if (format === 'json') return JSON.stringify({ ...settings, [key]: { [SERVER_NAME]: entry } }, undefined, 2);
  const linesOf = (fields: object): string[] =>
    Object.entries(fields).map(([field, value]) => `${field} = ${JSON.stringify(value)}`);
  const atTop = linesOf(settings).map((line) => `${line} # Put this line above every [table].`);
  return [...atTop, `[${key}.${SERVER_NAME}]`, ...linesOf(entry)].join('\n');
}
