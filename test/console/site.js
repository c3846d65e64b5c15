import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { httpServer } from '../client/servers.js';
import { serve } from '../server/faces.js';

/**
 * A server of `skills`, behind a proxy that records requests and can be stopped. The proxy serves it under `prefix`,
 * and `gate` may answer an API request in its place.
 */
export async function consoleSite(skills, { prefix = '', gate, ...options } = {}) {
  const server = serve({ skills, ...options });
  // Only a server that listens on loopback shows queries without sign-in.
  await server.listen({ port: 0 });
  const app = new Hono().basePath(prefix);
  app.use('/api/*', async (c, next) => (await gate?.(c)) ?? next());
  app.all('*', ({ req: { raw } }) => {
    const { origin, pathname, search } = new URL(raw.url);
    return server.fetch(new Request(origin + pathname.slice(prefix.length) + search, raw));
  });
  return httpServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
}
