import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 4;

/** Reading the clock would cost more than most tests do. */
const ITEMS_A_LOOK = 256;

/** Lets a long synchronous loop share the thread with requests: `if (pace.due) await pace.rest()`. */
export class Pace {
  #restedAt = performance.now();
  readonly #signal: AbortSignal | undefined;

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  get due(): boolean {
    return performance.now() - this.#restedAt > SLICE_MS;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.#signal?.throwIfAborted();
    this.#restedAt = performance.now();
  }
}

/** `filter`, with pauses. */
export async function sift<Item>(items: readonly Item[], test: (item: Item, at: number) => boolean): Promise<Item[]> {
  const pace = new Pace();
  const found: Item[] = [];
  for (let at = 0; at < items.length; at++) {
    if (test(items[at], at)) found.push(items[at]);
    if (at % ITEMS_A_LOOK === 0 && pace.due) await pace.rest();
  }
  return found;
}
