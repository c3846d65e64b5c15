import { SkillwayError } from '../errors.ts';
import { LONGEST_TIMER_MS } from '../limits.ts';

export interface PollOptions {
  /** Milliseconds between two looks at a watched source. Default: `SKILLWAY_REFRESH_SECONDS`, else a minute. */
  interval?: number;
}

/** Watches a source that sends no change events, by polling it. */
export class Poller {
  readonly #interval: number;
  #timer: NodeJS.Timeout | undefined;

  constructor({ interval = Number(process.env.SKILLWAY_REFRESH_SECONDS || 60) * 1000 }: PollOptions) {
    if (!(interval > 0)) {
      throw new SkillwayError(
        'bad-setting',
        'The refresh interval (SKILLWAY_REFRESH_SECONDS) must be a number above 0.',
      );
    }
    this.#interval = Math.min(interval, LONGEST_TIMER_MS);
  }

  start(look: () => void): void {
    this.stop();
    this.#timer = setInterval(look, this.#interval).unref();
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
