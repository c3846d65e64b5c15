import type { ConverseOptions, LLM, Message } from './llm/llm.ts';
import type { SkillTool } from './llm/tool.ts';
import type { Workspace } from './workspace/workspace.ts';

export interface SkillContext {
  query: string;
  /** What followed `/name`, where the skill was called that way. */
  arguments?: string;
  metadata?: Record<string, unknown>;
  history?: Message[];
  /** The tools that the runner binds to this skill, besides its own. */
  tools?: readonly SkillTool[];
  /** The runner's workspace, whose tools are among `tools`. */
  workspace?: Workspace;
  temperature?: number;
  signal?: AbortSignal;
  /** Set when the caller streams. A skill that never calls it has its output sent in one piece. */
  onText?: (text: string) => void;
  onToolCall?: ConverseOptions['onToolCall'];
}

export interface SkillResult {
  output: string;
  /** Every call, in order. Absent when there was none. */
  toolsUsed?: string[];
  data?: Record<string, unknown>;
}

export interface SkillDefinition {
  name: string;
  description: string;
  /** When to use the skill: a sentence, or a comma list of phrases. */
  triggerHint?: string;
  systemPrompt?: string;
  tools?: readonly SkillTool[];
  /** False keeps the skill out of routing, so that only `runSkill` reaches it. Default: true. */
  visible?: boolean;
}

/** Any object of this shape is a skill. */
export interface IAgentSkill extends SkillDefinition {
  /** Routing never chooses the skill, but a person can still pick it with `/name`. */
  manualOnly?: boolean;
  execute(context: SkillContext, llm: LLM): Promise<SkillResult>;
}

export function describeSkill({ name, description, triggerHint }: SkillDefinition): string {
  return `- **${name}**: ${description}${triggerHint ? `\n  Trigger: ${triggerHint}` : ''}`;
}
