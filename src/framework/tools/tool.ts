import type { CallToolResult, InputRequiredResult } from '@modelcontextprotocol/server';
import { explain } from '../../errors.ts';
import type { Awaitable, ToolDefinition } from '../../server/definitions.ts';
import { jsonSchemasOf } from '../../server/mcp/tools.ts';
import { aFunction, checkOptions, declared, type Decorator, decorator, formSubject } from '../declaration.ts';
import { InvalidOptionsError } from '../errors.ts';
import { construct, Execution } from '../execution.ts';
import { type HandlerDeclaration, noApp } from '../app-services.ts';
import {
  type ObjectSchema,
  type OutputSchema,
  type ToolInput,
  type ToolMetadata,
  toolOptions,
  type ToolOutput,
  wholeSchema,
} from './metadata.ts';
import { ToolContext } from './tool-context.ts';
import { resultRule } from './tool-result.ts';

export type ToolDeclaration = HandlerDeclaration<'tool', ToolMetadata, ToolDefinition>;

export interface ToolOptions<In, Out, Result> extends ToolMetadata<In, Out> {
  execute: (input: ToolInput<In>, context: ToolContext<ToolInput<In>>) => Awaitable<Result>;
}

/** A result is inferred as a constant, or its literals would widen past an enum. That makes it read-only too. */
type Frozen<T> = T extends object ? { readonly [Key in keyof T]: Frozen<T[Key]> } : T;

type Allowed<Out> = Frozen<ToolOutput<Out> | CallToolResult> | InputRequiredResult;

/** The context that a function form is handed. */
class FunctionTool extends ToolContext {
  execute(input: unknown): unknown {
    return (this.metadata as ToolOptions<any, any, unknown>).execute(input as never, this);
  }
}

/**
 * Declares a tool. The compiler checks the class's `execute` against `inputSchema`.
 *
 * @example
 * ```ts
 * @Tool({ name: 'to_knots', inputSchema: { kmh: z.number() } })
 * class ToKnots extends ToolContext {
 *   execute({ kmh }: { kmh: number }) {
 *     return kmh / 1.852;
 *   }
 * }
 * ```
 */
export function Tool<In extends ObjectSchema = {}>(
  options: ToolMetadata<In>,
): Decorator<ToolContext<any, any> & { execute: (input: ToolInput<In>) => unknown }> {
  return decorator({ name: 'Tool', options, base: ToolContext }, (subject) => {
    checkOptions(toolOptions, options, subject);
    return declareTool(options, subject);
  });
}

const formOptions = toolOptions.extend({ execute: aFunction });

/**
 * A tool without a class, for an app's `tools` or for `createServer`. Its types follow from its schemas.
 *
 * @example
 * const toKnots = tool({ name: 'to_knots', inputSchema: { kmh: z.number() }, execute: ({ kmh }) => kmh / 1.852 });
 */
export function tool<
  In extends ObjectSchema = {},
  const Out extends OutputSchema | undefined = undefined,
  const Result extends Allowed<Out> = Allowed<Out>,
>(options: ToolOptions<In, Out, Result>): ToolDefinition {
  const subject = formSubject('tool', options);
  checkOptions(formOptions, options, subject);
  const declaration = declareTool(options, subject);
  return declared(declaration.bind(noApp), declaration);
}

function declareTool(metadata: ToolMetadata, subject: string): ToolDeclaration {
  const { name, title, annotations, icons, _meta } = metadata;
  const { outputSchema, toResult } = resultRule(metadata);
  const inputSchema = metadata.inputSchema && wholeSchema(metadata.inputSchema);
  const facts = { name, title, description: describe(metadata), inputSchema, outputSchema, annotations, icons, _meta };
  const bind: ToolDeclaration['bind'] = ({ logger, during }, Context = FunctionTool) => ({
    ...facts,
    handler: (input, request) =>
      during(request, async (providers) => {
        const context: ToolContext = construct(Context, { metadata, input, providers, logger, request });
        return toResult(await Execution.outcome(context, () => context.execute(input)));
      }),
  });
  try {
    jsonSchemasOf(bind(noApp));
  } catch (error) {
    throw new InvalidOptionsError(subject, explain(error));
  }
  return { kind: 'tool', metadata, bind };
}

function describe({ description, examples = [] }: ToolMetadata): string | undefined {
  const lines = examples.map(({ description, input, output }) => {
    const gives = output === undefined ? '' : ` gives ${JSON.stringify(output)}`;
    return `Example${description ? ` (${description})` : ''}: ${JSON.stringify(input)}${gives}`;
  });
  return [description, ...lines].filter(Boolean).join('\n') || undefined;
}
