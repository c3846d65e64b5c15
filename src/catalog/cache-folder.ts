import { statSync } from 'node:fs';
import envPaths from 'env-paths';

/** Where skillway keeps what it can always make or fetch again. */
export function cacheFolder(): string {
  return process.env.SKILLWAY_CACHE || envPaths('skillway', { suffix: '' }).cache;
}

const LONGEST_UNUSED_MS = 30 * 24 * 60 * 60 * 1000;

/**
 * The cached folders to remove: those that are long unused, and all but the `most` most recently used. Using a folder
 * updates its time.
 */
export function disused(folders: readonly string[], most: number): string[] {
  return folders
    .map((folder) => ({ folder, usedAt: statSync(folder).mtimeMs }))
    .sort((a, b) => b.usedAt - a.usedAt)
    .filter(({ usedAt }, rank) => rank >= most || Date.now() - usedAt > LONGEST_UNUSED_MS)
    .map(({ folder }) => folder);
}
