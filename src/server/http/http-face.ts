import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { isIPv6, type AddressInfo, type Socket } from 'node:net';
import type { AuthInfo } from '@modelcontextprotocol/server';
import { explain, SkillwayError } from '../../errors.ts';
import type { ListenOptions } from '../api.ts';
import type { Core } from '../mcp/sdk-server.ts';
import type { App } from './app.ts';
import { Endpoint } from './endpoint.ts';
import { Guard } from './guard.ts';
import { nodeListener } from './node-listener.ts';

/** How long requests in flight may take to finish when the server stops. */
const GRACE_MS = 2000;
/** Longer than proxies and clients keep an idle connection, so that none sends into one that is closing. */
const KEEP_ALIVE_MS = 65_000;

export interface HttpFace {
  listen(options?: ListenOptions): Promise<{ url: string; port: number }>;
  fetch(request: Request, authInfo?: AuthInfo): Promise<Response>;
  close(): Promise<void>;
}

export async function openHttp(core: Core, allowedHosts: readonly string[] = []): Promise<HttpFace> {
  const endpoint = await Endpoint.open(core);
  const guard = new Guard(allowedHosts);
  const servers: Server[] = [];
  const sockets = new Set<Socket>();
  let app: Promise<App> | undefined;

  async function fetch(request: Request, authInfo?: AuthInfo): Promise<Response> {
    app ??= import('./app.ts').then(({ createApp }) => createApp(core, endpoint, guard));
    return (await app).fetch(request, { authInfo });
  }

  return {
    fetch,
    async listen({ port = 3000, host = '127.0.0.1', public: isPublic = false } = {}) {
      const name = isIPv6(host) ? `[${host}]` : host;
      const loopback = /^(localhost|127(\.\d{1,3}){3}|::1)$/.test(host);
      if (!loopback && !isPublic)
        throw new SkillwayError(
          'public-address',
          `Anyone who can reach "${host}" could use this server without signing in.`,
          {
            hint: 'To allow that, pass --public (in code, `public: true`).',
          },
        );
      guard.allow(name);
      if (isPublic && allowedHosts.length === 0) guard.allowAnyHost();
      const listener = nodeListener({ endpoint, guard, fetch, onError: core.onError });
      const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, listener);
      server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
      await once(server.listen(port, host), 'listening').catch((cause: NodeJS.ErrnoException) => {
        const reason = cause.code === 'EADDRINUSE' ? 'the port is in use.' : explain(cause);
        throw new SkillwayError('cannot-listen', `Cannot listen on ${name}:${port}: ${reason}`, {
          cause,
          hint: 'Choose another with --port.',
        });
      });
      servers.push(server.on('error', core.onError));
      const bound = (server.address() as AddressInfo).port;
      return { url: `http://${name}:${bound}/mcp`, port: bound };
    },
    async close() {
      const stopped = Promise.all(servers.map((server) => new Promise((done) => server.close(done))));
      await endpoint.close(GRACE_MS);
      // Node closes neither a connection that was opened ahead of need, nor one that falls idle from now on.
      for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
      const sweep = setInterval(() => servers.forEach((server) => server.closeIdleConnections()), 10);
      const deadline = setTimeout(() => servers.forEach((server) => server.closeAllConnections()), GRACE_MS);
      await stopped;
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
