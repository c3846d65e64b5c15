import { renameSync } from 'node:fs';

/** What Windows answers while a virus scanner, an indexer or a watcher has one of the files open. */
const BUSY = new Set(['EPERM', 'EACCES', 'EBUSY']);
const WAITS_MS = [10, 20, 50, 100, 200, 400, 800, 1600];

/** Renames a file or folder. On Windows it tries again for about three seconds while the path is in use. */
export function rename(from: string, to: string): void {
  for (const wait of process.platform === 'win32' ? WAITS_MS : []) {
    try {
      return renameSync(from, to);
    } catch (error) {
      if (!BUSY.has((error as NodeJS.ErrnoException).code ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
    }
  }
  renameSync(from, to);
}
