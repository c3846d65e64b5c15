import { randomUUID } from 'node:crypto';
import { chmodSync, chownSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { rename } from './rename.ts';

interface WriteOptions {
  /** The mode of a file that does not exist yet. */
  newMode?: number;
  /** The caller holds a lock. The draft then has a fixed name, so the next write clears what a killed run left. */
  isOnlyWriter?: boolean;
}

/**
 * Replaces a file whole or not at all, through a link, keeping its mode and owner.
 * The write-file-atomic package takes a short write for a whole one, so a nearly full disk would cut the file.
 */
export function writeAtomically(
  path: string,
  content: string | Uint8Array,
  { newMode, isOnlyWriter }: WriteOptions = {},
): void {
  const old = statSync(path, { throwIfNoEntry: false });
  const target = old ? realpathSync(path) : path;
  const draft = join(dirname(target), `.${basename(target)}.${isOnlyWriter ? 'draft' : randomUUID()}`);
  try {
    if (isOnlyWriter) rmSync(draft, { force: true });
    writeFileSync(draft, content, { flag: 'wx', flush: true, mode: old?.mode ?? newMode });
    if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
    if (old) chmodSync(draft, old.mode);
    rename(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
