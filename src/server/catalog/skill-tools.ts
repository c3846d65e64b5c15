import {
  isInputRequiredResult,
  ResourceNotFoundError,
  type CallToolResult,
  type InputRequiredResult,
  type ListResourcesResult,
  type ReadResourceResult,
  type Resource,
  type ResourceTemplateType,
} from '@modelcontextprotocol/server';
import { MAIN_FILE } from '../../catalog/source.ts';
import { resolveSkillUri, skillUri } from '../../catalog/uri.ts';
import { limits } from '../../limits.ts';
import type { SkillView } from '../../skills/api.ts';
import { flatSchema } from '../../skills/flat-schema.ts';
import { followUri } from '../../skills/links.ts';
import { forModels, loadSkill, readResource, searchSkills, type ModelTool } from '../../skills/model-tools.ts';
import { fileResult, pictureIn } from '../../skills/pictures.ts';
import type { RequestContext, ToolDefinition } from '../definitions.ts';
import { Call } from '../mcp/call.ts';
import { checkUri } from '../mcp/failures.ts';
import { toolError } from '../mcp/tools.ts';
import { allowCaching } from './answer-cache.ts';
import type { PageSize } from './pages.ts';
import { readerOf } from './reader-of.ts';
import type { ServedCatalog } from './served-catalog.ts';
import { isSkillUri, readSkillUri } from './skill-resources.ts';

/** A page is measured without its indentation, and a small item takes six lines. */
const TOOL_PAGE: PageSize = { skills: 100, bytes: limits.toolResultBytes * 0.6 };

/** Without this, Claude Code shows its model only a tool's name. */
const ALWAYS_LOAD = { 'anthropic/alwaysLoad': true };

/** All resources of the server, which the tools list and read beside the skills. */
interface Resources {
  listResources(cursor: string | undefined, context: RequestContext, size: PageSize): Promise<ListResourcesResult>;
  templates(): ResourceTemplateType[];
  readDefined(uri: string, context: RequestContext): Promise<ReadResourceResult | InputRequiredResult>;
}

export function catalogTools(catalog: ServedCatalog, resources: Resources): ToolDefinition[] {
  const resourceTools = [readTool(catalog, resources), listTool(resources)];
  return catalog.skillTools === 'resources'
    ? resourceTools
    : [searchTool(catalog), loadTool(catalog), ...resourceTools];
}

function searchTool(catalog: ServedCatalog): ToolDefinition<InputOf<typeof searchSkills>> {
  return {
    ...factsOf(searchSkills),
    _meta: ALWAYS_LOAD,
    async handler(input, context) {
      const usage = Call.isForCopy(context) ? undefined : catalog.usage;
      return textResult(await searchSkills.run(input, { skills: await catalog.view(context), usage }));
    },
  };
}

function loadTool(catalog: ServedCatalog): ToolDefinition<InputOf<typeof loadSkill>> {
  return {
    ...factsOf(loadSkill),
    _meta: ALWAYS_LOAD,
    description: async (context) => loadSkill.description + (await catalog.listing(context)),
    async handler(input, context) {
      const reader = await readerOf(catalog, context);
      const { skills } = reader;
      const { revision } = skills;
      // A later page names no files and is seldom asked for twice, so it is not worth a listing.
      const skill = context.remote && !input.offset && forModels(skills).get(input.name);
      // Cache only a load by id, since a name can mean different skills to different callers. Take the freshness check
      // first, so that an edit during the load invalidates the answer.
      const isCurrent = skill && skill.id === input.name && (await freshnessOf(skills, skill.id));
      const text = await loadSkill.run(input, reader);
      if (isCurrent) allowCaching(context, { skill, view: skills, revision, isCurrent, usage: catalog.usage });
      return textResult(text);
    },
  };
}

/**
 * Tells whether a skill's text and list of files are still the same. A folder can tell at any time. With other sources
 * only a watcher notices a file that comes or goes.
 */
async function freshnessOf(skills: SkillView, id: string): Promise<(() => boolean) | undefined> {
  const bundle = await skills.bundle(id).catch(() => undefined);
  if (bundle?.isUnchanged || !skills.isWatched) return bundle?.isUnchanged;
  return bundle && (await skills.open(id, MAIN_FILE)).isCurrent;
}

/** The model's `read_resource`, over every resource of the server and with main files in their served form. */
function readTool(catalog: ServedCatalog, resources: Resources): ToolDefinition<InputOf<typeof readResource>> {
  return {
    ...factsOf(readResource),
    async handler({ uri, offset }, context) {
      checkUri(uri);
      try {
        const bytes = isSkillUri(uri) && (await readLinked(catalog, { uri, offset }, context));
        if (bytes) return resultOf(bytes, offset);
        const result = await resources.readDefined(uri, context);
        return isInputRequiredResult(result) ? result : resultOf(contentOf(result), offset);
      } catch (error) {
        if (!(error instanceof ResourceNotFoundError)) throw error;
        return toolError(`Unknown resource: ${uri.slice(0, 200)}. A skill's paths are in skill://<id>/_manifest.`);
      }
    },
  };
}

async function readLinked(
  catalog: ServedCatalog,
  { uri, offset }: InputOf<typeof readResource>,
  context: RequestContext,
): Promise<Uint8Array | undefined> {
  const view = forModels(await catalog.view(context));
  const target = await followUri(view, uri);
  if (!target) return undefined;
  // A cached answer is validated against one skill, so a link into another skill is not cached.
  const cacheFor = resolveSkillUri(uri, view)?.skill === target.skill ? context : undefined;
  const usage = offset ? undefined : catalog.usage;
  return (await readSkillUri(view, skillUri(target.skill.id, target.file), cacheFor, usage))?.bytes;
}

function resultOf(content: string | Uint8Array, offset: number | undefined): CallToolResult {
  const text = fileResult(content, offset);
  const picture = pictureIn(text);
  return picture ? { content: [{ type: 'image', data: picture.data, mimeType: picture.mediaType }] } : textResult(text);
}

function contentOf({ contents }: ReadResourceResult): string | Uint8Array {
  const [only] = contents;
  if (contents.length === 1) return 'text' in only ? only.text : Buffer.from(only.blob, 'base64');
  return JSON.stringify(
    contents.map((each) => ({ content: 'text' in each ? each.text : each.blob, mime_type: each.mimeType ?? null })),
  );
}

function listTool(resources: Resources): ToolDefinition<{ cursor?: string }> {
  const entryOf = ({ uri, name, description, mimeType }: Resource) => ({
    uri,
    name,
    description: description?.slice(0, limits.toolDescriptionLength) ?? null,
    mime_type: mimeType ?? null,
  });
  return {
    ...factsOf({
      name: 'list_resources',
      description: 'Lists resources a page at a time, with each skill as skill://<id>/SKILL.md and its description.',
      inputSchema: flatSchema<{ cursor?: string }>({ cursor: { type: 'string' } }, []),
    }),
    async handler({ cursor }, context) {
      const { resources: page, nextCursor } = await resources.listResources(cursor, context, TOOL_PAGE);
      const templates = (nextCursor ? [] : resources.templates()).map(({ uriTemplate, name, description }) => ({
        uri_template: uriTemplate,
        name,
        description: description ?? null,
      }));
      const json = JSON.stringify([...page.map(entryOf), ...templates], undefined, 2);
      return nextCursor ? textResult(json, `There is more: call again with cursor "${nextCursor}".`) : textResult(json);
    },
  };
}

type InputOf<Tool> = Tool extends ModelTool<infer Input> ? Input : never;

function factsOf<Input>({ name, description, inputSchema }: Omit<ModelTool<Input>, 'run'>) {
  return { name, description, inputSchema, annotations: { readOnlyHint: true } };
}

function textResult(...texts: string[]): CallToolResult {
  return { content: texts.map((text) => ({ type: 'text', text })) };
}
