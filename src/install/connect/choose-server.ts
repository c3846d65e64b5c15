import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { httpUrl } from '../../client/http.ts';
import { tokenVariableFor } from '../../client/tokens.ts';
import { SkillwayError } from '../../errors.ts';
import { expandHome, type Server } from '../../hosts/index.ts';
import { isGitSpec, specOfPath, withoutCredentials } from '../../sources/git/spec.ts';
import { httpSourcesAmong, useTokenFor } from '../../sources/token-source.ts';
import type { Handshake } from './handshake.ts';
import { localServer } from './local-server.ts';

export interface ServerChoice {
  /** The variable that holds a server's bearer token. Default: the `SKILLWAY_TOKEN` that is bound to its origin. */
  tokenEnv?: string;
  /** Variables that hosts must pass on to a server that they start. */
  env?: readonly string[];
  /** Puts `skillway serve` in front of a server, so that a loaded skill has a folder on this machine. */
  local?: boolean;
  /** The embedding model, as the option of `serve`. */
  embeddings?: string;
  /** Tries the server before anything is written. Default: true. */
  verify?: boolean;
  dryRun?: boolean;
  signal?: AbortSignal;
}

export interface ChosenServer {
  server: Server;
  handshake?: Handshake;
}

const SECRET_PARAMETER = /[?&][\w.-]*(?:token|key|secret|password|auth|sig)[\w.-]*=/i;

/** Loaded lazily, because the handshakes import the whole MCP client. */
const greetings = () => import('./handshake.ts');

/** A source that means the same from any folder, and holds no secret. */
export function portableSource(source: string): string {
  const text = specOfPath(source) ?? source.trim();
  if (text.includes('://') || isGitSpec(text)) {
    if (withoutCredentials(text) === text && !SECRET_PARAMETER.test(text)) return text;
    throw new SkillwayError('secret-in-source', "A source's URL holds a password or a token, and configs get shared.", {
      hint: "Use --token-env NAME for a server, --env PGPASSWORD for a database, or git's own credential helper.",
    });
  }
  const path = resolve(expandHome(source));
  if (text !== '' && existsSync(path)) return path;
  throw new SkillwayError('source-not-found', `There is no folder "${source}".`, { hint: 'Check the path.' });
}

/** If the only source is a server that can search, hosts call its URL. Any other sources go behind `skillway serve`. */
export async function chooseServer(sources: readonly string[], options: ServerChoice): Promise<ChosenServer> {
  const { tokenEnv, local, embeddings, env = [], verify = true, dryRun, signal } = options;
  if (![...env, tokenEnv ?? '_'].every((name) => /^[A-Za-z_]\w*$/.test(name))) {
    throw new SkillwayError('usage', "--token-env and --env take a variable's name, not its value.");
  }
  const urls = httpSourcesAmong(sources).map(httpUrl);
  useTokenFor(sources, tokenEnv);
  if (verify && tokenEnv && !process.env[tokenEnv]) {
    throw new SkillwayError('usage', 'The variable that --token-env names is not set.', {
      hint: 'Set it, or add --no-verify.',
    });
  }

  if (sources.length === 1 && urls.length === 1 && !local) {
    const server = { url: urls[0].href, tokenVariable: tokenVariableFor(urls[0]) };
    if (!verify && (tokenEnv || /\/mcp\/?$/.test(urls[0].pathname))) return { server };
    const handshake = verify && (await (await greetings()).greetRemote(server, signal));
    if (handshake) return { server, handshake };
  }
  const bound = urls.flatMap((url) => tokenVariableFor(url) ?? []).flatMap((name) => [name, `${name}_ORIGIN`]);
  const flags = [...(tokenEnv ? ['--token-env', tokenEnv] : []), ...(embeddings ? ['--embeddings', embeddings] : [])];
  const server = localServer([...sources, ...flags], [...(tokenEnv ? [tokenEnv] : bound), ...env]);
  // A dry run skips the handshake, because a server that starts writes its cache.
  return { server, handshake: verify && !dryRun ? await (await greetings()).greetLocal(server, signal) : undefined };
}
