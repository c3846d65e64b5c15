// Which version a skill's folder was made from. Whatever differs from that version is the user's edit.
//
// Two records speak: the ledger, of what this machine last installed, and the lock, which a pull can change. The first
// row that fits decides.
//
//   Ledger and lock     Folder                                          Base     Because
//   only one has it     any                                             that one
//   the same files      any                                             either
//   differ              still the ledger's, after our own killed run    ledger   The lock was written first
//   differ              exactly the ledger's files, but not git's       ledger   The lock was put back, to undo an update
//   differ              committed to git                                lock     Git moved both, whatever it now holds
//   differ              exactly the ledger's files                      ledger   Only the lock was pulled
//   differ              has all of the lock's files                     lock     Something else copied them in
//   differ              anything else                                   ledger   Only the lock was pulled, onto edits
import type { Held } from './ledger.ts';
import type { LocalFolder } from './local-folder.ts';
import { areSameFiles, type Files, isSameFile, type LockEntry } from './lock.ts';

export interface Base {
  /** The version that the folder was made from. Undefined if the folder has none of that version's files. */
  base?: LockEntry;
  /** Whether this machine has a record of installing the folder. */
  isKnown: boolean;
  /**
   * The lock names the folder, but nothing shows that it is that skill and not somebody's own skill of the same name.
   */
  isStranger: boolean;
  /** A git pull changed the lock but not the folder. Either a teammate edited the folder, or a commit left it out. */
  isLeftBehind: boolean;
}

/** What the repository around a folder says of it. */
export interface GitState {
  isCommitted(): Promise<boolean>;
  /** The paths of the folder's tracked files that differ from what git has staged. */
  unstaged(): Promise<string[]>;
}

export async function findBase(
  local: LocalFolder,
  locked: LockEntry | undefined,
  { entry, pending }: Partial<Held> = {},
  git: GitState,
): Promise<Base> {
  const hasSwapped = pending?.proof !== undefined && local.digest(pending.proof.path) === pending.proof.digest;
  const [held, pinned] = [hasSwapped ? pending.entry : entry, locked].map((each) =>
    each?.files.size ? each : undefined,
  );

  let isLeftBehind = false;

  async function decide(): Promise<LockEntry | undefined> {
    if (!held || !pinned || areSameFiles(held.files, pinned.files)) return held ?? pinned;
    const isAsInstalled = isExactly(local, held.files, pinned.files);
    const hasLockedFiles = local.holdsAll(pinned.files) && !isAsInstalled;
    const wasKilled = pending !== undefined && !hasSwapped && areSameFiles(pending.entry.files, pinned.files);
    if (wasKilled && !hasLockedFiles) return held;
    if (hasLockedFiles) return pinned;
    if (!(await git.isCommitted())) return held;
    if (!isAsInstalled) return pinned;
    const differs = (path: string): boolean => !isSameFile(held.files.get(path), pinned.files.get(path));
    isLeftBehind = !(await git.unstaged()).some(differs);
    return isLeftBehind ? pinned : held;
  }

  const base = await decide();
  const files = [...(base?.files ?? [])];
  const present = files.filter(([path]) => local.files.has(path));
  const isUnlike =
    !held && present.length < files.length && !present.some(([path, { digest }]) => local.holds(path, digest));
  return {
    base: present.length > 0 ? base : undefined,
    isKnown: held !== undefined,
    isStranger: isUnlike && present.length > 0 && !(await git.isCommitted()),
    isLeftBehind,
  };
}

/** Whether the folder has the files of `version`, and none that only `other` has. */
function isExactly(local: LocalFolder, version: Files, other: Files): boolean {
  return local.holdsAll(version) && [...other.keys()].every((path) => version.has(path) || !local.files.has(path));
}
