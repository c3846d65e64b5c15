import { createHash } from 'node:crypto';
import { closeSync, lstatSync, openSync, readlinkSync, readSync } from 'node:fs';

let chunk: Buffer | undefined;

/** A file's `sha256:` digest, read a piece at a time. A link gives its target instead, and anything else nothing. */
export function digestAt(path: string, stats = lstatSync(path, { throwIfNoEntry: false })): string | undefined {
  if (stats?.isSymbolicLink()) return `link:${readlinkSync(path)}`;
  if (!stats?.isFile()) return undefined;
  chunk ??= Buffer.allocUnsafe(1 << 18);
  const [hash, file] = [createHash('sha256'), openSync(path, 'r')];
  try {
    for (let size; (size = readSync(file, chunk)) > 0;) hash.update(chunk.subarray(0, size));
  } finally {
    closeSync(file);
  }
  return `sha256:${hash.digest('hex')}`;
}
