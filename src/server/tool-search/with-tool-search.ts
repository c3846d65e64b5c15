import * as z from 'zod';
import { explain, SkillwayError } from '../../errors.ts';
import type { Definitions, ToolDefinition } from '../definitions.ts';
import { describeTool, jsonSchemasOf, toolError, unknownTool } from '../mcp/tools.ts';
import type { Finder, ToolText } from './ranking.ts';
import type { ToolSearchOptions } from './settings.ts';

const SEARCH_TOOL = 'search_tools';
const CALL_TOOL = 'call_tool';

/** A finder is loaded and built on the first search, so it costs the start nothing. */
const MODES = {
  bm25: {
    input: 'query',
    how: 'What you need done, in a few words.',
    load: async () => (await import('./ranking.ts')).rankingFinder,
  },
  regex: {
    input: 'pattern',
    how: 'A regular expression (RE2), matched anywhere in names, descriptions and parameters. Case is ignored.',
    load: async () => (await import('./patterns.ts')).patternFinder,
  },
};

/** Lists two tools in place of many. The others can still be called by name. */
export function withToolSearch(definitions: Definitions, settings: Required<ToolSearchOptions>): Definitions {
  if (settings.toolSearch === 'none') return definitions;
  const { tools = [], unlistedTools = [], internalTools = [] } = definitions;
  const isVisible = ({ name }: ToolDefinition): boolean => settings.alwaysVisible.includes(name);
  const searched = tools.filter((tool) => !isVisible(tool));
  const search = searchTool(searched, MODES[settings.toolSearch], settings.toolSearchMaxResults);
  return {
    ...definitions,
    tools: [...tools.filter(isVisible), search, callTool([...unlistedTools, ...internalTools])],
    unlistedTools: [...unlistedTools, ...searched],
  };
}

function searchTool(
  tools: ToolDefinition[],
  { input, how, load }: (typeof MODES)[keyof typeof MODES],
  limit: number,
): ToolDefinition<Record<string, string>> {
  const texts = tools.map(textOf);
  let finder: Promise<Finder> | undefined;

  return {
    name: SEARCH_TOOL,
    description:
      `Finds tools that this server has but does not list. Returns up to ${limit}, each with its input schema. ` +
      `Search before you conclude that no tool can do something, then run the one that fits with ${CALL_TOOL}.`,
    inputSchema: z.object({ [input]: z.string().describe(how) }),
    annotations: { readOnlyHint: true },
    async handler(given, context) {
      const find = await (finder ??= load().then((build) => build(texts)));
      try {
        const ids = await find(given[input], limit);
        const result = await Promise.all(ids.map((id) => describeTool(tools[id], context)));
        return { content: result.length > 0 ? textBlocks(JSON.stringify(result)) : [], structuredContent: { result } };
      } catch (error) {
        if (!SkillwayError.is(error, 'invalid-pattern')) throw error;
        return { content: textBlocks('[]', explain(error)), structuredContent: { result: [] } };
      }
    },
  };
}

const textBlocks = (...texts: string[]) => texts.map((text) => ({ type: 'text' as const, text }));

function textOf(tool: ToolDefinition): ToolText {
  const { name, title, description } = tool;
  const parameters = Object.entries(jsonSchemasOf(tool).inputSchema.properties ?? {}).flatMap(([key, schema]) => [
    key,
    (schema as { description?: string }).description,
  ]);
  const joined = (parts: unknown[]): string => parts.filter((part) => typeof part === 'string').join(' ');
  return { name, description: joined([title, description]), parameters: joined(parameters) };
}

function callTool(
  undiscoverable: ToolDefinition[],
): ToolDefinition<{ name: string; arguments?: Record<string, unknown> | null }> {
  const refused = new Set(undiscoverable.map(({ name }) => name));
  return {
    name: CALL_TOOL,
    description: `Runs a tool that ${SEARCH_TOOL} has found, and returns its result.`,
    inputSchema: z.object({
      name: z.string(),
      arguments: z.looseObject({}).nullish().describe("As the tool's input schema asks."),
    }),
    handler({ name, arguments: input }, context) {
      if (name === SEARCH_TOOL || name === CALL_TOOL)
        return toolError(`${name} cannot be called through ${CALL_TOOL}.`);
      return refused.has(name) ? toolError(unknownTool(name)) : context.callTool(name, input ?? undefined);
    },
  };
}
