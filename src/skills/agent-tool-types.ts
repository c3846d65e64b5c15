import type { FlatSchema } from './flat-schema.ts';

export interface ToolOptions {
  /** What the tools and instructions may cost, in tokens. A catalog that fits is listed. Default: 1,500. */
  budget?: number;
}

/** A tool as the AI SDK takes it. */
export interface AgentTool<Input> {
  description: string;
  inputSchema: FlatSchema<Input>;
  execute: (input: Input, options?: { abortSignal?: AbortSignal }) => Promise<string>;
}

export type ModelOutput =
  | { type: 'text'; value: string }
  | { type: 'content'; value: { type: 'image-data'; data: string; mediaType: string }[] };

export type AgentTools = {
  search_skills: AgentTool<{ query: string; limit?: number }>;
  load_skill: AgentTool<{ name: string; arguments?: string; offset?: number }>;
  read_resource: AgentTool<{ uri: string; offset?: number }> & {
    /** Shows the model a picture as an image. */
    toModelOutput: (result: { output: string }) => ModelOutput;
  };
};
