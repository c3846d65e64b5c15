import { serve } from '@hono/node-server';

/** Puts a peer's web handler on Node with Hono's adapter, which spares it most of the cost of web requests. */
export function listen(fetch) {
  serve({ fetch: (request) => fetch(request), hostname: '127.0.0.1', port: 0 }, ({ port }) =>
    console.error(`http://127.0.0.1:${port}/mcp`),
  );
}
