import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { Source } from '../catalog/source.ts';
import { projectFolders, userFolders } from '../catalog/usual-folders.ts';
import { isPostgresUrl } from '../database/url.ts';
import { SkillwayError } from '../errors.ts';
import { expandHome } from '../hosts/index.ts';
import { folderSource } from '../sources/folder/index.ts';
import { remoteSource, type RemoteSourceOptions } from '../sources/remote.ts';
import type { SourceInput } from './api.ts';

/**
 * The project's skill folders that exist now, out of `skills/`, `docs/skills/`, the hosts' folders and the library.
 *
 * @example
 * const skills = await openSkills([...defaultSources(), 'github:acme/skills']);
 */
export function defaultSources(): string[] {
  return projectFolders().filter((folder) => existsSync(folder));
}

/**
 * The skill folders in this user's home that exist now: the hosts' folders and the user's library.
 *
 * @example
 * const skills = await openSkills([...defaultSources(), ...userSources()]);
 */
export function userSources(): string[] {
  return userFolders().filter((folder) => existsSync(folder));
}

/**
 * The default folders for a catalog that stays open, including those that do not exist yet. Existing folders stay plain
 * paths, because the usage file is chosen from the paths alone, and `stats` must find the same file.
 */
export function usualSources({ project = true, user = false } = {}): SourceInput[] {
  const folders = [...(project ? projectFolders() : []), ...(user ? userFolders() : [])];
  return folders.map((folder) => (existsSync(folder) ? folder : folderSource(folder, { optional: true })));
}

export async function openSource(input: SourceInput, options?: RemoteSourceOptions): Promise<Source> {
  if (input instanceof URL)
    return input.protocol === 'file:' ? folderSource(fileURLToPath(input)) : openSource(input.href, options);
  if (typeof input !== 'string') return input;
  if (input.trim() === '')
    throw new SkillwayError('source-not-found', 'A source is empty.', { hint: 'Name a folder or a URL.' });
  if (isPostgresUrl(input)) return (await import('../sources/postgres/index.ts')).postgresSource(input);
  // A host starts the server without a shell, so nothing else expands the tilde.
  return (await remoteSource(input, options)) ?? folderSource(expandHome(input));
}
