import { type Stats, statSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import { expandHome } from '../../hosts/index.ts';

const LOOK_EVERY_MS = 250;

const stateOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string => [ino, size, mtimeMs, ctimeMs].join();

/** A settings file that is polled for changes. Construct this before the first read, so that no save is missed. */
export class FollowedFile {
  readonly #path: string;
  /** Undefined for a pipe, as in `--policy <(command)`, which can be read only once. */
  #state: string | undefined;

  constructor(path: string) {
    this.#path = expandHome(path);
    try {
      const stats = statSync(this.#path);
      if (stats.isFile()) this.#state = stateOf(stats);
    } catch {
      // The error is reported when the file is read.
    }
  }

  get canReadAgain(): boolean {
    return this.#state !== undefined;
  }

  /**
   * Calls `onChange` when the file has changed and then stayed the same for one poll, so that a half-written file is
   * not read. It polls because watchers miss network folders, and the link that Kubernetes swaps above a mounted
   * secret.
   */
  async follow(onChange: () => void, signal: AbortSignal): Promise<void> {
    let before = this.#state;
    while (await setTimeout(LOOK_EVERY_MS, true, { signal, ref: false }).catch(() => false)) {
      const state = await stat(this.#path).then(stateOf, () => 'gone');
      if (state === before && state !== this.#state && !signal.aborted) {
        this.#state = state;
        onChange();
      }
      before = state;
    }
  }
}
