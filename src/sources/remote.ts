import { fileURLToPath } from 'node:url';
import type { Source } from '../catalog/source.ts';
import type { RemoteOptions } from '../client/http.ts';
import { SkillwayError } from '../errors.ts';
import { folderSource } from './folder/index.ts';
import type { GitOptions } from './git/index.ts';
import { isGitSpec, specOfPath } from './git/spec.ts';
import { packageAt } from './package/address.ts';

export interface RemoteSourceOptions extends GitOptions, RemoteOptions {}

/**
 * The source that a git URL, a package, an MCP server's URL or a web index names; nothing for a plain folder. Its `label` names it
 * again, without credentials. A git source also has a `commit`, once it has been scanned.
 *
 * A server gets the token in `SKILLWAY_TOKEN` only if `SKILLWAY_TOKEN_ORIGIN` is its origin. Git finds its own.
 */
export async function remoteSource(spec: string, options: RemoteSourceOptions = {}): Promise<Source | undefined> {
  const text = specOfPath(spec) ?? spec.trim();
  const place = packageAt(text);
  if (place) return (await import('./package/index.ts')).packageSource(place, options);
  if (isGitSpec(text)) return (await import('./git/index.ts')).gitSource(text, options);
  const scheme = /^([a-z][a-z0-9+.-]+):\/\//i.exec(text)?.[1].toLowerCase();
  if (!scheme) return undefined;
  if (scheme === 'file') return folderSource(fileURLToPath(text));
  if (scheme === 'http' || scheme === 'https') return (await import('./http-source.ts')).httpSource(text, options);
  throw new SkillwayError('bad-source', `Skills cannot be read from a ${scheme}:// URL.`);
}
