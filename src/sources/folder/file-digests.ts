import { createHash } from 'node:crypto';
import { createReadStream, readFileSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { digestOf } from '../../catalog/digest.ts';
import type { FoundFile } from './skill-folder.ts';
import { stampOf } from './stamp.ts';

/** Up to here, one synchronous read is quicker than a stream and stalls nobody. */
const SMALL_FILE_BYTES = 1 << 20;

const known = new LRUCache<string, string>({ maxSize: 50_000, sizeCalculation: () => 1 });

export async function digestOfFile({ real, stats }: FoundFile): Promise<string> {
  const key = stampOf(stats) + real;
  const digest = known.get(key) ?? (stats.size <= SMALL_FILE_BYTES ? digestOf(readFileSync(real)) : await stream(real));
  known.set(key, digest);
  return digest;
}

async function stream(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return `sha256:${hash.digest('hex')}`;
}
