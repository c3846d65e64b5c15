import { isDeepStrictEqual } from 'node:util';
import { sift } from '../../pace.ts';
import { EventStream } from '../http/event-stream.ts';
import type { ConsoleCaller } from './caller.ts';

const LOOK_EVERY_MS = 500;
/** The page assumes that the server hangs if the stream is silent. */
const KEEP_ALIVE_MS = 2000;
/** The page reconnects after this time, so a stream cannot outlive its token by long. */
const LIFETIME_MS = 5 * 60_000;

/** An empty event whenever the caller's skills or problems change. The page asks again for what it shows. */
export async function changeStream(caller: ConsoleCaller): Promise<Response> {
  let [revision, problems] = [caller.skills.revision, await caller.diagnostics()];

  const stream = new EventStream(stop, KEEP_ALIVE_MS);
  const stopListening = caller.onChange(() => stream.send('{}'));
  // A file that fails to load changes no skill, so no change event is sent for it.
  const looking = setInterval(() => revision === caller.skills.revision || void look(), LOOK_EVERY_MS).unref();
  const ending = setTimeout(() => {
    stop();
    stream.end();
  }, LIFETIME_MS).unref();

  async function look(): Promise<void> {
    revision = caller.skills.revision;
    const now = await caller.diagnostics();
    const before = problems;
    problems = now;
    if (
      now.length !== before.length ||
      (await sift(now, (each, at) => !isDeepStrictEqual(each, before[at]))).length > 0
    )
      stream.send('{}');
  }

  function stop(): void {
    stopListening();
    clearInterval(looking);
    clearTimeout(ending);
  }
  return stream.response;
}
