// The lock says which version a skill should be at. The ledger says which version its folder on this machine was made
// from. Without the ledger, an older version would look like a user's edit.
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { withDigest } from './line-endings.ts';
import { entriesOf, entriesToJson, entryFrom, entryToJson, type LockEntry } from './lock.ts';
import { type Fields, readStored, writeStored } from './stored-file.ts';

const VERSION = 1;
const IGNORE_ALL = '*\n';

export interface Held {
  /** With no files, the skill was removed, and the folder holds what the user had added. */
  entry: LockEntry;
  /**
   * A change that may have been interrupted. It took place if the `proof` file has this digest or, with no digest, is
   * gone.
   */
  pending?: { entry: LockEntry; proof?: { path: string; digest?: string } };
  /** The fingerprint of each copy that was made in place of a link, by host. */
  copies?: Record<string, string>;
}

export type Ledger = Map<string, Held>;

export function readLedger(file: string): Ledger {
  try {
    return readStored(file, VERSION, (stored) => entriesOf(stored, heldFrom)) ?? new Map();
  } catch (error) {
    const hint = 'Upgrade skillway, or delete that file: the lock is then taken to say what is installed.';
    throw new SkillwayError('unreadable-ledger', (error as Error).message, { hint });
  }
}

/** The function that tells whether a file is, line endings aside, the one that a skill was installed with. */
export function originalsIn(ledgerFile: string): (name: string, path: string, file: string) => boolean {
  let ledger: Ledger | undefined;
  return (name, path, file) => {
    ledger ??= readLedger(ledgerFile);
    const digest = (ledger.get(name) ?? ledger.get(`${name}/`))?.entry.files.get(path)?.digest;
    const stats = lstatSync(file);
    if (!digest || !stats.isFile() || stats.size > limits.skillBytes) return false;
    return withDigest(readFileSync(file), digest) !== undefined;
  };
}

function heldFrom({ entry, pending, copies }: Fields): Held {
  const change = pending as { entry: Fields } | undefined;
  return {
    entry: entryFrom(entry as Fields),
    pending: change && { ...change, entry: entryFrom(change.entry) },
    copies: copies as Held['copies'],
  };
}

export function writeLedger(file: string, ledger: Ledger): void {
  const fields = entriesToJson(ledger, ({ entry, pending, copies }) => ({
    entry: entryToJson(entry),
    pending: pending && { ...pending, entry: entryToJson(pending.entry) },
    copies,
  }));
  writeStored(file, { version: VERSION, ...fields });
}

/**
 * The state folder must not be a link. We never make one, and one from a repository would lead our writes out of the
 * project.
 */
export function checkState(state: string): void {
  const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  const link = [state, ...(existsSync(state) ? readdirSync(state) : []).map((name) => join(state, name))].find(isLink);
  if (link)
    throw new SkillwayError('unsafe-path', `${link} is a link, so nothing was changed.`, { hint: 'Delete it.' });
}

/** Makes the folder of this machine's state, which keeps itself out of version control. */
export function prepareState(state: string): void {
  const rules = join(state, '.gitignore');
  if (existsSync(rules) && readFileSync(rules, 'utf8') === IGNORE_ALL) return;
  mkdirSync(state, { recursive: true });
  rmSync(rules, { force: true });
  writeFileSync(rules, IGNORE_ALL, { flag: 'wx' });
}
