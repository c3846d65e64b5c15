import { dirname, sep } from 'node:path';

/** A path and each folder above it. */
export function* upwardsFrom(path: string): Generator<string> {
  for (let below; path !== below; below = path, path = dirname(path)) yield path;
}

/** Whether `path` is in `folder`. Both must have their symbolic links resolved. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
