import { getRequestListener } from '@hono/node-server';
import { webCatalog } from '../../src/server/web/index.ts';
import { httpServer } from '../client/servers.js';

/** The web catalog of a view, on a loopback port. */
export const webSite = (view) =>
  httpServer(getRequestListener(webCatalog(() => view).fetch, { overrideGlobalObjects: false }));
