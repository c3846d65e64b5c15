import { LONGEST_TIMER_MS } from '../limits.ts';

/** Fetching or running a model does not keep the process alive, unless the caller awaits it through this function. */
export function keepAlive<Result>(work: Promise<Result>): Promise<Result> {
  const timer = setTimeout(() => {}, LONGEST_TIMER_MS);
  return work.finally(() => clearTimeout(timer));
}
