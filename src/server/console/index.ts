import { type Context, Hono } from 'hono';
import { etag } from 'hono/etag';
import { SkillwayError } from '../../errors.ts';
import { version } from '../../version.ts';
import { listOf } from '../../skills/per-revision.ts';
import type { Awaitable } from '../definitions.ts';
import { skillAt } from '../web/names.ts';
import { sendFailure, sendJson } from '../web/replies.ts';
import type { ConsoleCaller } from './caller.ts';
import { changeStream } from './change-stream.ts';
import { hostGuides } from './host-guides.ts';
import { neighboursOf } from './neighbours.ts';
import { sendPageFile } from './page-files.ts';
import { blocksSkills } from '../../survey/problem.ts';
import { loadingProblems, problemPage } from './problems.ts';
import { reviewSkill } from './review.ts';
import { searchPage } from './search.ts';
import { filtered, skillGroupsOf, rowOf } from './skill-list.ts';
import { usagePage } from './usage.ts';

const LONGEST_PAGE = 500;

export type { ConsoleCaller };
export { Survey } from '../../survey/survey.ts';

export interface ConsoleOptions {
  /** Called for the routes under `/api/console` only. Where it gives no caller, they do not exist. */
  callerOf: (c: Context) => Awaitable<ConsoleCaller | undefined>;
}

export interface Overview {
  version: string;
  skills: number;
  /** How many problems keep skills from being served. */
  blocking: number;
  isWatched: boolean;
}

/** The part of a list that a request asks for. */
function pageOf(c: Context): { offset: number; limit: number } {
  const [offset, limit] = [Number(c.req.query('offset') ?? 0), Number(c.req.query('limit') ?? 50)];
  if ([offset, limit].every((value) => Number.isInteger(value) && value >= 0) && limit <= LONGEST_PAGE)
    return { offset, limit };
  const message = `"offset" and "limit" must be whole numbers from 0, and "limit" at most ${LONGEST_PAGE}.`;
  throw new SkillwayError('invalid-parameter', message);
}

const routes: Record<string, (c: Context, caller: ConsoleCaller) => Awaitable<Response>> = {
  async overview(c, caller) {
    const blocking = (await loadingProblems(caller)).filter(blocksSkills).length;
    const { skills } = caller;
    return sendJson(c, {
      version,
      skills: listOf(skills).length,
      blocking,
      isWatched: skills.isWatched,
    } satisfies Overview);
  },
  groups: async (c, { skills }) => sendJson(c, await skillGroupsOf(skills, c.req.query())),
  async skills(c, { skills }) {
    const { offset, limit } = pageOf(c);
    return sendJson(c, { skills: (await filtered(skills, c.req.query())).slice(offset, offset + limit).map(rowOf) });
  },
  'skills/:name': async (c, caller) =>
    sendJson(c, await reviewSkill(caller, skillAt(caller.skills, c.req.param('name')!))),
  'skills/:name/neighbours': (c, { skills }) =>
    sendJson(c, neighboursOf(skills, skillAt(skills, c.req.param('name')!), c.req.queries('path') ?? [])),
  search: async (c, { skills }) => sendJson(c, await searchPage(skills, c.req.query('q') ?? '')),
  problems: async (c, caller) => sendJson(c, await problemPage(caller, c.req.query('code'), pageOf(c))),
  usage: async (c, caller) => sendJson(c, (await usagePage(caller, pageOf(c))) ?? {}),
  hosts: (c) => sendJson(c, { hosts: hostGuides(c.req.query('url'), c.req.query('auth') !== undefined) }),
  changes: (_, caller) => changeStream(caller),
};

/** The page at `/` and its files under `/console`, which hold no catalog data, and its JSON under `/api/console`. */
export function consoleApp({ callerOf }: ConsoleOptions): Hono {
  const app = new Hono({ strict: false }).onError(sendFailure);
  app.get('/', etag(), (c) => sendPageFile(c, 'index.html'));
  // People may type a page's name without its "#/".
  app.get('/:page{(?:skills|problems|usage|connect)}', (c) => {
    const { pathname, search } = new URL(c.req.url);
    return c.redirect(`${pathname.endsWith('/') ? '..' : '.'}/#/${c.req.param('page')}${search}`);
  });
  app.get('/console/:file', etag(), (c) => sendPageFile(c, c.req.param('file')));
  for (const [path, answer] of Object.entries(routes)) {
    app.get(`/api/console/${path}`, async (c) => {
      const caller = await callerOf(c);
      return caller ? answer(c, caller) : c.notFound();
    });
  }
  return app;
}
