import {
  isInputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  specTypeSchemas,
  type CallToolResult,
  type InputRequiredResult,
  type Tool,
} from '@modelcontextprotocol/server';
import { explain, SkillwayError } from '../../errors.ts';
import type { RequestContext, Schema, ToolDefinition } from '../definitions.ts';
import type { Call } from './call.ts';
import { describeIssues, reportFailure, requireShape } from './failures.ts';

/** These ask the client to act, so they stay protocol errors. */
const FOR_THE_CLIENT = new Set<number>([
  ProtocolErrorCode.MissingRequiredClientCapability,
  ProtocolErrorCode.UrlElicitationRequired,
]);

type JsonSchemas = Pick<Tool, 'inputSchema' | 'outputSchema'>;
const converted = new WeakMap<ToolDefinition, JsonSchemas>();

export function jsonSchemasOf(tool: ToolDefinition): JsonSchemas {
  let schemas = converted.get(tool);
  if (!schemas) converted.set(tool, (schemas = convertSchemas(tool)));
  return schemas;
}

function convertSchemas({ name, inputSchema, outputSchema }: ToolDefinition): JsonSchemas {
  const convert = (schema: Schema, side: 'input' | 'output') =>
    schema['~standard'].jsonSchema[side]({ target: 'draft-2020-12' });
  try {
    const input = inputSchema ? convert(inputSchema, 'input') : { properties: {} };
    if ('type' in input && input.type !== 'object') throw new Error('The input must be an object.');
    return {
      inputSchema: { type: 'object', ...input },
      ...(outputSchema && { outputSchema: convert(outputSchema, 'output') }),
    };
  } catch (cause) {
    throw new SkillwayError('invalid-schema', `The tool "${name}" has no JSON Schema. ${explain(cause)}`, { cause });
  }
}

/** A tool as `tools/list` shows it. */
export async function describeTool(tool: ToolDefinition, context: RequestContext): Promise<Tool> {
  const { name, title, annotations, icons, _meta } = tool;
  const description = typeof tool.description === 'function' ? await tool.description(context) : tool.description;
  return { name, title, description, ...jsonSchemasOf(tool), annotations, icons, _meta };
}

export function toolError(text: string): CallToolResult {
  return { content: [{ type: 'text', text }], isError: true };
}

/**
 * The message for a tool that does not exist, or that the caller may not see. It has both wordings that clients look
 * for.
 */
export function unknownTool(name: string): string {
  const shown = name.slice(0, 200);
  return `Unknown tool: ${shown}. Tool "${shown}" not found on this server.`;
}

/** Bad input and failures are results, so that a model reads them and can try again. */
export async function runTool(
  tool: ToolDefinition,
  input: unknown,
  call: Call,
): Promise<CallToolResult | InputRequiredResult> {
  try {
    const checked = tool.inputSchema ? await tool.inputSchema['~standard'].validate(input ?? {}) : { value: {} };
    if (checked.issues) return toolError(`Invalid tool input for "${tool.name}": ${describeIssues(checked.issues)}`);
    const result = await tool.handler(checked.value, call);
    if (isInputRequiredResult(result)) return result;
    const author = `The tool "${tool.name}"`;
    await requireShape(specTypeSchemas.CallToolResult, result, author);
    if (!result.content && result.structuredContent === undefined)
      throw new Error(`${author} returned a malformed result: it has no content.`);
    if (tool.outputSchema && !result.isError) await requireShape(tool.outputSchema, result.structuredContent, author);
    if (result.content) return result;
    return { ...result, content: [{ type: 'text', text: JSON.stringify(result.structuredContent) }] };
  } catch (error) {
    if (error instanceof ProtocolError && FOR_THE_CLIENT.has(error.code)) throw error;
    return toolError(reportFailure(error, call));
  }
}
