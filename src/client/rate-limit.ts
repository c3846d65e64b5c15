// Waits as long as a server's 429 asks, and then tries again.
import { addAbortListener } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { SkillwayError } from '../errors.ts';
import { labelOf } from './http.ts';

/** The longest that one request waits, once it is first in the queue. */
const PATIENCE_SECONDS = 120;

/** The tail of each origin's queue. Refused requests retry one by one, since otherwise some would lose every race. */
const lines = new Map<string, Promise<unknown>>();

class RateLimited extends SkillwayError {
  readonly origin: string;
  readonly seconds: number;

  constructor(url: URL, seconds: number) {
    super('http-error', `${labelOf(url)} answered with HTTP 429.`, { hint: `It asks for a wait of ${seconds} s.` });
    this.origin = url.origin;
    this.seconds = seconds;
  }
}

/** The failure that `patiently` waits out, if the reply is a 429 that says for how long. */
export function rateLimited(url: URL, { status, headers }: Response): SkillwayError | undefined {
  if (status !== 429) return undefined;
  const seconds = retryAfterSeconds(headers.get('retry-after') ?? '');
  return Number.isNaN(seconds) ? undefined : new RateLimited(url, Math.max(1, Math.ceil(seconds)));
}

/** `Retry-After` is a number of seconds or a date. NaN if it is neither. */
export function retryAfterSeconds(value: string): number {
  return /^[\d.]+$/.test(value) ? Number(value) : (Date.parse(value) - Date.now()) / 1000;
}

/** Each attempt has its own timeout, so the time spent waiting here does not count towards it. */
export async function patiently<Result>(attempt: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
  try {
    return await attempt();
  } catch (error) {
    if (!(error instanceof RateLimited) || error.seconds > PATIENCE_SECONDS) throw error;
    const { origin } = error;
    // A signal of its own, since Node warns of many listeners on one.
    const own = AbortSignal.any(signal ? [signal] : []);
    const aborted = new Promise((resolve) => addAbortListener(own, resolve));
    const dueAt = performance.now() + error.seconds * 1000;
    const ahead = lines.get(origin);
    const result = Promise.race([ahead, aborted]).then(() => retry(attempt, dueAt, own));
    const end: Promise<unknown> = Promise.allSettled([ahead, result]).then(
      () => lines.get(origin) === end && lines.delete(origin),
    );
    lines.set(origin, end);
    return result;
  }
}

async function retry<Result>(attempt: () => Promise<Result>, dueAt: number, signal: AbortSignal): Promise<Result> {
  const latest = performance.now() + PATIENCE_SECONDS * 1000;
  for (;;) {
    await setTimeout(Math.max(0, dueAt - performance.now()), undefined, { signal }).catch(() =>
      signal.throwIfAborted(),
    );
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof RateLimited)) throw error;
      dueAt = performance.now() + error.seconds * 1000;
      if (dueAt > latest) throw error;
    }
  }
}
