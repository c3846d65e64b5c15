import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 4;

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
