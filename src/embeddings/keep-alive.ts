import { LONGEST_TIMER_MS } from '../limits.ts';

/** Fetching a model and running it keep no process from ending, unless the caller waits for them through this. */
export function keepAlive<Result>(work: Promise<Result>): Promise<Result> {
  const timer = setTimeout(() => {}, LONGEST_TIMER_MS);
  return work.finally(() => clearTimeout(timer));
}
