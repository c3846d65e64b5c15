import pMap from 'p-map';
import type { Installed, SourceBundle } from './installation.ts';
import type { LockEntry } from './lock.ts';
import type { Merge, Write } from './merge-folder.ts';
import type { Outcome } from './outcome.ts';

export const PARALLEL_SKILLS = 6;
export const PARALLEL_FILES = 8;

/** What a command means to do with one skill. */
export interface Step {
  outcome: Outcome;
  /** Without one, the skill is left as it is. */
  change?: FolderChange;
  /** Set if the change needs consent. It is the outcome if consent is not given. */
  unapproved?: Outcome;
}

export interface FolderChange extends Pick<Merge, 'writes' | 'removals'> {
  installed: Installed;
  /** The new lock entry. Undefined for a skill that is removed. */
  wanted?: Wanted;
  /** The name that it moves to, once the rest is done. */
  newName?: string;
}

export interface Wanted extends SourceBundle {
  entry: LockEntry;
}

export function pathsOf({ writes, removals }: Pick<Merge, 'writes' | 'removals'>): string[] {
  return [...writes.map(({ path }) => path), ...removals].sort();
}

export function abandon(step: Step, outcome: Outcome): void {
  step.outcome = outcome;
  step.change = undefined;
}

/** A file's verified bytes, or for a large one, a function that puts a verified copy of it at a path. */
export type Content = Uint8Array | ((draft?: string) => Promise<void>);

/** Hands each file that a step writes to `use`, and holds on to none. */
export function fetchWrites<Result>(
  { change }: Step,
  use: (write: Write, content: Content) => Promise<Result>,
): Promise<Result[]> {
  const { wanted, writes } = change!;
  const fetch = async (write: Write): Promise<Result> => {
    const content = write.bytes ?? (await wanted!.copierOf?.(write.path)) ?? (await wanted!.read(write.path));
    return use(write, content);
  };
  return pMap(writes, fetch, { concurrency: PARALLEL_FILES });
}

/** The step that installs `wanted`. If the merge has conflicts, the step changes nothing. */
export function stepOf(installed: Installed, wanted: Wanted, merge: Merge): Step {
  const { name, local, base } = installed;
  const { writes, removals, conflicts } = merge;
  if (conflicts.length > 0) return { outcome: { name, status: 'conflict', conflicts } };
  const changed = pathsOf(merge);
  const replaced = new Set([...writes.filter(({ bytes }) => !bytes).map(({ path }) => path), ...removals]);
  const edits = local.editsTo(base?.files ?? wanted.files).filter(({ path, kind }) => {
    const file = wanted.files.get(path);
    if (kind === 'mode') return file && local.isExecutable(path) === !file.executable && !changed.includes(path);
    return !replaced.has(path) && (file ? !local.holds(path, file.digest) : kind !== 'deleted');
  });
  const status = changed.length > 0 ? (base ? 'updated' : 'added') : edits.length > 0 ? 'modified' : 'unchanged';
  return { outcome: { name, status, changed, edits }, change: { installed, wanted, writes, removals } };
}

/**
 * Refuses to write to a folder that we did not install. A link may lead to somebody's work, so even `force` does not
 * follow it.
 */
export function refusalOf({ name, local, isStranger }: Installed, { force = false } = {}): Step | undefined {
  if (!local.isObstacle && (!isStranger || force)) return undefined;
  const what = local.isObstacle ? 'is a link or a file' : 'shares no file with the locked skill';
  const message = `${local.path} ${what}, so it is left alone. Move it away, and try again.`;
  return { outcome: { name, status: 'refused', message } };
}
