import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 4;

/** Reading the clock would cost more than most tests do. */
const ITEMS_A_LOOK = 256;

/** A line of work, of which one piece goes on in each turn of the event loop. */
export class Turns {
  #last = Promise.resolve();
  #waiting = 0;

  /** Resolves in a later turn, after those that were asked for before. */
  next(): Promise<void> {
    this.#waiting++;
    return (this.#last = this.#last.then(async () => {
      await setImmediate();
      this.#waiting--;
    }));
  }

  /** Like `next`, but there is nothing to wait for while this turn is free. */
  take(): Promise<void> | undefined {
    const turn = this.next();
    return this.#waiting > 1 ? turn : undefined;
  }
}

/** All loops share one line, so that a request waits for one slice however many of them run. */
const resting = new Turns();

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
    await resting.next();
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
