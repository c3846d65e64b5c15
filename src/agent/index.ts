export type { RouteMethod } from '../routing/index.ts';
export { AgentSkill } from './agent-skill.ts';
export { Agent, type AgentOptions } from './agent.ts';
export { LLMClient, type LLMClientOptions, type StreamMode } from './llm/llm-client.ts';
export type { CallOptions, Chunk, ConverseOptions, FinishReason, LLM, Message, Reply, Usage } from './llm/llm.ts';
export type { Provider } from '../providers/providers.ts';
export {
  defineFunctionTool,
  type FunctionTool,
  type SkillTool,
  Tool,
  type ToolContext,
  type ToolParameter,
} from './llm/tool.ts';
export { MarkdownSkill } from './markdown-skill.ts';
export { SkillAgent, type SkillAgentOptions, type TurnOptions } from './skill-agent.ts';
export { type DispatchOptions, SkillDispatcher, type SkillDispatcherOptions } from './skill-dispatcher.ts';
export { type DirectoryOptions, type LoadOptions, SkillLoader } from './skill-loader.ts';
export { type SkillInput, SkillRegistry } from './skill-registry.ts';
export { type Routing, type RunOptions, type RunResult, SkillRunner, type SkillRunnerOptions } from './skill-runner.ts';
export type { IAgentSkill, SkillContext, SkillDefinition, SkillResult } from './skill.ts';
export type { ChangedFile } from './workspace/changes.ts';
export type { CommandResult } from './workspace/sandbox.ts';
export type { CommandTools, WorkspaceTools } from './workspace/tools.ts';
export { openWorkspace, type Workspace, type WorkspaceOptions } from './workspace/workspace.ts';
