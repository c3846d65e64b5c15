import {
  ResourceNotFoundError,
  type Resource,
  type Result,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import {
  DIRECTORY_MIME_TYPE,
  RESOURCES_DIRECTORY_READ_METHOD,
  SKILLS_EXTENSION_ID,
  SKILLS_GET_METHOD,
  SKILLS_LIST_METHOD,
} from '@modelcontextprotocol/server/ext/skills';
import * as z from 'zod';
import type { Skill } from '../../catalog/skill.ts';
import { MAIN_FILE } from '../../catalog/source.ts';
import { resolveSkillUri, skillUri } from '../../catalog/uri.ts';
import { IGNORE_MARK } from '../../client/ignore-mark.ts';
import { SkillwayError } from '../../errors.ts';
import { formatBytes, limits } from '../../limits.ts';
import type { Pace } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';
import type { Awaitable } from '../definitions.ts';
import type { Call } from '../mcp/call.ts';
import { invalidParams, protocolFailure } from '../mcp/failures.ts';
import { listOf } from '../../skills/per-revision.ts';
import { mediaTypeOf } from '../../catalog/media-types.ts';
import { pageOfSkills } from './pages.ts';
import { lowerBound } from './lower-bound.ts';
import type { ServedCatalog } from './served-catalog.ts';
import { describeServed } from './served-files.ts';
import { notFoundAs } from './skill-resources.ts';

const paged = z.object({ cursor: z.string().optional() });
const addressed = paged.extend({ uri: z.string() });

/** Declares the skills extension on a server that is not yet connected, and answers its three methods. */
export function serveSkillsExtension(
  server: Server,
  catalog: ServedCatalog,
  callOf: (sdk: ServerContext) => Awaitable<Call>,
): void {
  server.registerCapabilities({
    extensions: { [SKILLS_EXTENSION_ID]: { directoryRead: true } },
    experimental: { [IGNORE_MARK]: {} },
  });

  function serve<Params extends { cursor?: string; uri?: string }>(
    method: string,
    params: z.ZodType<Params>,
    answer: (view: SkillView, params: Params, call: Call) => Promise<Result>,
  ): void {
    server.assertCanSetRequestHandler(method);
    server.setRequestHandler(method, { params }, async (given, context) => {
      const call = await callOf(context);
      try {
        const result = await answer(await catalog.view(call), given, call);
        // The SDK adds these hints only to the core methods' results. A skill can change at any moment.
        return context.mcpReq.envelope ? { ...result, ttlMs: 0, cacheScope: 'private' } : result;
      } catch (error) {
        throw protocolFailure(given.uri ? notFoundAs(given.uri, error) : error, call);
      }
    });
  }

  serve(SKILLS_LIST_METHOD, paged, async (view, { cursor }, call) => {
    const { items, nextCursor } = await pageOfSkills(view, listedEntries, { cursor }, call);
    return { skills: items, nextCursor };
  });

  serve(SKILLS_GET_METHOD, addressed, async (view, { uri }) => {
    const target = resolveSkillUri(uri, view);
    if (target?.path !== MAIN_FILE) throw new ResourceNotFoundError(uri, `No skill is served at ${uri}`);
    return { skill: await entryOf(view.steady(), target.skill) };
  });

  // A skill's own limits keep a directory within one page.
  serve(RESOURCES_DIRECTORY_READ_METHOD, addressed, async (view, { uri, cursor }) => {
    if (cursor) throw invalidParams('Invalid cursor. Start again without one.');
    const resources = await childrenOf(view, uri);
    if (resources.length === 0) throw new ResourceNotFoundError(uri, `${uri} is not a directory`);
    return { resources };
  });
}

async function entryOf(view: SkillView, skill: Skill, pace?: Pace) {
  const { id, uri } = skill;
  const { frontmatter, files } = await describeServed(view, skill, pace);
  const resources = files.map(({ path, digest, size }) => ({ uri: skillUri(id, path), digest, size }));
  return { uri, frontmatter, resources };
}

async function listedEntries(view: SkillView, skill: Skill, pace: Pace) {
  const entry = await entryOf(view, skill, pace);
  const bytes = entry.resources.reduce((sum, { size }) => sum + size, 0);
  if (entry.resources.length <= limits.listedSkillFiles && bytes <= limits.listedSkillBytes) return [entry];
  const limit = `${limits.listedSkillFiles} files or ${formatBytes(limits.listedSkillBytes)}`;
  throw new SkillwayError('skill-too-large', `It is over the skills extension's limit of ${limit}, but can be read.`);
}

/** The direct children of a folder in a skill, of a skill's root, or of a prefix that skills share. */
async function childrenOf(view: SkillView, uri: string): Promise<Resource[]> {
  const target = resolveSkillUri(uri, view);
  if (uri.endsWith('/')) return [];
  const uris = target
    ? (await view.paths(target.skill.id)).map((path) => skillUri(target.skill.id, path))
    : urisUnder(listOf(view), uri.slice(skillUri('').length));
  const parent = `${target ? skillUri(target.skill.id, target.path) : uri}/`;
  if (parent.length <= skillUri('').length) return [];
  const children = new Map<string, Resource>();
  for (const each of uris) {
    if (!each.startsWith(parent)) continue;
    const [segment, deeper] = each.slice(parent.length).split('/', 2);
    const name = decodeURIComponent(segment);
    children.set(name, { uri: parent + segment, name, mimeType: deeper ? DIRECTORY_MIME_TYPE : mediaTypeOf(name) });
  }
  return [...children.values()];
}

/** "0" is the character after "/". */
function urisUnder(skills: readonly Skill[], prefix: string): string[] {
  return skills.slice(lowerBound(skills, `${prefix}/`), lowerBound(skills, `${prefix}0`)).map(({ uri }) => uri);
}
