import { Hono } from 'hono';
import type { ServedCatalog } from '../catalog/served-catalog.ts';
import { consoleApp, type ConsoleCaller, Survey } from '../console/index.ts';
import type { ServerRuntime } from '../runtime.ts';
import type { Visit } from '../observe/monitor.ts';
import type { AppEnv } from './app-env.ts';
import type { Guard } from './guard.ts';
import type { Listeners } from './listeners.ts';

/** The console, with each request held to what its caller may see. */
export function consoleRoutes(
  runtime: ServerRuntime,
  catalog: ServedCatalog,
  listeners: Listeners,
  guard: Guard,
): Hono<AppEnv> {
  const endings = new WeakMap<Visit, () => void>();
  let survey: Survey | undefined;

  async function callerOf(visit: Visit): Promise<ConsoleCaller> {
    const { authInfo } = visit;
    const caller = { authInfo, remote: true };
    const [skills, whole] = [await catalog.view(caller, 'http'), await catalog.ready];
    const usage = runtime.access.mayReadUsage(authInfo) ? runtime.activity.usage : undefined;
    return {
      skills,
      survey: (survey ??= new Survey(whole)),
      diagnostics: () => runtime.access.diagnosticsFor(caller, whole),
      // What people searched for is not for everyone who can reach a public server.
      mayReadQueries: Boolean(authInfo) || guard.isLocal,
      usage,
      onChange: (listener) =>
        listeners.add({
          authInfo,
          hear: ({ kind }) => kind === 'resources_list_changed' && listener(),
          end: () => endings.get(visit)?.(),
        }),
    };
  }

  return new Hono<AppEnv>({ strict: false })
    .use('/api/console/changes', async (c, next) => {
      const refusal = listeners.refusal();
      if (refusal) return refusal;
      await next();
      const { body } = c.res;
      // The body of a response that is never sent is never cancelled.
      if (c.req.method === 'HEAD' || c.req.raw.signal.aborted) return body?.cancel();
      const endable = new TransformStream({ start: (stream) => endings.set(c.env.visit, () => stream.terminate()) });
      c.res = new Response(body?.pipeThrough(endable), c.res);
      return undefined;
    })
    .route('/', consoleApp({ callerOf: ({ env }) => callerOf(env.visit) }));
}
