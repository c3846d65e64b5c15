import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 4;

/** How many items are filtered between two looks at the clock, which costs more than most filters do. */
const ITEMS_A_LOOK = 256;

/** A queue that lets one waiting task continue in each turn of the event loop. */
export class Turns {
  #last = Promise.resolve();
  #waiting = 0;

  /** Resolves in a later turn of the event loop, after the tasks that were queued earlier. */
  next(): Promise<void> {
    this.#waiting++;
    return (this.#last = this.#last.then(async () => {
      await setImmediate();
      this.#waiting--;
    }));
  }

  /** Like `next`, but returns undefined if no other task has used the current turn. */
  take(): Promise<void> | undefined {
    const turn = this.next();
    return this.#waiting > 1 ? turn : undefined;
  }
}

/** All loops share one queue, so a request waits for only one time slice, however many loops are running. */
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

/** Like `Array.filter`, but it pauses to let other work run. */
export async function sift<Item>(items: readonly Item[], test: (item: Item, at: number) => boolean): Promise<Item[]> {
  const pace = new Pace();
  const found: Item[] = [];
  for (let at = 0; at < items.length; at++) {
    if (test(items[at], at)) found.push(items[at]);
    if (at % ITEMS_A_LOOK === 0 && pace.due) await pace.rest();
  }
  return found;
}
