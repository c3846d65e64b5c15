import { type Context, Hono } from 'hono';
import { publicProvenance } from '../../catalog/provenance.ts';
import type { Skill } from '../../catalog/skill.ts';
import { SkillwayError } from '../../errors.ts';
import { estimateTokens } from '../../format/estimate-tokens.ts';
import { Pace } from '../../pace.ts';
import { rankWithVerdict } from '../../routing/index.ts';
import { listOf } from '../../skills/per-revision.ts';
import { lowerBound } from '../catalog/lower-bound.ts';
import { publicSearchMode } from '../catalog/search-mode.ts';
import { describeServed, openServed } from '../catalog/served-files.ts';
import { linkTo } from './base-path.ts';
import { skillAt, webNameOf } from './names.ts';
import { sendFile, sendJson, type WebEnv } from './replies.ts';

const PAGE = { usual: 100, most: 1000 };
const HITS = { usual: 10, most: 100 };

export const api = new Hono<WebEnv>()
  .get('/api/skills', (c) => {
    const all = listOf(c.var.view);
    // The cursor is the last id shown, so it outlives a reload and any replica can take it.
    const cursor = c.req.query('cursor') ?? '';
    const at = lowerBound(all, cursor);
    const first = all[at]?.id === cursor ? at + 1 : at;
    const page = all.slice(first, first + limitOf(c, PAGE));
    return sendJson(c, {
      skills: page.map((skill) => summaryOf(c, skill)),
      total: all.length,
      nextCursor: first + page.length < all.length ? page.at(-1)!.id : undefined,
    });
  })
  .get('/api/search', async (c) => {
    const query = c.req.query('q');
    if (query === undefined) throw new SkillwayError('invalid-parameter', 'Give the words to search for as "q".');
    const { view } = c.var;
    const corpus = view.corpus();
    // Started together, the two share one embedding of the request.
    const [{ hits, suggestions }, { method, skill: chosen }] = await Promise.all([
      rankWithVerdict(corpus, query, { limit: limitOf(c, HITS) }),
      view.route(query),
    ]);
    return sendJson(c, {
      results: hits.map(({ skill, score, foundBy }) => ({
        ...summaryOf(c, skill),
        score,
        foundBy,
        matchedWords: corpus.matchedWords(query, skill),
      })),
      suggestions: suggestions.map(({ skill }) => skill.id),
      searchMode: publicSearchMode(view),
      // Routing honours "/name" for a manual-only skill, but whoever searches here may be a model.
      decision: chosen?.manualOnly ? { method: 'none' } : { method, skill: chosen?.id },
    });
  })
  .get('/api/skills/:name', async (c) => {
    const { view } = c.var;
    const pace = new Pace();
    const skill = await view.load(skillAt(view, c.req.param('name')).id);
    const { frontmatter, metadata, allowedTools, body } = skill;
    const tokens = estimateTokens(body);
    const provenance = publicProvenance(skill.provenance);
    return sendJson(c, { ...summaryOf(c, skill), provenance, frontmatter, metadata, allowedTools, body, tokens }, pace);
  })
  .get('/api/skills/:name/files', async (c) => {
    const { view } = c.var;
    return sendJson(c, { files: (await describeServed(view, skillAt(view, c.req.param('name')))).files });
  })
  .get('/api/skills/:name/files/:path{.+}', async (c) => {
    const { view } = c.var;
    const { name, path } = c.req.param();
    return sendFile(c, path, (await openServed(view, skillAt(view, name).id, path)).bytes);
  });

/** Fields are picked one by one, since a skill also knows its path on this machine. */
function summaryOf({ req }: Context, skill: Skill) {
  const { id, name, description, uri, origin, manualOnly } = skill;
  return { id, name, description, uri, origin, manualOnly, href: linkTo(req.raw, `/api/skills/${webNameOf(skill)}`) };
}

function limitOf(c: Context, { usual, most }: { usual: number; most: number }): number {
  const limit = Number(c.req.query('limit') ?? usual);
  if (Number.isInteger(limit) && limit >= 1 && limit <= most) return limit;
  throw new SkillwayError('invalid-parameter', `"limit" must be a whole number from 1 to ${most}.`);
}
