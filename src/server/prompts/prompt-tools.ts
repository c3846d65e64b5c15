import { type CallToolResult, isInputRequiredResult } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { numberIn } from '../../skills/flat-schema.ts';
import { pageOf } from '../../skills/paging.ts';
import type { Definitions, ToolDefinition } from '../definitions.ts';
import { runPrompt } from '../mcp/prompts.ts';
import { toolError } from '../mcp/tools.ts';
import { summaryOf } from './prompt-resources.ts';

/** Adds `list_prompts` and `get_prompt`, for clients that use only tools. */
export function withPromptTools(definitions: Definitions): Definitions {
  const { prompts = [], tools = [] } = definitions;
  const byName = new Map(prompts.map((prompt) => [prompt.name, prompt]));
  const offset = z
    .preprocess(numberIn, z.int().min(0))
    .nullish()
    .describe('Only to read on, as a long result tells you.');
  const outputSchema = z.object({ result: z.string() });
  const listInput = z.object({ offset });
  const getInput = z.object({
    name: z.string(),
    arguments: z.record(z.string(), z.unknown()).nullish().describe('Texts, by the names that list_prompts gives.'),
    offset,
  });

  const list: ToolDefinition<z.output<typeof listInput>> = {
    name: 'list_prompts',
    title: 'List Prompts',
    description: "Lists the server's prompts, each with its arguments.",
    inputSchema: listInput,
    outputSchema,
    handler: ({ offset }) => jsonResult(prompts.map(summaryOf), offset),
  };
  const get: ToolDefinition<z.output<typeof getInput>> = {
    name: 'get_prompt',
    title: 'Get Prompt',
    description: "Returns a prompt's messages, with its arguments filled in.",
    inputSchema: getInput,
    outputSchema,
    async handler({ name, arguments: args, offset }, context) {
      const prompt = byName.get(name);
      if (!prompt) return toolError(`Prompt not found: ${name}`);
      const result = await runPrompt(prompt, asTexts(args ?? {}), context);
      if (isInputRequiredResult(result)) return result;
      const messages = result.messages.map(({ role, content }) => ({
        role,
        content: content.type === 'text' ? content.text : content,
      }));
      return jsonResult({ messages }, offset);
    },
  };
  return { ...definitions, tools: [list, get, ...tools] };
}

/** Models send numbers as numbers, and null for what they leave out. */
function asTexts(args: Record<string, unknown>): Record<string, string> {
  const given = Object.entries(args).filter(([, value]) => value !== null && value !== undefined);
  return Object.fromEntries(
    given.map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)]),
  );
}

function jsonResult(value: unknown, offset: number | null | undefined): CallToolResult {
  const text = pageOf(JSON.stringify(value, undefined, 2), offset ?? 0);
  return { content: [{ type: 'text', text }], structuredContent: { result: text } };
}
