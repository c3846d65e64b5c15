// A quick look at a skill's folder on this machine. A source resolves links and rules at each step, which costs more
// than all the checks together, so it is asked only when the folder holds something that it has a rule for.
import { closeSync, openSync, readdirSync, readSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isExcludedName, VIRTUAL_ENVIRONMENT_MARK } from '../catalog/exclusions.ts';
import { IGNORE_FILE } from '../catalog/ignore-rules.ts';
import { MAIN_FILE } from '../catalog/source.ts';

/** So few files, each small enough for `readSmall`, are within every limit of a skill. */
const MOST_ENTRIES = 200;
/** A larger supporting file is data, and is not searched. */
export const SMALL_FILE_BYTES = 1024 * 1024;

const scratch = Buffer.allocUnsafeSlow(SMALL_FILE_BYTES + 1);

/** The POSIX paths in the folder of a SKILL.md, when all are ordinary files that any source would list. */
export function plainFiles(mainFile: string): string[] | undefined {
  if (basename(mainFile) !== MAIN_FILE) return undefined;
  const root = dirname(mainFile);
  const files: string[] = [];
  const folders = [''];
  try {
    for (const folder of folders) {
      for (const child of readdirSync(`${root}/${folder}`, { withFileTypes: true })) {
        const { name } = child;
        if (name === IGNORE_FILE || name === VIRTUAL_ENVIRONMENT_MARK || isExcludedName(name, 'file')) return undefined;
        if (child.isDirectory()) folders.push(`${folder}${name}/`);
        else if (child.isFile()) files.push(folder + name);
        else return undefined;
      }
      if (files.length + folders.length > MOST_ENTRIES) return undefined;
    }
  } catch {
    // The source meets the same failure, and reports it.
    return undefined;
  }
  return files;
}

/** A file's bytes, which hold only until the next call. Undefined when it is not small. */
export function readSmall(path: string): Uint8Array | undefined {
  const file = openSync(path, 'r');
  try {
    const size = readSync(file, scratch, 0, scratch.length, 0);
    return size > SMALL_FILE_BYTES ? undefined : scratch.subarray(0, size);
  } finally {
    closeSync(file);
  }
}
