import { hash } from 'node:crypto';
import { type Stats, statSync } from 'node:fs';
import { Pace } from '../../pace.ts';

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
export function stillStamped(stamps: ReadonlyMap<string, string>): () => Promise<boolean> {
  const paths = [...stamps.keys()].join('\0');
  const digest = hash('sha256', [...stamps.values()].join(''));
  return async () => {
    const pace = new Pace();
    let now = '';
    for (const path of paths.split('\0')) {
      now += stampOf(statOf(path));
      if (pace.due) await pace.rest();
    }
    return hash('sha256', now) === digest;
  };
}
