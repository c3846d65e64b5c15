import { setMaxListeners } from 'node:events';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { proxiedFetch } from '../proxy.ts';
import { REPLY_TOO_LARGE, tooLarge, unreachable } from './http.ts';
import { rateLimited } from './rate-limit.ts';

/** The `fetch` of our MCP client: it limits a reply's size, and fails with errors that name the cause. */
export async function cappedFetch(target: string | URL, init: RequestInit = {}): Promise<Response> {
  const url = new URL(target);
  // Every request in flight listens to the transport's one signal.
  if (init.signal) setMaxListeners(0, init.signal);
  try {
    const response = await proxiedFetch(url, { ...init, redirect: 'manual' });
    const { status, headers, body } = response;
    if (body && status === 200 && /^text\/event-stream/i.test(headers.get('content-type') ?? ''))
      return new Response(body.pipeThrough(cappedEvents(url, init)), { status, headers });

    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of body ?? []) {
      if ((size += chunk.length) > limits.replyBytes) throw tooLarge(url, limits.replyBytes);
      chunks.push(chunk);
    }
    // The SDK's own error would lose the header that says how long to wait.
    const limited = rateLimited(url, response);
    if (limited) throw limited;
    return new Response(size > 0 ? Buffer.concat(chunks) : null, { status, headers });
  } catch (error) {
    init.signal?.throwIfAborted();
    throw SkillwayError.is(error) ? error : unreachable(url, error as Error);
  }
}

/** If a response stream breaks, the SDK lets the request time out. So end the stream with an error response instead. */
function cappedEvents(url: URL, { body }: RequestInit): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, controller) {
      if ((size += chunk.length) <= limits.replyBytes) return controller.enqueue(chunk);
      const error = tooLarge(url, limits.replyBytes);
      if (typeof body !== 'string') throw error;
      const { id } = JSON.parse(body);
      const answer = { jsonrpc: '2.0', id, error: { code: REPLY_TOO_LARGE, message: error.message } };
      controller.enqueue(Buffer.from(`\n\ndata: ${JSON.stringify(answer)}\n\n`));
      controller.terminate();
    },
  });
}
