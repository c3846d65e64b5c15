import { SkillwayError } from '../../errors.ts';
import { hosts, type McpConfig } from '../../hosts/index.ts';

const SERVER_NAME = 'skillway';
const TOKEN_VARIABLE = 'SKILLWAY_TOKEN';

export interface HostGuide {
  id: string;
  name: string;
  /** The command that connects the host or, for one with no `config`, installs skills for it. */
  command: string;
  /** The same by hand: a project's file, and what goes in it. */
  config?: { file: string; text: string; approval?: string };
  /** The variable that must hold the user's token. */
  tokenVariable?: string;
}

/** How each host gets the skills at `site`. Only the browser knows that address, since a proxy may stand between. */
export function hostGuides(site: string | undefined, needsToken: boolean): HostGuide[] {
  // Nothing that a shell or a host would expand.
  if (!site || !/^https?:\/\/[\w.:%~/[\]-]+$/.test(site))
    throw new SkillwayError('invalid-parameter', 'Give the plain http or https address of this server as "url".');
  const base = site.replace(/\/?$/, '/');
  const url = `${base}mcp`;
  const quoted = (address: string): string => (address.includes('[') ? `"${address}"` : address);
  const tokenVariable = needsToken ? TOKEN_VARIABLE : undefined;

  return hosts.map(({ id, name, mcp }) => {
    if (!mcp) return { id, name, tokenVariable, command: `skillway add ${quoted(url)} --host ${id}` };
    const { projectFiles, approval } = mcp.value;
    const command = `skillway connect ${id} --from ${quoted(url)}${needsToken ? ` --token-env ${TOKEN_VARIABLE}` : ''}`;
    const config = { file: projectFiles[0], text: configText(mcp.value, url, needsToken), approval };
    return { id, name, tokenVariable, command, config };
  });
}

function configText(config: McpConfig, url: string, needsToken: boolean): string {
  const entry = { ...config.http, url, ...(needsToken && tokenFields(config)) };
  if (config.format === 'json') return JSON.stringify({ [config.key]: { [SERVER_NAME]: entry } }, undefined, 2);
  const lines = Object.entries(entry).map(([field, value]) => `${field} = ${JSON.stringify(value)}`);
  return [`[${config.key}.${SERVER_NAME}]`, ...lines].join('\n');
}

function tokenFields({ variables: { value: syntax } }: McpConfig): object {
  if ('tokenField' in syntax) return { [syntax.tokenField]: TOKEN_VARIABLE };
  return { headers: { Authorization: `Bearer ${syntax.reference.replace('VAR', TOKEN_VARIABLE)}` } };
}
