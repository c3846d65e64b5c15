import type { SkillTool } from './tool.ts';

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  totalTokens: number;
}

export type FinishReason = 'stop' | 'length' | 'content-filter' | 'tool-calls' | 'error' | 'other';

export interface CallOptions {
  signal?: AbortSignal;
}

export interface Chunk {
  type: 'thinking' | 'content';
  text: string;
}

export interface ConverseOptions extends CallOptions {
  tools?: readonly SkillTool[];
  /** Default: none is sent, so the model's own applies. */
  temperature?: number;
  /** Rounds of tool calls, for a model that has no `maxToolRounds` of its own. */
  defaultToolRounds?: number;
  onChunk?: (chunk: Chunk) => void;
  /** Called before each tool call runs. */
  onToolCall?: (call: { name: string; input: unknown }) => void;
}

export interface Reply {
  /** The model's final message. Text that it wrote before a tool call goes only to `onChunk`. */
  text: string;
  /** Every call, in order. */
  toolsUsed: string[];
}

/** A language model. `think` is enough for routing and for skills without tools. */
export interface LLM {
  think(messages: Message[], temperature?: number, options?: CallOptions): Promise<string>;
  streamThink?(
    messages: Message[],
    temperature?: number,
    mode?: 'content-only',
    options?: CallOptions,
  ): AsyncIterable<string>;
  /** Runs the tools that the model calls, until it answers. */
  converse?(messages: Message[], options?: ConverseOptions): Promise<Reply>;
}
