import { useEffect, useState } from 'preact/hooks';
import { get } from './api.ts';
import { revision } from './live.ts';

export interface Reply<Data> {
  data?: Data;
  error?: Error;
  /** The request that this answers. It lags behind while the next is on its way. */
  path?: string;
}

interface ReplyOptions<Data> {
  /** Default: as JSON. */
  read?: (response: Response) => Promise<Data>;
  /** Also asks again this often. */
  refreshMs?: number;
}

/** The API's answer at `path`, kept up with the catalog. The last answer stays until the next, so nothing flickers. */
export function useReply<Data>(
  path: string,
  { read = (response) => response.json(), refreshMs }: ReplyOptions<Data> = {},
): Reply<Data> {
  const [reply, setReply] = useState<Reply<Data>>({});
  useEffect(() => {
    const request = new AbortController();
    let [isAsking, isStale] = [false, false];
    // Changes that come during a request share one more, so a busy catalog cannot starve the view.
    async function ask(): Promise<void> {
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
      }
      isAsking = false;
    }
    const stopFollowing = revision.follow(() => void ask());
    const timer = refreshMs && setInterval(() => document.hidden || void ask(), refreshMs);
    return () => {
      request.abort();
      stopFollowing();
      clearInterval(timer);
    };
  }, [path]);
  return reply;
}
