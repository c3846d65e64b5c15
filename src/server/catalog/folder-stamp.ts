import { hash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { basename, dirname, sep } from 'node:path';
import { isToolFolder, VIRTUAL_ENVIRONMENT_MARK } from '../../catalog/exclusions.ts';
import { isMainFile } from '../../catalog/layout.ts';
import { limits } from '../../limits.ts';
import type { Pace } from '../../pace.ts';
import { stampOf, statOf } from '../../sources/folder/stamp.ts';

const BETWEEN_PATHS = '\0';

/** The state of all that lies in a skill's folder, served or not. It is small, as one is kept for every skill. */
export interface FolderStamp {
  /** Each as it follows the folder's own path. */
  paths: string;
  digest: string;
}

const homeOf = (mainFile: string): string => (isMainFile(basename(mainFile)) ? dirname(mainFile) : mainFile);

/** Undefined for a folder that cannot be read, or that holds more than a skill may. */
export async function stampFolder(mainFile: string, pace: Pace): Promise<FolderStamp | undefined> {
  const home = homeOf(mainFile);
  const paths = [''];
  const links = new Set<string>();
  let stamps = '';
  try {
    for (const path of paths) {
      const stats = statOf(home + path);
      stamps += stampOf(stats);
      // A link to a folder is followed only within the skill, where this comes by anyway.
      const entries = stats?.isDirectory() && !links.has(path) ? readdirSync(home + path, { withFileTypes: true }) : [];
      const isEnvironment = path !== '' && entries.some(({ name }) => name === VIRTUAL_ENVIRONMENT_MARK);
      for (const entry of isEnvironment ? [] : entries) {
        if (entry.isSymbolicLink()) links.add(path + sep + entry.name);
        if (!isToolFolder(entry.name)) paths.push(path + sep + entry.name);
      }
      if (paths.length > 2 * limits.skillFiles) return undefined;
      if (pace.due) await pace.rest();
    }
  } catch {
    return undefined;
  }
  return { paths: paths.join(BETWEEN_PATHS), digest: hash('sha256', stamps, 'base64') };
}

/** Reads no folder, since a file that comes or goes changes the stamp of the one that holds it. */
export async function isUnchanged(mainFile: string, { paths, digest }: FolderStamp, pace: Pace): Promise<boolean> {
  const home = homeOf(mainFile);
  let stamps = '';
  for (const path of paths.split(BETWEEN_PATHS)) {
    stamps += stampOf(statOf(home + path));
    if (pace.due) await pace.rest();
  }
  return hash('sha256', stamps, 'base64') === digest;
}
