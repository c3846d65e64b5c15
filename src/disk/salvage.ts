import { chmodSync, existsSync, linkSync, lstatSync, mkdirSync, rmdirSync, type Stats, unlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digestAt } from './digest-at.ts';
import { contentsOf, hasOnlyFoldersAbove } from './folder-contents.ts';
import { rename } from './rename.ts';

/** What is known of the files of an old folder and of its successor, by their POSIX path. */
export interface SalvageRules {
  /**
   * Whether the old folder's file may be deleted even though the new folder has other bytes, or no file, at that path.
   */
  isSpent(path: string): boolean;
  /** Whether the new folder's file for that path, which is now at `file`, may be replaced by the old folder's. */
  isOutdated(path: string, file: string): boolean;
}

/** The suffix of a file from the new folder while it is set aside in the old folder. */
const DISPLACED = '.skillway-displaced';

/**
 * Empties an old folder into its successor, one file at a time, so that it can be cut short and run again. A file is
 * deleted only if the successor has its bytes or `rules` allow it. Returns false if some files had to stay.
 */
export function salvage(old: string, successor: string, rules: SalvageRules): boolean {
  const { leaves, folders } = contentsOf(old);
  makeWritable(old, folders);
  for (const [path, stats] of leaves) {
    if (stats.isDirectory()) continue;
    const [from, to] = [join(old, path), join(successor, path)];
    ifPossible(() => {
      if (path.endsWith(DISPLACED)) {
        if (rules.isOutdated(path.slice(0, -DISPLACED.length), from)) unlinkSync(from);
        return;
      }
      const isReachable = hasOnlyFoldersAbove(successor, path);
      const there = isReachable ? lstatSync(to, { throwIfNoEntry: false }) : undefined;
      if ((there && haveSameBytes(from, stats, to, there)) || rules.isSpent(path)) return unlinkSync(from);
      if (!isReachable) return;
      if (!there) return moveUnlessTaken(from, to);
      const displaced = from + DISPLACED;
      if (!rules.isOutdated(path, to) || existsSync(displaced)) return;
      // The user could save the file at any moment, so move it out of reach first and then check it again.
      rename(to, displaced);
      if (!rules.isOutdated(path, displaced)) return moveUnlessTaken(displaced, to);
      moveUnlessTaken(from, to);
      unlinkSync(displaced);
    });
  }
  for (const path of [...folders.keys()].reverse()) ifPossible(() => rmdirSync(join(old, path)));
  return !existsSync(old);
}

/** A rename would replace a file that has just been saved at `to`, where a hard link fails. */
function moveUnlessTaken(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  if (!lstatSync(from).isFile()) return rename(from, to);
  try {
    linkSync(from, to);
  } catch {
    // Some file systems have no hard links, and none may be made to another user's file.
    return existsSync(to) ? undefined : rename(from, to);
  }
  unlinkSync(from);
}

function haveSameBytes(a: string, statsOfA: Stats, b: string, statsOfB: Stats): boolean {
  // The inode alone is not enough: on Windows, its number can be too large to compare exactly.
  if (statsOfA.ino === statsOfB.ino && statsOfA.nlink > 1 && Number.isSafeInteger(statsOfA.ino)) return true;
  const digest = statsOfA.size === statsOfB.size ? digestAt(a, statsOfA) : undefined;
  return digest !== undefined && digest === digestAt(b, statsOfB);
}

/** Nothing can be deleted from a read-only folder. */
export function makeWritable(root: string, folders = contentsOf(root).folders): void {
  for (const [path, { mode }] of folders) if (!(mode & 0o200)) ifPossible(() => chmodSync(join(root, path), 0o700));
}

/** Ignores operations that the system refuses, as on another user's file. The caller then checks what is left. */
export function ifPossible(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
  }
}
