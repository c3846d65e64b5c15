import { SkillwayError } from '../errors.ts';
import type { McpConfig } from './host.ts';

/** A program that a host starts. `variables` are the names of those that it must pass on. */
export interface LocalServer {
  command: string;
  args: string[];
  variables: string[];
}

export interface RemoteServer {
  url: string;
  tokenVariable?: string;
}

export type Server = LocalServer | RemoteServer;

/** One server's settings in a host's config. */
export type ServerEntry = Record<string, string | boolean | readonly string[] | Record<string, string>>;

/** What hosts replace, in any text of a config, with a variable or a file's content. None has an escape for it. */
const EXPANDED = /\$[{\w]|\{(?:env|file):/;

/** The server in one host's words. */
export function entryFor(server: Server, config: McpConfig): ServerEntry {
  const syntax = config.variables.value;
  const texts = 'url' in server ? [server.url] : [server.command, ...server.args];
  const expanded = 'reference' in syntax && texts.find((text) => EXPANDED.test(text));
  if (expanded) throw new SkillwayError('bad-source', `the host would take part of ${expanded} for a variable`);
  const refer = (variable: string): string => ('reference' in syntax ? syntax.reference.replace('VAR', variable) : '');

  if ('url' in server) {
    const { url, tokenVariable } = server;
    if (!tokenVariable) return { ...config.http, url };
    if ('tokenField' in syntax) return { ...config.http, url, [syntax.tokenField]: tokenVariable };
    return { ...config.http, url, headers: { Authorization: `Bearer ${refer(tokenVariable)}` } };
  }
  const { command, args, variables } = server;
  const passed = 'reference' in syntax ? Object.fromEntries(variables.map((name) => [name, refer(name)])) : variables;
  return {
    ...config.stdio,
    ...(config.commandIsList ? { command: [command, ...args] } : { command, args }),
    ...(variables.length > 0 && { [config.environment]: passed }),
  };
}
