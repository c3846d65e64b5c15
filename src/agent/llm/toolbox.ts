import { asSchema, type FlexibleSchema, jsonSchema, type Schema, type ToolResultPart, type ToolSet } from 'ai';
import { z } from 'zod';
import { explain, SkillwayError } from '../../errors.ts';
import type { SkillTool, ToolContext, ToolParameter } from './tool.ts';

export interface Toolbox {
  /** The tools as the model sees them. These declarations neither validate nor run anything: `call` does both. */
  declarations: ToolSet;
  /** A failure is returned as the result, so that the model can try something else. */
  call(name: string, input: unknown, context: ToolContext): Promise<ToolResultPart['output']>;
}

export function toolbox(tools: readonly SkillTool[]): Toolbox {
  const byName = new Map<string, { tool: SkillTool; schema: Schema<any> }>();
  for (const tool of tools) {
    if (byName.has(tool.name)) throw new SkillwayError('duplicate-tool', `Two tools are named "${tool.name}".`);
    byName.set(tool.name, { tool, schema: schemaOf(tool) });
  }

  async function run(name: string, input: unknown, context: ToolContext): Promise<unknown> {
    const found = byName.get(name);
    if (!found) throw new Error(`No tool is named "${name}". Available: ${[...byName.keys()].join(', ')}.`);
    const checked = (await found.schema.validate?.(input)) ?? { success: true, value: input };
    if (!checked.success) throw checked.error;
    return 'func' in found.tool ? found.tool.func(checked.value, context) : found.tool.run(checked.value, context);
  }

  return {
    declarations: Object.fromEntries(
      [...byName].map(([name, { tool, schema }]) => [
        name,
        { description: tool.description, inputSchema: jsonSchema(() => schema.jsonSchema) },
      ]),
    ),
    async call(name, input, context) {
      try {
        const result = await run(name, input, context);
        return { type: 'text', value: typeof result === 'string' ? result : JSON.stringify(result ?? null) };
      } catch (error) {
        const reason = error instanceof z.core.$ZodError ? z.prettifyError(error) : explain(error);
        return { type: 'error-text', value: `Error: ${reason}` };
      }
    },
  };
}

function schemaOf(tool: SkillTool): Schema<any> {
  if ('func' in tool) return asSchema((tool.schema as FlexibleSchema | undefined) ?? z.object({ input: z.string() }));
  return asSchema(z.object(Object.fromEntries(tool.getParameters().map((each) => [each.name, parameterSchema(each)]))));
}

const TYPES: Record<string, z.ZodType> = {
  string: z.string(),
  number: z.number(),
  integer: z.int(),
  boolean: z.boolean(),
  array: z.array(z.unknown()),
  object: z.record(z.string(), z.unknown()),
};

function parameterSchema({ type, description, required, default: fallback }: ToolParameter): z.ZodType {
  const schema = (TYPES[type] ?? z.unknown()).describe(description);
  if (required) return schema;
  return fallback === undefined || fallback === null ? schema.optional() : schema.default(fallback);
}
