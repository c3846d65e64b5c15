import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { consoleApp, Survey } from '../../src/server/console/index.ts';
import { webCatalog } from '../../src/server/web/index.ts';
import { httpServer } from '../client/servers.js';

/**
 * The console and the web API over `skills`, on a loopback port where requests are recorded. `gate` may answer an API
 * request in their place, and `visible` says which skills the caller sees.
 */
export function consoleSite(skills, { prefix = '/', gate, usage, visible = () => true } = {}) {
  const view = skills.where(visible);
  const caller = {
    skills: view,
    survey: new Survey(skills),
    diagnostics: () => skills.diagnostics.filter(visible),
    usage,
    mayReadQueries: true,
    onChange: (listener) =>
      skills.onChange(({ ids }) => ids.every((id) => skills.get(id) && !view.get(id)) || listener()),
  };
  const app = new Hono({ strict: false }).basePath(prefix);
  app.use('/api/*', async (c, next) => (await gate?.(c)) ?? next());
  app.route(
    '/',
    webCatalog(() => view),
  );
  app.route('/', consoleApp({ callerOf: () => caller }));
  return httpServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
}
