import { LRUCache } from 'lru-cache';

const MINUTE_MS = 60_000;
/** Past this, the caller who has been quiet longest starts afresh. */
const MOST_CALLERS = 100_000;

/** A token bucket for each caller, which holds a minute's requests and refills evenly. */
export class RateLimit {
  readonly perMinute: number;
  readonly #buckets = new LRUCache<string, { left: number; at: number }>({
    maxSize: MOST_CALLERS,
    sizeCalculation: () => 1,
  });

  constructor(perMinute: number) {
    this.perMinute = perMinute;
  }

  /** Returns 0 if the requests may pass, else the whole seconds to wait. Refused ones cost nothing. */
  take(caller: string, requests = 1): number {
    const now = performance.now();
    let bucket = this.#buckets.get(caller);
    if (!bucket) this.#buckets.set(caller, (bucket = { left: this.perMinute, at: now }));
    bucket.left = Math.min(this.perMinute, bucket.left + ((now - bucket.at) * this.perMinute) / MINUTE_MS);
    bucket.at = now;
    if (bucket.left < requests) return Math.ceil(((requests - bucket.left) * 60) / this.perMinute);
    bucket.left -= requests;
    return 0;
  }
}
