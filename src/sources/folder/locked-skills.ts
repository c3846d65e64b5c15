// What the catalog needs to know of the lock. The commands that write a lock are the ones that check it.
import { readFileSync, type Stats } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { LRUCache } from 'lru-cache';
import { LOCK_FILE } from '../../catalog/layout.ts';
import type { Provenance } from '../../catalog/provenance.ts';
import { limits } from '../../limits.ts';
import { stampOf, statOf } from './stamp.ts';

interface LockedSkill extends Provenance {
  files: string[];
}

const knownLocks = new LRUCache<string, Map<string, LockedSkill>>({ max: 8 });

/** By a native skill's folder name, or a library skill's path in the library. A damaged lock has none. */
export function lockedSkillsIn(lock: string, stats: Stats | undefined): Map<string, LockedSkill> | undefined {
  if (!stats?.isFile() || stats.size > limits.lockBytes) return undefined;
  const key = stampOf(stats) + lock;
  if (!knownLocks.has(key)) knownLocks.set(key, read(lock));
  return knownLocks.get(key);
}

function read(lock: string): Map<string, LockedSkill> {
  try {
    const { skills, library } = JSON.parse(readFileSync(lock, 'utf8').trimStart());
    const entries = Object.entries<Provenance & { files?: object }>({ ...skills, ...library });
    return new Map(
      entries.map(([name, { source, commit, files = {} }]) => [name, { source, commit, files: Object.keys(files) }]),
    );
  } catch {
    return new Map();
  }
}

/** A project's lock is beside `.agents`, and a user's lock is inside it. */
export function provenanceOf(mainFile: string): Provenance | undefined {
  const [, agents, name] =
    /^(.*\/\.agents)\/(?:skills|library)\/(.+)$/s.exec(dirname(mainFile).replaceAll(sep, '/')) ?? [];
  for (const lock of agents ? [join(dirname(agents), LOCK_FILE), join(agents, LOCK_FILE)] : []) {
    const { source, commit } = lockedSkillsIn(lock, statOf(lock))?.get(name) ?? {};
    if (typeof source === 'string') return typeof commit === 'string' ? { source, commit } : { source };
  }
  return undefined;
}
