export interface ToolContext {
  signal?: AbortSignal;
}

export interface FunctionTool<Input = any> {
  name: string;
  description: string;
  /** Zod's, or any Standard Schema with a JSON form. Without one, the tool takes one required string, `input`. */
  schema?: { readonly '~standard': { readonly types?: { readonly output: Input } } };
  /** A result that is not a string reaches the model as JSON. */
  func(input: Input, context: ToolContext): unknown;
}

export interface ToolParameter {
  name: string;
  /** A JSON Schema type. */
  type: string;
  description: string;
  required: boolean;
  default?: unknown;
}

/**
 * A tool written as a class.
 *
 * @example
 * class Clock extends Tool {
 *   getParameters() {
 *     return [];
 *   }
 *   run() {
 *     return new Date().toISOString();
 *   }
 * }
 * const runner = new SkillRunner({ llm, skills, tools: { '*': [new Clock('clock', 'Gives the time.')] } });
 */
export abstract class Tool {
  constructor(
    readonly name: string,
    readonly description: string,
  ) {}

  abstract getParameters(): ToolParameter[];
  abstract run(input: Record<string, unknown>, context: ToolContext): unknown;
}

export type SkillTool = FunctionTool | Tool;

/**
 * Defines a tool as a function. The type of `func`'s input is inferred from `schema`.
 *
 * @example
 * const toKnots = defineFunctionTool({
 *   name: 'to_knots',
 *   description: 'Converts km/h to knots.',
 *   schema: z.object({ kmh: z.number() }),
 *   func: ({ kmh }) => kmh / 1.852,
 * });
 */
export function defineFunctionTool<Input = { input: string }>(tool: FunctionTool<Input>): FunctionTool<Input> {
  return tool;
}
