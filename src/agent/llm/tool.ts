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

/** A tool written as a class. */
export abstract class Tool {
  constructor(
    readonly name: string,
    readonly description: string,
  ) {}

  abstract getParameters(): ToolParameter[];
  abstract run(input: Record<string, unknown>, context: ToolContext): unknown;
}

export type SkillTool = FunctionTool | Tool;

/** Gives `func` its input's type from `schema`. */
export function defineFunctionTool<Input = { input: string }>(tool: FunctionTool<Input>): FunctionTool<Input> {
  return tool;
}
