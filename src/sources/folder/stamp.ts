import { type Stats, statSync } from 'node:fs';
import { sep } from 'node:path';

/** Follows links. A path that cannot be reached, for any reason, has no stats. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Differs whenever a file does: the change time catches an edit that restores the modification time. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}:${stats.ino};` : 'absent;';
}

/** Both are real paths. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
