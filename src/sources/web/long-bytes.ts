// An archive, or one file in it, can be hundreds of megabytes. These let other requests go on meanwhile.
import { createHash } from 'node:crypto';
import { Pace } from '../../pace.ts';

const SLICE_BYTES = 1024 * 1024;

export async function concat(chunks: readonly Uint8Array[]): Promise<Buffer> {
  const [whole, pace] = [Buffer.allocUnsafe(chunks.reduce((size, { length }) => size + length, 0)), new Pace()];
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
    if (pace.due) await pace.rest();
  }
  return whole;
}

/** As `digestOf`. */
export async function pacedDigest(bytes: Uint8Array): Promise<string> {
  const [hash, pace] = [createHash('sha256'), new Pace()];
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
    hash.update(bytes.subarray(at, at + SLICE_BYTES));
    if (pace.due) await pace.rest();
  }
  return `sha256:${hash.digest('hex')}`;
}
