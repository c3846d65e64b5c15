import { getRequestListener } from '@hono/node-server';
import { httpServer } from '../client/servers.js';
import { serve } from './faces.js';

/** The server of a catalog, on a loopback port where its requests are recorded. */
export function webSite(skills) {
  const server = serve({ skills });
  return httpServer(getRequestListener((request) => server.fetch(request), { overrideGlobalObjects: false }));
}
