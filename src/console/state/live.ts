import { useEffect } from 'preact/hooks';
import { get, pause } from './api.ts';
import { Store } from './store.ts';

const RETRY_MS = 2000;
/** The view is reloaded at most once in this time, however many edits arrive. */
const SETTLE_MS = 250;
/** The server writes to the stream every two seconds, so this much silence means that it hangs. */
const SILENCE_MS = 5000;

/** Goes up whenever what the page shows may be out of date. */
export const revision = new Store(0);
export const connection = new Store<'connecting' | 'live' | 'silent' | 'offline'>('connecting');

/** Follows the server's changes while the tab is in view: a browser allows only six connections to a server. */
export function useLiveChanges(): void {
  useEffect(() => {
    let following = new AbortController();
    const restart = (): void => {
      following.abort();
      if (!document.hidden) void follow((following = new AbortController()).signal);
    };
    restart();
    document.addEventListener('visibilitychange', restart);
    return () => {
      following.abort();
      document.removeEventListener('visibilitychange', restart);
    };
  }, []);
}

async function follow(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const silence = new AbortController();
    let watchdog = setTimeout(() => silence.abort(), SILENCE_MS);
    try {
      // Not an EventSource, which cannot send a token.
      const { body } = await get('console/changes', AbortSignal.any([signal, silence.signal]));
      connection.value = 'live';
      // Anything may have changed while no stream was open.
      revision.value++;
      for await (const lines of linesOf(body!.pipeThrough(new TextDecoderStream()).getReader())) {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => silence.abort(), SILENCE_MS);
        if (!lines.some((line) => line.startsWith('data:'))) continue;
        revision.value++;
        await pause(SETTLE_MS);
      }
    } catch {
      if (!signal.aborted) connection.value = silence.signal.aborted ? 'silent' : 'offline';
    }
    clearTimeout(watchdog);
    await pause(RETRY_MS);
  }
}

async function* linesOf(reader: ReadableStreamDefaultReader<string>): AsyncGenerator<string[]> {
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split('\n');
    unfinished = lines.pop()!;
    yield lines;
  }
}
