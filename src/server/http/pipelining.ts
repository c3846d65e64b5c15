import type { RequestListener } from 'node:http';
import type { Socket } from 'node:net';

/** With this many requests waiting, no more is read from their connection. */
const MOST_WAITING = 32;

/**
 * Serves the requests of a connection one after another, and other connections between them. Node itself starts all
 * that it has read at once, which can be thousands.
 */
export function queuePerConnection(listener: RequestListener): RequestListener {
  const connections = new WeakMap<Socket, RequestListener>();
  return (request, response) => {
    let enqueue = connections.get(request.socket);
    if (!enqueue) connections.set(request.socket, (enqueue = queueOn(request.socket, listener)));
    enqueue(request, response);
  };
}

function queueOn(socket: Socket, listener: RequestListener): RequestListener {
  /** The first is being served. */
  const queue: Parameters<RequestListener>[] = [];
  const holdBack = () => queue.length > MOST_WAITING && socket.pause();
  // Node resumes the socket at the end of each request that it parses.
  socket.on('resume', holdBack);

  function serveFirst(): void {
    const [request, response] = queue[0];
    response.on('close', () => setImmediate(advance));
    listener(request, response);
  }
  function advance(): void {
    queue.shift();
    if (queue.length === MOST_WAITING) socket.resume();
    if (queue.length > 0 && !socket.destroyed) serveFirst();
  }
  return (request, response) => {
    if (queue.push([request, response]) === 1) serveFirst();
    else holdBack();
  };
}
