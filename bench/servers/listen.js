import { serve } from '@hono/node-server';

/** Puts a peer's web handler on Node with Hono's adapter, which spares it most of the cost of web requests. */
export function listen(fetch) {
  // As long as skillway keeps an idle connection. Node's own five seconds are shorter than another server's turn.
  const serverOptions = { keepAliveTimeout: 65_000 };
  serve({ fetch: (request) => fetch(request), hostname: '127.0.0.1', port: 0, serverOptions }, ({ port }) =>
    console.error(`http://127.0.0.1:${port}/mcp`),
  );
}
