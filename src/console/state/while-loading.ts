import { requestsUnderWay } from './use-reply.ts';

/** An answer takes a frame to be drawn, and what is drawn may ask for more. */
const QUIET_FRAMES = 3;
const USER_INPUT = ['wheel', 'pointerdown', 'keydown'];

let running = new AbortController();

/** Calls `adjust` in every frame until the view has all its answers, the user acts, or this is called again. */
export async function whileLoading(adjust: () => void): Promise<void> {
  running.abort();
  const own = (running = new AbortController());
  for (const type of USER_INPUT) addEventListener(type, () => own.abort(), { capture: true, signal: own.signal });
  const interrupted = new Promise((done) => own.signal.addEventListener('abort', done));
  for (let quiet = 0; quiet < QUIET_FRAMES; quiet = requestsUnderWay() > 0 ? 0 : quiet + 1) {
    await Promise.race([new Promise(requestAnimationFrame), interrupted]);
    if (own.signal.aborted) return;
    adjust();
  }
  own.abort();
}
