import { digestOf } from '../../catalog/digest.ts';
import { EventStream } from '../http/event-stream.ts';
import type { ConsoleCaller } from './caller.ts';

const LOOK_EVERY_MS = 500;
/** The page then connects again, so a stream does not long outlive its token. */
const LIFETIME_MS = 5 * 60_000;

/** An empty event whenever the caller's skills or problems change. The page asks again for what it shows. */
export function changeStream(caller: ConsoleCaller): Response {
  const problemsNow = (): string => digestOf(JSON.stringify(caller.diagnostics()));
  let [revision, problems] = [caller.skills.revision, problemsNow()];

  const stream = new EventStream(stop);
  const stopListening = caller.onChange(() => stream.send('{}'));
  // A file that fails to load changes no skill, so no listener hears of it.
  const looking = setInterval(() => {
    if (revision === caller.skills.revision) return;
    const before = problems;
    [revision, problems] = [caller.skills.revision, problemsNow()];
    if (problems !== before) stream.send('{}');
  }, LOOK_EVERY_MS).unref();
  const ending = setTimeout(() => {
    stop();
    stream.end();
  }, LIFETIME_MS).unref();

  function stop(): void {
    stopListening();
    clearInterval(looking);
    clearTimeout(ending);
  }
  return stream.response;
}
