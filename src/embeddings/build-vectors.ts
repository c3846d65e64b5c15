import { setTimeout } from 'node:timers/promises';
import { sift } from '../pace.ts';
import type { Embedder } from './embedder.ts';
import type { VectorCache, VectorsByKey } from './vector-cache.ts';
import { encodeVector, type KeyedText, vectorBlock } from './vector.ts';

export interface BuildVectorsOptions {
  embedder: Embedder;
  cache: VectorCache;
  /** Of the processes that use the same name, one builds, and the others read what it adds to the cache. */
  name: string;
  /** Receives each vector as it comes, so that the caller keeps them if the build stops early. */
  into?: VectorsByKey;
  /** Keeps the normal priority, for a caller that has little time to wait. */
  isUrgent?: boolean;
  /** Called with the share of the texts that have their vectors, from 0 to 1. */
  onProgress?: (share: number) => void;
  signal?: AbortSignal;
}

/** A shorter build is over before it disturbs anyone, and leaves the model loaded for the next request. */
const LOW_PRIORITY_FROM_SECONDS = 1;
const POLL_MS = 200;

/** Gives the texts' vectors: from the cache, or else from the model, and then they are added to the cache. */
export async function buildVectors(texts: Iterable<KeyedText>, options: BuildVectorsOptions): Promise<VectorsByKey> {
  const { embedder, cache, name, into = new Map(), isUrgent, onProgress, signal } = options;
  const wanted = new Map<string, KeyedText>();
  await sift([...texts], (text) => Boolean(wanted.set(text.key, text)));
  const readCache = cache.reader(wanted, into);
  const isMissing = ({ key }: KeyedText): boolean => !into.has(key);

  let missing = [...wanted.values()];
  let lock;
  for (;;) {
    lock = cache.tryLock(name);
    await readCache();
    missing = await sift(missing, isMissing);
    if (lock || missing.length === 0) break;
    onProgress?.(1 - missing.length / wanted.size);
    await setTimeout(POLL_MS, undefined, { signal, ref: false });
  }

  const seconds = missing.reduce((sum, { text }) => sum + embedder.secondsFor(text), 0);
  const restorePriority = !isUrgent && seconds > LOW_PRIORITY_FROM_SECONDS ? embedder.lowerPriority?.() : undefined;
  try {
    const keep = vectorBlock(missing.length);
    let left = missing.length;
    for (const role of ['request', 'passage'] as const) {
      const queue = missing.filter((text) => text.role === role);
      for (let at = 0; at < queue.length; at += embedder.batchSize) {
        signal?.throwIfAborted();
        onProgress?.(1 - left / wanted.size);
        const batch = queue.slice(at, at + embedder.batchSize);
        const vectors = await embedder.embed(
          batch.map(({ text }) => text),
          role,
          signal,
        );
        const added = new Map(batch.map(({ key }, place) => [key, keep(encodeVector(vectors[place]))]));
        cache.add(added);
        for (const [key, vector] of added) into.set(key, vector);
        left -= batch.length;
      }
    }
    onProgress?.(1);
    return into;
  } finally {
    restorePriority?.();
    lock?.release();
  }
}
