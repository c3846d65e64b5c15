import { type Context, Hono } from 'hono';
import { etag } from 'hono/etag';
import { SkillwayError } from '../../errors.ts';
import { version } from '../../version.ts';
import { listOf } from '../catalog/kept.ts';
import type { Awaitable } from '../definitions.ts';
import { skillAt } from '../web/names.ts';
import { sendFailure, sendJson } from '../web/replies.ts';
import type { ConsoleCaller } from './caller.ts';
import { changeStream } from './change-stream.ts';
import { hostGuides } from './host-guides.ts';
import { namesakes } from './namesakes.ts';
import { sendPageFile } from './page-files.ts';
import { problemPage } from './problems.ts';
import { reviewSkill } from './review.ts';

export type { ConsoleCaller };

export interface ConsoleOptions {
  /** Called for the routes under `/api/console` only. Where it gives no caller, they do not exist. */
  callerOf: (c: Context) => Awaitable<ConsoleCaller | undefined>;
}

export interface Overview {
  version: string;
  skills: number;
  errors: number;
  warnings: number;
}

const routes: Record<string, (c: Context, caller: ConsoleCaller) => Awaitable<Response>> = {
  async overview(c, caller) {
    const diagnostics = await caller.diagnostics();
    const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
    const skills = listOf(caller.skills).length;
    return sendJson(c, { version, skills, errors, warnings: diagnostics.length - errors } satisfies Overview);
  },
  'skills/:name': async (c, caller) =>
    sendJson(c, await reviewSkill(caller, skillAt(caller.skills, c.req.param('name')!))),
  names: async (c, caller) => sendJson(c, { skills: await namesakes(caller.skills, c.req.query('q') ?? '') }),
  async problems(c, caller) {
    const offset = Number(c.req.query('offset') ?? 0);
    if (!Number.isInteger(offset) || offset < 0)
      throw new SkillwayError('invalid-parameter', '"offset" must be a whole number from 0.');
    return sendJson(c, await problemPage(caller, c.req.query('code'), offset));
  },
  async usage(c, caller) {
    const report = await caller.usage()?.catch((cause: unknown) => {
      // The store's own words name its file or its database.
      const hint = 'Run "skillway stats" on the server for the reason.';
      throw new SkillwayError('usage-unreadable', 'The usage figures cannot be read now.', { cause, hint });
    });
    return sendJson(c, { report });
  },
  hosts: (c) => sendJson(c, { hosts: hostGuides(c.req.query('url'), c.req.query('auth') !== undefined) }),
  changes: (_, caller) => changeStream(caller),
};

/** The page at `/` and its files under `/console`, which hold no catalog data, and its JSON under `/api/console`. */
export function consoleApp({ callerOf }: ConsoleOptions): Hono {
  const app = new Hono({ strict: false }).onError(sendFailure);
  app.get('/', etag(), (c) => sendPageFile(c, 'index.html'));
  app.get('/console/:file', etag(), (c) => sendPageFile(c, c.req.param('file')));
  for (const [path, answer] of Object.entries(routes)) {
    app.get(`/api/console/${path}`, async (c) => {
      const caller = await callerOf(c);
      return caller ? answer(c, caller) : c.notFound();
    });
  }
  return app;
}
