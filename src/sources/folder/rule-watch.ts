import { stampOf, statOf } from './stamp.ts';

const POLL_MS = 400;
/** Polling takes at most about this share of the thread. */
const POLL_SHARE = 0.02;

/** Polls the files outside a skill that its listing rests on, such as a `.gitignore` above the watched tree. */
export class RuleWatch {
  readonly #files = new Map<string, { stamp: string; homes: Set<string> }>();
  /** Hears the real folders of the skills whose listings may have changed. */
  readonly #onChange: (homes: Set<string>) => void;
  #timer: NodeJS.Timeout;

  constructor(onChange: (homes: Set<string>) => void) {
    this.#onChange = onChange;
    this.#timer = setTimeout(() => this.#poll(), POLL_MS);
  }

  add(home: string, stamps: ReadonlyMap<string, string>): void {
    for (const [path, stamp] of stamps) {
      if (!this.#files.has(path)) this.#files.set(path, { stamp, homes: new Set() });
      this.#files.get(path)!.homes.add(home);
    }
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  #poll(): void {
    const start = performance.now();
    const changed = new Set<string>();
    for (const [path, { stamp, homes }] of this.#files) {
      if (stampOf(statOf(path)) === stamp) continue;
      this.#files.delete(path);
      for (const home of homes) changed.add(home);
    }
    this.#timer = setTimeout(() => this.#poll(), Math.max(POLL_MS, (performance.now() - start) / POLL_SHARE));
    if (changed.size > 0) this.#onChange(changed);
  }
}
