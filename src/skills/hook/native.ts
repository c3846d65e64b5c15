// Native skills are those that a host lists itself, from its own folders.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import type { Skill } from '../../catalog/skill.ts';
import { type Host, hostPath, userFoldersOf } from '../../hosts/index.ts';
import { isWithin } from '../../paths.ts';

/** The hosts' folders in the project, if one is given, and then those of the user. They need not exist. */
export function nativeFolders(hosts: readonly Host[], project?: string): string[] {
  const folders = [
    ...(project ? hosts.flatMap((host) => host.projectFolders.value) : []),
    ...hosts.flatMap(userFoldersOf),
  ];
  return [...new Set(folders.map((folder) => hostPath(folder, project)))];
}

/** The folders that are not already among the sources, under any path. */
export function besideSources(folders: readonly string[], sources: readonly string[]): string[] {
  const seen = new Set(sources.map(realPathOrSelf));
  return folders.filter((folder) => seen.size < seen.add(realPathOrSelf(folder)).size);
}

/** The skill's main file, if it is in one of the folders or one of them links to it. */
export function nativeFileOf({ path }: Skill, folders: readonly string[]): string | undefined {
  if (!isAbsolute(path)) return undefined;
  if (folders.some((folder) => isWithin(realPathOrSelf(folder), path) || isWithin(folder, path))) return path;
  return folders
    .map((folder) => join(folder, basename(dirname(path)), basename(path)))
    .find((link) => realPathOrSelf(link) === realPathOrSelf(path));
}

const realPathOrSelf = (path: string): string => (existsSync(path) ? realpathSync.native(path) : path);
