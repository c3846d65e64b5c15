// The `fetch` of our MCP client. Node's own spends more on web streams than all the rest of a download costs, so this
// one goes straight to the dispatcher beneath it, and thereby through any proxy that is set for `fetch`.
import { setMaxListeners } from 'node:events';
import { getGlobalDispatcher } from 'undici';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { REPLY_TOO_LARGE, tooLarge, unreachable } from './http.ts';
import { rateLimited } from './rate-limit.ts';

/** It does what the SDK's transport asks for, and no more: text bodies, and redirects left to the caller. */
export function leanFetch(target: string | URL, init: RequestInit = {}): Promise<Response> {
  const { method = 'GET', headers, body, signal } = init;
  const url = target instanceof URL ? target : new URL(target);
  const fields = Object.fromEntries(headers instanceof Headers ? headers : new Headers(headers));
  const request = {
    origin: url.origin,
    path: url.pathname + url.search,
    method: method as 'GET',
    headers: { 'user-agent': 'skillway', ...fields },
    body: body as string | undefined,
    // The caller times its requests, and a stream of events may be silent for long.
    headersTimeout: 0,
    bodyTimeout: 0,
  };

  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const chunks: Buffer[] = [];
    let size = 0;
    let head: ResponseInit;
    let events: ReadableStreamDefaultController<Uint8Array> | undefined;
    let disconnect: (() => void) | undefined;
    let hasFailed = false;

    function fail(error: Error): void {
      if (hasFailed) return;
      hasFailed = true;
      signal?.removeEventListener('abort', onAbort);
      disconnect?.();
      const failure = signal?.aborted ? signal.reason : SkillwayError.is(error) ? error : unreachable(url, error);
      events?.error(failure);
      reject(failure);
    }
    /** The SDK fails no request whose stream breaks, but lets it time out. So the stream ends with an error for it. */
    function refuse(error: SkillwayError): void {
      if (events && request.body) {
        const { id } = JSON.parse(request.body);
        const answer = { jsonrpc: '2.0', id, error: { code: REPLY_TOO_LARGE, message: error.message } };
        events.enqueue(Buffer.from(`\n\ndata: ${JSON.stringify(answer)}\n\n`));
        events.close();
        events = undefined;
      }
      fail(error);
    }
    const onAbort = (): void => fail(signal!.reason);
    if (signal) {
      // Every request in flight listens to the transport's one signal.
      setMaxListeners(0, signal);
      signal.addEventListener('abort', onAbort);
    }

    getGlobalDispatcher().dispatch(request, {
      onConnect(abort) {
        disconnect = abort;
        if (hasFailed) abort();
      },
      onHeaders(status, raw) {
        const pairs: [string, string][] = [];
        for (let at = 0; at < raw.length; at += 2) pairs.push([raw[at].toString(), raw[at + 1].toString('latin1')]);
        head = { status, headers: pairs };
        const type = pairs.find(([name]) => name.toLowerCase() === 'content-type')?.[1] ?? '';
        if (status === 200 && /^text\/event-stream/i.test(type)) {
          const stream = new ReadableStream({
            start: (controller) => void (events = controller),
            cancel: () => fail(new Error('The stream was closed')),
          });
          resolve(new Response(stream, head));
        }
        return true;
      },
      onData(chunk) {
        if ((size += chunk.length) > limits.replyBytes) refuse(tooLarge(url, limits.replyBytes));
        else if (events) events.enqueue(chunk);
        else chunks.push(chunk);
        return true;
      },
      onComplete() {
        signal?.removeEventListener('abort', onAbort);
        if (events) return events.close();
        const text = Buffer.concat(chunks).toString();
        const response = new Response(null, head);
        // The SDK's own error would lose the header that says how long to wait.
        const limited = rateLimited(url, response);
        if (limited) return reject(limited);
        resolve(Object.assign(response, { text: async () => text, json: async () => JSON.parse(text) }));
      },
      onError: fail,
    });
  });
}
