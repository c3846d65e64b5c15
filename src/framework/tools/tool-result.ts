import { type CallToolResult, type InputRequiredResult, isInputRequiredResult } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { isMapping } from '../../format/yaml.ts';
import type { Awaitable, Schema } from '../../server/definitions.ts';
import { describeIssues } from '../../server/mcp/failures.ts';
import { hasOnly, jsonOf } from '../json.ts';
import { type ToolMetadata, VALUE_OUTPUTS, wholeSchema } from './metadata.ts';

const RESULT_KEYS = ['content', 'structuredContent', 'isError', '_meta'];

export interface ResultRule {
  /** What the tool advertises. */
  outputSchema?: Schema;
  toResult: (value: unknown) => Awaitable<CallToolResult | InputRequiredResult>;
}

/** How a tool's values become results. */
export function resultRule({ name, outputSchema: declared }: ToolMetadata): ResultRule {
  const author = `The tool "${name}"`;
  const rule = (outputSchema: Schema | undefined, fromData: ResultRule['toResult']): ResultRule => ({
    outputSchema,
    toResult(value) {
      if (isInputRequiredResult(value)) return value;
      if (!isResult(value)) return fromData(value);
      if (!outputSchema || value.isError) return value;
      return conform(outputSchema, value.structuredContent, author).then((structuredContent) => ({
        ...value,
        structuredContent,
      }));
    },
  });

  if (declared === undefined) return rule(undefined, (value) => plainResult(value, author));
  if (typeof declared !== 'string') {
    const schema = wholeSchema(declared);
    return rule(schema, async (value) => {
      const structuredContent = await conform(schema, value, author);
      return { ...plainResult(structuredContent, author), structuredContent };
    });
  }
  if (declared === 'string' || declared === 'number' || declared === 'boolean') {
    return rule(z.object({ content: VALUE_OUTPUTS[declared] }), async (value) => {
      const content = await conform(VALUE_OUTPUTS[declared], value, author);
      return { ...plainResult(content, author), structuredContent: { content } };
    });
  }
  const blocks = z.array(z.looseObject({ type: z.literal(declared) }));
  return rule(
    undefined,
    async (value) => ({ content: await conform(blocks, [value].flat(), author) }) as CallToolResult,
  );
}

function isResult(value: unknown): value is CallToolResult {
  if (!isMapping(value) || !('content' in value || 'structuredContent' in value) || !hasOnly(value, RESULT_KEYS))
    return false;
  if ('structuredContent' in value || 'isError' in value) return true;
  return Array.isArray(value.content) && value.content.every((block) => typeof block?.type === 'string');
}

/** Returns the schema's parsed copy of the value, so that fields which it does not name never leave the server. */
async function conform(schema: Schema, value: unknown, author: string): Promise<unknown> {
  const checked = await schema['~standard'].validate(value);
  if (!checked.issues) return checked.value;
  throw new Error(`${author} returned a result that breaks its outputSchema: ${describeIssues(checked.issues)}`);
}

function plainResult(value: unknown, author: string): CallToolResult {
  if (value === undefined) return { content: [] };
  if (typeof value === 'string' || typeof value === 'bigint' || typeof value === 'number')
    return { content: [{ type: 'text', text: String(value) }] };
  if (ArrayBuffer.isView(value))
    throw new Error(`${author} returned a malformed result: bytes need an image, audio or resource block.`);
  const text = jsonOf(value, author);
  const content = [{ type: 'text' as const, text }];
  // Parsed again, so that every transport carries the same plain data and none shares the handler's object.
  return text[0] === '{' ? { content, structuredContent: JSON.parse(text) } : { content };
}
