export { LLMClient, type LLMClientOptions, type StreamMode } from './llm/llm-client.ts';
export type { CallOptions, Chunk, ConverseOptions, LLM, Message, Reply, Usage } from './llm/llm.ts';
export type { Provider } from './llm/providers.ts';
export {
  defineFunctionTool,
  type FunctionTool,
  type SkillTool,
  Tool,
  type ToolContext,
  type ToolParameter,
} from './llm/tool.ts';
