// The `fetch` of our MCP client. Node's own spends more on web streams than all the rest of a download costs.
import { once, setMaxListeners } from 'node:events';
import { type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { Readable } from 'node:stream';
import { SkillwayError } from '../errors.ts';
import { tooLarge, unreachable } from './http.ts';

/** Holds the largest file that may be served, however JSON escapes it. */
const REPLY_BYTES = 128 << 20;

/** It does what the SDK's transport asks for, and no more: text bodies, and redirects left to the caller. */
export async function leanFetch(
  target: string | URL,
  { method, headers, body, signal }: RequestInit = {},
): Promise<Response> {
  const url = target instanceof URL ? target : new URL(target);
  const fields = Object.fromEntries(headers instanceof Headers ? headers : new Headers(headers));
  signal?.throwIfAborted();
  const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
    method,
    headers: { 'user-agent': 'skillway', ...fields },
  });
  if (signal) {
    const abort = (): void => void request.destroy();
    // Every request in flight listens to the transport's one signal.
    setMaxListeners(0, signal);
    signal.addEventListener('abort', abort);
    request.on('close', () => signal.removeEventListener('abort', abort));
  }
  try {
    // Once the reply has begun, it is the one that reports a broken connection.
    const [reply] = await once(request.on('error', () => {}).end(body ?? undefined), 'response');
    return await responseOf(reply, url);
  } catch (error) {
    request.destroy();
    signal?.throwIfAborted();
    throw SkillwayError.is(error) ? error : unreachable(url, error as Error);
  }
}

async function responseOf(reply: IncomingMessage, url: URL): Promise<Response> {
  const init = { status: reply.statusCode, headers: reply.headers as Record<string, string> };
  const isEvents = init.status === 200 && /^text\/event-stream/i.test(init.headers['content-type']);
  const chunks: Buffer[] = [];
  let size = 0;
  reply.on('data', (chunk: Buffer) => {
    if ((size += chunk.length) > REPLY_BYTES) reply.destroy(tooLarge(url, REPLY_BYTES));
    else if (!isEvents) chunks.push(chunk);
  });
  if (isEvents) return new Response(Readable.toWeb(reply) as ReadableStream, init);
  await once(reply, 'end');
  const text = Buffer.concat(chunks).toString();
  return Object.assign(new Response(null, init), { text: async () => text, json: async () => JSON.parse(text) });
}
