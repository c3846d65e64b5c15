import { useEffect, useState } from 'preact/hooks';
import { get } from './api.ts';
import { revision } from './live.ts';
import { useStore } from './store.ts';

export interface Reply<Data> {
  data?: Data;
  error?: Error;
  /** The request that this answers. It lags behind while the next is on its way. */
  path?: string;
}

interface ReplyOptions<Data> {
  /** Default: as JSON. */
  read?: (response: Response) => Promise<Data>;
  /** Also asks again this long after each answer. */
  refreshMs?: number;
}

/** The API's answer at `path`, kept up with the catalog. The last answer stays until the next, so nothing flickers. */
export function useReply<Data>(
  path: string,
  { read = (response) => response.json(), refreshMs }: ReplyOptions<Data> = {},
): Reply<Data> {
  const [reply, setReply] = useState<Reply<Data>>({});
  const [round, setRound] = useState(0);
  const at = useStore(revision);
  useEffect(() => {
    const timer = refreshMs && setTimeout(() => setRound(round + 1), refreshMs);
    return () => clearTimeout(timer);
  }, [reply]);
  useEffect(() => {
    const request = new AbortController();
    const settle = (outcome: Reply<Data>): void => {
      if (!request.signal.aborted) setReply({ ...outcome, path });
    };
    get(path, request.signal)
      .then(read)
      .then(
        (data) => settle({ data }),
        (error: Error) => settle({ error }),
      );
    return () => request.abort();
  }, [path, at, round]);
  return reply;
}
