// A POST to the MCP endpoint arrives in one of two forms: as a web `Request` when the server is mounted in another
// application, or on bare `node:http` when it listens itself. Both become a `Post`.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { readRequestBody } from '@modelcontextprotocol/server';
import { limits } from '../../limits.ts';
import type { Visit } from '../observe/monitor.ts';
import { bodyTooLarge } from './error-response.ts';
import type { HeaderValues } from './ordinary-request.ts';

export interface Post {
  headers: HeaderValues;
  body: string;
  /** The caller has passed sign-in and the rate limit. */
  visit: Visit;
  /** The body is `head`, then `tail`, so that cached bytes go out without being copied. */
  json(status: number, head: string | Buffer, tail: string): void;
  respond: (response: Response) => void;
  onGone(cancel: () => void): void;
  /** The same POST as a web request. Its body is not read. */
  toRequest(): Request;
}

export async function serveWebPost(request: Request, visit: Visit, serve: (post: Post) => void): Promise<Response> {
  const read = await readRequestBody(request, limits.httpBodyBytes);
  if (read.tooLarge) return bodyTooLarge();
  return new Promise((respond) => {
    serve({
      headers: headersOf(request),
      body: read.text,
      visit,
      json: (status, head, tail) =>
        respond(new Response(head.toString() + tail, { status, headers: { 'content-type': 'application/json' } })),
      respond,
      onGone(cancel) {
        const abort = () => {
          cancel();
          respond(new Response(null, { status: 499 }));
        };
        if (request.signal.aborted) abort();
        else request.signal.addEventListener('abort', abort, { once: true });
      },
      toRequest: () => request,
    });
  });
}

export function headersOf({ url, headers }: Request): Record<string, string> {
  const { host, protocol } = new URL(url);
  return { host, 'x-forwarded-proto': protocol.slice(0, -1), ...Object.fromEntries(headers) };
}

interface NodePostOptions extends Pick<Post, 'visit' | 'respond'> {
  /** Called with the status of an answer that does not go through `respond`. */
  onJson: (status: number) => void;
}

export function serveNodePost(
  request: IncomingMessage,
  response: ServerResponse,
  { visit, respond, onJson }: NodePostOptions,
  serve: (post: Post) => void,
): void {
  readBody(request, (body) => {
    if (body === undefined) return respond(bodyTooLarge());
    serve({
      headers: request.headers,
      body,
      visit,
      respond,
      json(status, head, tail) {
        writeJson(response, status, head, tail);
        onJson(status);
      },
      onGone: (cancel) => response.on('close', cancel),
      toRequest: () => webRequest(request, response),
    });
  });
}

function writeJson(response: ServerResponse, status: number, head: string | Buffer, tail: string): void {
  const length = Buffer.byteLength(head) + Buffer.byteLength(tail);
  response.writeHead(status, ['content-type', 'application/json', 'content-length', `${length}`]);
  if (typeof head === 'string') response.end(head + tail);
  else {
    response.write(head);
    response.end(tail);
  }
}

/** Gives undefined as soon as the body is known to be too large. */
function readBody(request: IncomingMessage, done: (body: string | undefined) => void): void {
  if (Number(request.headers['content-length']) > limits.httpBodyBytes) return done(undefined);
  const chunks: Buffer[] = [];
  let size = 0;
  const onEnd = () => done((chunks.length === 1 ? chunks[0] : Buffer.concat(chunks)).toString());
  request.on('end', onEnd).on('data', function onData(chunk: Buffer) {
    chunks.push(chunk);
    if ((size += chunk.length) <= limits.httpBodyBytes) return;
    request.off('data', onData).off('end', onEnd);
    done(undefined);
  });
}

function webRequest(request: IncomingMessage, response: ServerResponse): Request {
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  const headers = Object.entries(request.headers).map(([name, value]) => [name, String(value)]);
  return new Request('http://localhost/mcp', { method: 'POST', headers, signal: gone.signal });
}
