import {
  ResourceNotFoundError,
  type ListResourcesResult,
  type ReadResourceResult,
  type Resource,
  type ResourceTemplateType,
} from '@modelcontextprotocol/server';
import { unprefixed } from '../../catalog/ids.ts';
import type { Skill } from '../../catalog/skill.ts';
import { MAIN_FILE } from '../../catalog/source.ts';
import { resolveSkillUri, skillUri } from '../../catalog/uri.ts';
import { explain, SkillwayError } from '../../errors.ts';
import { Pace } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';
import { type UsageListener } from '../../skills/model-tools.ts';
import type { Completer, RequestContext } from '../definitions.ts';
import { Call } from '../mcp/call.ts';
import { allowCaching } from './answer-cache.ts';
import { completeId } from './complete-id.ts';
import { listOf } from '../../skills/per-revision.ts';
import { mediaTypeOf, pacedContents } from '../../catalog/media-types.ts';
import { pageOfSkills, type PageRequest } from './pages.ts';
import type { ServedCatalog } from './served-catalog.ts';
import { describeServed, MANIFEST, openServed } from './served-files.ts';

export const FILES_TEMPLATE = 'skill://{skill}/{+path}';

export function skillTemplates({ supportingFiles }: ServedCatalog): ResourceTemplateType[] {
  const description = `A file of a skill. Its ${MANIFEST} lists the paths.`;
  return supportingFiles === 'template' ? [{ uriTemplate: FILES_TEMPLATE, name: 'skill_files', description }] : [];
}

/** Undefined for any template but the skills' own. */
export function skillTemplateCompleters(
  catalog: ServedCatalog,
  uriTemplate: string,
): Record<string, Completer> | undefined {
  if (uriTemplate !== FILES_TEMPLATE) return undefined;
  return {
    skill: async (typed, _, context) =>
      completeId(listOf(await catalog.view(context)), typed, ({ manualOnly }) => !manualOnly),
    async path(typed, { skill = '' }, context) {
      const view = await catalog.view(context);
      return view.get(skill) ? (await view.paths(skill)).filter((path) => path.startsWith(typed)) : [];
    },
  };
}

export async function listSkillResources(
  catalog: ServedCatalog,
  request: PageRequest<Resource>,
  context: RequestContext,
): Promise<ListResourcesResult> {
  const itemsOf = async (view: SkillView, skill: Skill) => {
    if (skill.manualOnly) return [];
    const paths = catalog.supportingFiles === 'resources' ? await view.paths(skill.id) : [];
    return resourcesOf(skill, paths);
  };
  const { items, nextCursor } = await pageOfSkills(await catalog.view(context), itemsOf, request, context);
  return { resources: items, nextCursor };
}

function resourcesOf({ id, uri, description }: Skill, paths: string[]): Resource[] {
  const file = (path: string) => ({ uri: skillUri(id, path), name: `${id}/${path}` });
  // FastMCP's client takes every listed SKILL.md for a skill, so a nested one is left to the manifest.
  const supporting = paths.filter((path) => path !== MANIFEST && !`/${path}`.endsWith(`/${MAIN_FILE}`));
  return [
    { uri, name: unprefixed(id), description, mimeType: 'text/markdown' },
    { ...file(MANIFEST), description: `File listing for ${id}`, mimeType: 'application/json' },
    ...supporting.map((path) => ({
      ...file(path),
      description: `File from ${id} skill`,
      mimeType: mediaTypeOf(path),
    })),
  ];
}

/** Undefined when the URI is not under one of the caller's skills. */
export async function readSkillResource(
  catalog: ServedCatalog,
  uri: string,
  context: RequestContext,
): Promise<ReadResourceResult | undefined> {
  if (!isSkillUri(uri)) return undefined;
  const pace = new Pace();
  const usage = Call.isForCopy(context) ? undefined : catalog.usage;
  const file = await readSkillUri(await catalog.view(context), uri, context, usage);
  if (!file) return undefined;
  return { contents: [await pacedContents(uri, file.name, file.bytes, pace)] };
}

export const isSkillUri = (uri: string): boolean => uri.startsWith(skillUri(''));

/**
 * The bytes served at a URI, and a file name that tells their type. A read of a main file is reported to `usage` as a
 * load. With a `context`, the answer may be cached.
 */
export async function readSkillUri(
  view: SkillView,
  uri: string,
  context: RequestContext | undefined,
  usage: UsageListener | undefined,
): Promise<{ name: string; bytes: Uint8Array } | undefined> {
  const { revision } = view;
  const target = resolveSkillUri(uri, view);
  if (!target) return undefined;
  const { skill, path } = target;
  try {
    const manifest = path === MANIFEST && (await manifestOf(view.steady(), skill));
    if (manifest) return { name: `${MANIFEST}.json`, bytes: Buffer.from(manifest) };
    const { bytes, isCurrent } = await openServed(view, skill.id, path);
    const counting = path === MAIN_FILE ? usage : undefined;
    counting?.loaded(skill.id);
    if (context) allowCaching(context, { skill, view, revision, isCurrent, usage: counting });
    return { name: path, bytes };
  } catch (error) {
    throw notFoundAs(uri, error);
  }
}

/** Undefined when the skill has a real file of that name. */
async function manifestOf(view: SkillView, skill: Skill): Promise<string | undefined> {
  const files = (await describeServed(view, skill)).files.map(({ path, size, digest }) => ({
    path,
    size,
    hash: digest,
  }));
  if (files.some(({ path }) => path === MANIFEST)) return undefined;
  return JSON.stringify({ skill: skill.id, files }, undefined, 2);
}

/** The protocol's own error for a skill or file that is not there. Any other is returned as it is. */
export function notFoundAs(uri: string, error: unknown): unknown {
  const missing = SkillwayError.is(error, 'file-not-found') || SkillwayError.is(error, 'skill-not-found');
  return missing ? new ResourceNotFoundError(uri, `Resource not found: ${uri}. ${explain(error)}`) : error;
}
