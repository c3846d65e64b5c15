import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { limits } from '../../limits.ts';
import type { Core } from '../mcp/sdk-server.ts';
import { Visit } from '../observe/monitor.ts';
import type { Site } from './app.ts';
import { bodyTooLarge, errorResponse } from './error-response.ts';

type Fetch = (request: Request) => Response | Promise<Response>;

/**
 * Takes MCP's POSTs on bare `node:http`, since web requests and responses would cost more than the work itself. They
 * pass the same checks as in the app, which `fetch` leads to.
 */
export function nodeListener(
  { access, catalog, onError }: Core,
  { endpoint, guard, monitor }: Site,
  fetch: (request: Request, visit: Visit) => Promise<Response>,
): RequestListener {
  return (request, response) => {
    const { method, url, headers } = request;
    const visit = new Visit(request.socket.remoteAddress);
    const serve = (answer: Fetch) => void serveWeb(answer, request, response).catch(onError);
    if (method !== 'POST' || url !== '/mcp' || catalog?.isWaiting || guard.refusal(headers.host, headers.origin))
      return serve((web) => fetch(web, visit));

    const respond = (answer: Response): void => {
      monitor.answered(visit, answer.status);
      serve(() => answer);
    };
    const post = (body: string | undefined): void => {
      if (body === undefined) return respond(bodyTooLarge());
      try {
        endpoint.post({
          headers,
          body,
          visit,
          respond,
          json: (status, head, tail) => {
            writeJson(response, status, head, tail);
            monitor.answered(visit, status);
          },
          onGone: (cancel) => response.on('close', cancel),
          toRequest: () => webRequest(request, response),
        });
      } catch (error) {
        onError(error);
        respond(errorResponse(400, 'The request could not be read.'));
      }
    };
    const enter = (refusal: Response | undefined) => (refusal ? respond(refusal) : readBody(request, post));
    const admitted = access.admit(visit, headers.authorization, headers.host ?? '');
    if (admitted instanceof Promise) admitted.then(enter, onError);
    else enter(admitted);
  };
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

export async function serveWeb(fetch: Fetch, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { getRequestListener } = await import('@hono/node-server');
  await getRequestListener((web) => fetch(web), { overrideGlobalObjects: false })(request, response);
}
