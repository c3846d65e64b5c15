import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { formatBytes, limits } from '../../limits.ts';

/** How long a refused client may go on sending. Closing on unread bytes would reset the connection, and lose the answer. */
const LINGER_MS = 2000;
/** As Node answers when nobody listens for `clientError`. */
const STATUSES: Record<string, number | undefined> = {
  HPE_HEADER_OVERFLOW: 431,
  HPE_CHUNK_EXTENSIONS_OVERFLOW: 413,
  ERR_HTTP_REQUEST_TIMEOUT: 408,
};
const TOO_LONG =
  `A request's URL and headers may hold at most ${formatBytes(limits.httpHeaderBytes)}, ` +
  `and a query at most ${formatBytes(limits.queryBytes)}.\n`;

/** Answers a request that Node could not parse. Node's own answer has no body, so it would not name the limit. */
export function refuseUnparsed({ code = '' }: NodeJS.ErrnoException, socket: Duplex): void {
  // Every further chunk fails in the same way.
  if (socket.writableEnded) return;
  if (!socket.writable) return void socket.destroy();
  const status = STATUSES[code] ?? 400;
  const body = status === 431 ? TOO_LONG : '';
  const headers = `connection: close\r\ncontent-type: text/plain\r\ncontent-length: ${body.length}`;
  socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`);
  setTimeout(() => socket.destroy(), LINGER_MS).unref();
}
