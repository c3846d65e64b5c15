// The server's routes inside another application.
import type { IncomingMessage } from 'node:http';
import { BASE_PATH_HEADER } from '../web/base-path.ts';

/** A request as Express hands it on. */
export interface NodeRequest extends IncomingMessage {
  /** The path at which the middleware is mounted, which Express has taken off `url`. */
  baseUrl?: string;
  originalUrl?: string;
  body?: unknown;
  rawBody?: unknown;
}

/** The request with its path as the server's routes know it, or a redirect. */
export function unmounted(request: Request, basePath = ''): Request | Response {
  const url = new URL(request.url);
  const base = new URL(`/${basePath}`.replace(/\/+/g, '/'), url).pathname.replace(/\/$/, '');
  const isUnderBase = `${url.pathname}/`.startsWith(`${base}/`);
  let path = isUnderBase ? url.pathname.slice(base.length) : url.pathname;
  // An MCP client says so in this header, and is served at whatever path the application sends here.
  if (request.headers.get('accept')?.includes('text/event-stream') && !path.includes('/api/console/')) path = '/mcp';
  // The console's addresses are relative to a final slash, which Next.js would redirect away again.
  else if (path === '') return new Response(null, { status: 307, headers: { location: `${base}/index.html` } });
  else if (path === '/index.html') path = '/';
  if (path === url.pathname) return request;
  const headers = new Headers(request.headers);
  // If the application routes only MCP here, the other routes cannot be reached, so no link to them can be given.
  headers.set(BASE_PATH_HEADER, base && isUnderBase ? base : 'none');
  url.pathname = path;
  const { method, body, signal } = request;
  return new Request(url, { method, headers, body, signal, duplex: 'half' });
}

/** Undoes what Express did to a request: the path that it took off, and the body that a parser has read. */
export function restore(request: NodeRequest): void {
  const { originalUrl, body, rawBody, readableEnded } = request;
  if (originalUrl) request.url = originalUrl;
  // @hono/node-server takes this in place of the stream.
  if (readableEnded && body !== undefined && !Buffer.isBuffer(rawBody))
    request.rawBody = Buffer.isBuffer(body)
      ? body
      : Buffer.from(typeof body === 'string' ? body : JSON.stringify(body));
}
