import { Hono, type HonoRequest } from 'hono';
import { routePath } from 'hono/route';
import { SkillwayError } from '../../errors.ts';
import { listOf } from '../../skills/per-revision.ts';
import type { ServedCatalog } from '../catalog/served-catalog.ts';
import type { ServerRuntime } from '../runtime.ts';
import { METRICS_TYPE, serverMetrics } from '../observe/metrics.ts';
import type { Monitor } from '../observe/monitor.ts';
import { webCatalog } from '../web/index.ts';
import type { AppEnv } from './app-env.ts';
import { consoleRoutes } from './console-routes.ts';
import type { McpEndpoint } from './endpoint.ts';
import { errorResponse } from './error-response.ts';
import type { Guard } from './guard.ts';

/** All that is served without sign-in: the console's page and files, health, and where clients look for an issuer. */
const OPEN_PATHS = /^\/(|(skills|problems|usage|connect)\/?|console\/[^/]+|healthz|\.well-known\/(oauth|openid)-.*)$/;

const hostOf = (request: HonoRequest): string => request.header('host') ?? new URL(request.url).host;

function healthOf({ catalog, access }: ServerRuntime): ServedCatalog['health'] {
  const health = catalog?.health ?? 'ok';
  return health === 'ok' && access.problems.length > 0 ? 'degraded' : health;
}

/** Every route, behind the Host and Origin checks and sign-in. It is loaded when a request first needs it. */
export function createApp(runtime: ServerRuntime, endpoint: McpEndpoint, guard: Guard, monitor: Monitor): Hono<AppEnv> {
  const { access, catalog, activity } = runtime;
  const app = new Hono<AppEnv>({ strict: false });

  app.use(async (c, next) => {
    const { visit } = c.env;
    visit.operation = routePath(c, -1);
    visit.target = c.req.path;
    await next();
    // The caller got a vaguer message, so report the full error. Any other failure is the caller's mistake, or reaches
    // `onError` below.
    if (SkillwayError.is(c.error) && c.res.status === 503) runtime.onError(c.error);
    monitor.answered(visit, c.res.status);
  });
  app.use(async ({ req, env }, next) => {
    const [host, origin] = [hostOf(req), req.header('origin')];
    // Browsers send no Origin when a page reads from its own site, except when it loads its scripts. Treat those alike.
    const isOwnRead = req.method === 'GET' && URL.parse(origin ?? '')?.host === host;
    const refusal = guard.refusal(host, isOwnRead ? undefined : origin);
    if (refusal) return errorResponse(403, refusal);
    if (OPEN_PATHS.test(req.path)) return next();
    return (await access.admit(env.visit, req.header('authorization'), host)) ?? next();
  });

  app.use(async ({ req }, next) => {
    if (!catalog?.isWaiting || OPEN_PATHS.test(req.path) || req.path === '/metrics') return next();
    const refusal = errorResponse(503, 'The server is waiting for its database. Try again shortly.');
    refusal.headers.set('retry-after', '2');
    return refusal;
  });

  app.all('/mcp', ({ req, env }) => endpoint.fetch(req.raw, env.visit));
  app.get('/healthz', (c) => {
    const status = healthOf(runtime);
    // A degraded server still answers from what it holds, so it should stay in rotation.
    return c.json({ status, searchMode: catalog?.searchMode }, status === 'ok' || status === 'degraded' ? 200 : 503);
  });
  app.get('/.well-known/oauth-protected-resource/*', async (c) => {
    const metadata = await access.signIn.metadata(hostOf(c.req));
    return metadata ? c.json(metadata) : c.notFound();
  });
  app.get('/metrics', async (c) => {
    const { authInfo } = c.env.visit;
    if (!access.mayReadUsage(authInfo)) return errorResponse(403, 'The policy does not let this caller read usage.');
    const health = healthOf(runtime);
    const isOpen = health === 'ok' || health === 'degraded';
    const skills = isOpen ? await catalog?.view({ authInfo, remote: true }) : undefined;
    const text = serverMetrics({
      requests: monitor.requests,
      events: activity.counts,
      skills: skills ? listOf(skills).length : 0,
      healthy: health === 'ok',
      listeners: endpoint.listeners.size,
    });
    return c.body(text, 200, { 'content-type': METRICS_TYPE, 'cache-control': 'no-store' });
  });
  if (catalog) {
    app.route(
      '/',
      webCatalog(({ env }) => catalog.view({ authInfo: env.visit.authInfo, remote: true }, 'http')),
    );
    app.route('/', consoleRoutes(runtime, catalog, endpoint.listeners, guard));
  }
  app.notFound((c) =>
    c.text(`Not found. The MCP endpoint is at /mcp${catalog ? ', and the console at /' : ''}.\n`, 404),
  );
  app.onError((error) => {
    runtime.onError(error);
    return errorResponse(500, 'Internal server error.');
  });
  return app;
}
