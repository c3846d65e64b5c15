import type { AuthInfo } from '@modelcontextprotocol/server';
import { Hono } from 'hono';
import type { Core } from '../mcp/sdk-server.ts';
import { webCatalog } from '../web/index.ts';
import { errorResponse, type Endpoint } from './endpoint.ts';
import type { Guard } from './guard.ts';

export type App = Hono<{ Bindings: { authInfo?: AuthInfo } }>;

/** Every route, behind the Host and Origin checks. It is loaded when a request first needs it. */
export function createApp(core: Core, endpoint: Endpoint, guard: Guard): App {
  const app: App = new Hono({ strict: false });

  app.use(async ({ req }, next) => {
    const refusal = guard.refusal(req.header('host') ?? new URL(req.url).host, req.header('origin'));
    return refusal ? errorResponse(403, refusal) : next();
  });
  app.all('/mcp', ({ req, env }) => endpoint.fetch(req.raw, env.authInfo));
  app.get('/healthz', (c) => {
    const status = core.offer.catalog?.health ?? 'ok';
    // A degraded server still answers from what it holds, so it should stay in rotation.
    return c.json({ status }, status === 'ok' || status === 'degraded' ? 200 : 503);
  });
  app.route(
    '/',
    webCatalog(({ env }) => core.offer.catalog?.view({ authInfo: env.authInfo, remote: true }, 'http')),
  );
  app.notFound((c) => c.text('Not found. The MCP endpoint is at /mcp.\n', 404));
  app.onError((error) => {
    core.onError(error);
    return errorResponse(500, 'Internal server error.');
  });
  return app;
}
