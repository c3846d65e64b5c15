import { useLayoutEffect, useState } from 'preact/hooks';
import { get } from './api.ts';
import { revision } from './live.ts';

/** The answer to the previous request stays this long, so that a quick one replaces it without a flicker. */
const OLD_ANSWER_MS = 300;

export interface Fetched<Data> {
  data?: Data;
  error?: Error;
  /** The request that this answers. It lags behind for a moment while the next is on its way. */
  path?: string;
}

interface ReplyOptions<Data> {
  /** Default: as JSON. */
  read?: (response: Response) => Promise<Data>;
  /** Also asks again this often. */
  refreshMs?: number;
}

/** The requests of the view that have had no answer yet. */
const unanswered = new Set<AbortController>();
export const requestsUnderWay = (): number => unanswered.size;

/** The API's answer at `path`, asked for again whenever the catalog changes. With no `path`, nothing is asked. */
export function useReply<Data>(
  path: string | undefined,
  { read = (response) => response.json(), refreshMs }: ReplyOptions<Data> = {},
): Fetched<Data> {
  const [reply, setReply] = useState<Fetched<Data>>({});
  useLayoutEffect(() => {
    if (path === undefined) return undefined;
    const request = new AbortController();
    const late = setTimeout(() => setReply((old) => (old.path && old.path !== path ? {} : old)), OLD_ANSWER_MS);
    let [isAsking, isStale] = [false, false];
    // All changes that arrive during a request share one further request, so a busy catalog cannot starve the view.
    const ask = async (): Promise<void> => {
      isStale = true;
      if (isAsking) return;
      for (isAsking = true; isStale;) {
        isStale = false;
        const outcome = await get(path, request.signal)
          .then(read)
          .then(
            (data) => ({ data }),
            (error: Error) => ({ error }),
          );
        if (request.signal.aborted) return;
        setReply({ ...outcome, path });
        unanswered.delete(request);
      }
      isAsking = false;
    };
    unanswered.add(request);
    const stopFollowing = revision.follow(() => void ask());
    const timer = refreshMs && setInterval(() => document.hidden || void ask(), refreshMs);
    return () => {
      request.abort();
      unanswered.delete(request);
      stopFollowing();
      clearTimeout(late);
      clearInterval(timer);
    };
  }, [path, refreshMs]);
  return reply;
}
