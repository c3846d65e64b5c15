import { type Context, Hono } from 'hono';
import { etag } from 'hono/etag';
import type { SkillView } from '../../skills/api.ts';
import type { Awaitable } from '../definitions.ts';
import { api } from './api.ts';
import { sendFailure, type WebEnv } from './replies.ts';
import { wellKnown } from './well-known.ts';

/**
 * The catalog on the web: discovery, `/llms.txt` and the JSON API. `viewOf` gives the skills that a request's caller
 * may see, and no route reaches a skill in any other way. Where it gives none, the routes do not exist.
 */
export function webCatalog(viewOf: (c: Context) => Awaitable<SkillView | undefined>): Hono<WebEnv> {
  const app = new Hono<WebEnv>({ strict: false }).onError(sendFailure);
  // Route by route, since middleware for all paths would also run for the rest of the app that mounts this one.
  for (const { path, handler } of [...wellKnown.routes, ...api.routes]) {
    app.get(path, etag(), async (c, next) => {
      const view = await viewOf(c);
      if (!view) return c.notFound();
      c.set('view', view);
      return handler(c, next);
    });
  }
  return app;
}
