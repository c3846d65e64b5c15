import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo, type Socket } from 'node:net';
import type { Hono } from 'hono';
import { explain, SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';
import type { FetchOptions, Listening, ListenOptions, ServerOptions } from '../api.ts';
import type { ServerRuntime } from '../runtime.ts';
import { Monitor, Visit } from '../observe/monitor.ts';
import type { AppEnv } from './app-env.ts';
import { McpEndpoint } from './endpoint.ts';
import { Guard, isLoopback } from './guard.ts';
import { type NodeRequest, restore, unmounted } from './mount.ts';
import { nodeListener, serveWeb } from './node-listener.ts';
import { queuePerConnection } from './pipelining.ts';
import { refuseUnparsed } from './refuse-unparsed.ts';

/** How long requests in flight may take to finish when the server stops. */
const GRACE_MS = 2000;
/** Longer than proxies and clients keep an idle connection, so that none sends into one that is closing. */
const KEEP_ALIVE_MS = 65_000;
const SIGN_IN = 'Set SKILLWAY_TOKENS, or pass --tokens-file or --issuer';

export interface HttpFace {
  listen(options?: ListenOptions): Promise<Listening>;
  fetch(request: Request, options?: FetchOptions): Promise<Response>;
  middleware(request: NodeRequest, response: ServerResponse): Promise<void>;
  close(): Promise<void>;
}

export async function openHttp(runtime: ServerRuntime, { allowedHosts = [], log }: ServerOptions): Promise<HttpFace> {
  const { signIn, policy } = runtime.access;
  const closing = new AbortController();
  const [endpoint] = await Promise.all([McpEndpoint.open(runtime), signIn.open(runtime.onError, closing.signal)]);
  const guard = new Guard(allowedHosts);
  if (signIn.publicEndpoint) guard.allow(signIn.publicEndpoint.hostname);
  const monitor = new Monitor(log);
  const servers: Server[] = [];
  const sockets = new Set<Socket>();
  let app: Promise<Hono<AppEnv>> | undefined;

  async function fetch(request: Request, visit: Visit): Promise<Response> {
    app ??= import('./app.ts').then(({ createApp }) => createApp(runtime, endpoint, guard, monitor));
    return (await app).fetch(request, { visit });
  }

  async function fetchMounted(request: Request, visit: Visit, basePath: string | undefined): Promise<Response> {
    const own = unmounted(request, basePath);
    return 'method' in own ? fetch(own, visit) : own;
  }

  return {
    fetch: (request, options) => fetchMounted(request, new Visit(undefined, options?.authInfo), options?.basePath),
    middleware(request, response) {
      restore(request);
      const visit = new Visit(request.socket.remoteAddress);
      return serveWeb((web) => fetchMounted(web, visit, request.baseUrl), request, response);
    },
    async listen({ port = 3000, host = '127.0.0.1', public: isPublic = false } = {}) {
      const name = isIPv6(host) ? `[${host}]` : host;
      if (policy && !signIn.isOn)
        throw new SkillwayError('bad-setting', 'A policy needs sign-in, to know who is calling.', {
          hint: `${SIGN_IN}.`,
        });
      if (!isLoopback(host) && !isPublic && !signIn.isOn)
        throw new SkillwayError(
          'public-address',
          `Anyone who can reach "${host}" could use this server without signing in.`,
          {
            hint: `${SIGN_IN}; or, to let anyone in, --public (in code, \`public: true\`).`,
          },
        );
      guard.allow(name);
      if ((isPublic || !isLoopback(host)) && allowedHosts.length === 0) guard.allowAnyHost();
      const listener = queuePerConnection(nodeListener(runtime, endpoint, guard, monitor, fetch));
      const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, maxHeaderSize: limits.httpHeaderBytes }, listener);
      server.on('clientError', refuseUnparsed);
      server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
      await once(server.listen(port, host), 'listening').catch((cause: NodeJS.ErrnoException) => {
        const reason = cause.code === 'EADDRINUSE' ? 'the port is in use.' : explain(cause);
        throw new SkillwayError('cannot-listen', `Cannot listen on ${name}:${port}: ${reason}`, {
          cause,
          hint: 'Choose another with --port.',
        });
      });
      servers.push(server.on('error', runtime.onError));
      const bound = (server.address() as AddressInfo).port;
      const root = `http://${name}:${bound}/`;
      return { url: `${root}mcp`, port: bound, consoleUrl: runtime.catalog && root, signIn: signIn.isOn };
    },
    async close() {
      closing.abort();
      const stopped = Promise.all(servers.map((server) => new Promise((done) => server.close(done))));
      await endpoint.close(GRACE_MS);
      // Node does not close a connection that has sent no request yet, nor one that becomes idle after this point.
      for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
      const sweep = setInterval(() => servers.forEach((server) => server.closeIdleConnections()), 10);
      const deadline = setTimeout(() => servers.forEach((server) => server.closeAllConnections()), GRACE_MS);
      await stopped;
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
