import { hash } from 'node:crypto';
import { type Stats, statSync } from 'node:fs';

/** Follows links, by default. A path that cannot be reached, for any reason, has no stats. */
export function statOf(path: string, stat = statSync): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Differs whenever a file does: the change time catches an edit that restores the modification time. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}:${stats.ino};` : 'absent;';
}

/** Tells whether paths still have these stamps. It holds two strings, so that one can be kept for every skill. */
export function stillStamped(stamps: ReadonlyMap<string, string>): () => boolean {
  const paths = [...stamps.keys()].join('\0');
  const digest = hash('sha256', [...stamps.values()].join(''));
  return () => {
    const now = paths.split('\0').map((path) => stampOf(statOf(path)));
    return hash('sha256', now.join('')) === digest;
  };
}
