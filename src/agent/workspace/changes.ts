import { lstatSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isToolFolder } from '../../catalog/exclusions.ts';
import { SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';

export interface ChangedFile {
  /** Relative to the workspace. A folder of dependencies or caches counts as one file, and ends in a slash. */
  path: string;
  change: 'added' | 'changed' | 'removed';
}

/** For each file, a text that differs whenever the file does. */
export type FileStamps = Map<string, string>;

/** Version control, dependencies and caches, which are too large to look into at each command. */
export const isGenerated = (name: string): boolean => isToolFolder(name) || name === 'site-packages';

export async function stampFiles(root: string, mostFiles = Infinity): Promise<FileStamps> {
  const stamps: FileStamps = new Map();
  const folders = [''];
  for (const folder of folders) {
    for (const name of await readdir(join(root, folder)).catch(() => [])) {
      const stats = statOf(join(root, folder, name));
      if (!stats) continue;
      const path = folder + name + (stats.isDirectory() ? '/' : '');
      if (stats.isDirectory() && !isGenerated(name)) folders.push(path);
      else if (name !== '.git') stamps.set(path, `${stats.size} ${stats.ctimeMs} ${stats.ino}`);
    }
    if (stamps.size + folders.length > mostFiles) {
      throw new SkillwayError('bad-workspace', `"${root}" is over the limit of ${limits.workspaceFiles} files.`, {
        hint: 'Choose a smaller folder as the workspace.',
      });
    }
  }
  return stamps;
}

export function statOf(path: string) {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

export function changesBetween(before: FileStamps, after: FileStamps): ChangedFile[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path) !== after.get(path))
    .sort()
    .map((path) => ({ path, change: !before.has(path) ? 'added' : after.has(path) ? 'changed' : 'removed' }));
}
