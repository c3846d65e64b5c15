// Files are stored once for each digest, deflated. A replica fetches them and holds them in that form.
import { promisify } from 'node:util';
import { constants, deflate, inflateSync } from 'node:zlib';
import type { Queryable } from './database.ts';

const BATCH_BYTES = 2 * 1024 * 1024;
const BATCH_FILES = 500;
/** A fetch may take this long, and a millisecond more for each kilobyte. */
const FETCH_TIMEOUT_MS = 5000;

export interface BlobName {
  digest: string;
  /** Before deflating. */
  size: number;
}

/** Splits blobs into batches that each fit one SQL statement, and block the thread only briefly. */
export function* inBatches<Blob extends BlobName>(blobs: Iterable<Blob>): Generator<Blob[]> {
  let batch: Blob[] = [];
  let bytes = 0;
  for (const blob of blobs) {
    batch.push(blob);
    if ((bytes += blob.size) < BATCH_BYTES && batch.length < BATCH_FILES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Those of the blobs that the database lacks, each once. */
export async function missingBlobs<Blob extends BlobName>(session: Queryable, blobs: Blob[]): Promise<Blob[]> {
  const missing = new Map(blobs.map((blob) => [blob.digest, blob]));
  const held = 'select digest from skillway.blobs where digest = any($1)';
  for (const { digest } of await session.query<BlobName>(held, [[...missing.keys()]])) missing.delete(digest);
  return [...missing.values()];
}

export async function storeBlobs(session: Queryable, blobs: { digest: string; bytes: Uint8Array }[]): Promise<void> {
  const deflated = await Promise.all(blobs.map(({ bytes }) => promisify(deflate)(bytes)));
  let end = 1;
  const starts = deflated.map(({ length }) => (end += length) - length);
  // One buffer goes over the wire as it is, where an array of them would be spelled out in hex.
  await session.query(
    `insert into skillway.blobs select digest, substring($1::bytea from start for length)
     from unnest($2::text[], $3::integer[], $4::integer[]) as blob (digest, start, length)`,
    [Buffer.concat(deflated), blobs.map(({ digest }) => digest), starts, deflated.map(({ length }) => length)],
  );
}

/** The deflated bytes, in the order asked for. */
export async function fetchBlobs(session: Queryable, blobs: BlobName[]): Promise<Buffer[]> {
  const rows = await session.query<{ digest: string; base64: string }>(
    `select digest, encode(deflated, 'base64') as base64 from skillway.blobs where digest = any($1)`,
    [blobs.map(({ digest }) => digest)],
    FETCH_TIMEOUT_MS + blobs.reduce((sum, { size }) => sum + size, 0) / 1000,
  );
  const found = new Map(rows.map(({ digest, base64 }) => [digest, Buffer.from(base64, 'base64')]));
  const lost = blobs.find(({ digest }) => !found.has(digest));
  if (lost) throw new Error(`The database has lost the file ${lost.digest}.`);
  return blobs.map(({ digest }) => found.get(digest)!);
}

export function inflateBlob(deflated: Buffer, size: number): Buffer {
  return inflateSync(deflated, { chunkSize: Math.max(size + 1, constants.Z_MIN_CHUNK), maxOutputLength: size + 1 });
}
