import { answer } from './answer.ts';
import type { LLM } from './llm/llm.ts';
import type { SkillTool } from './llm/tool.ts';
import { describeSkill, type IAgentSkill, type SkillContext, type SkillDefinition, type SkillResult } from './skill.ts';

export interface Preparation {
  system: string;
  tools: readonly SkillTool[];
}

/**
 * A skill written in code: a prompt and tools, or a subclass with an `execute` of its own.
 *
 * @example
 * const tides = new AgentSkill({ name: 'tides', description: 'Gives tide times.', systemPrompt: 'Use local time.' });
 * const runner = new SkillRunner({ llm, skills: [tides] });
 */
export class AgentSkill implements IAgentSkill {
  readonly name: string;
  readonly description: string;
  readonly triggerHint: string | undefined;
  readonly systemPrompt: string | undefined;
  readonly tools: readonly SkillTool[];
  readonly visible: boolean;

  constructor({ name, description, triggerHint, systemPrompt, tools = [], visible = true }: SkillDefinition) {
    this.name = name;
    this.description = description;
    this.triggerHint = triggerHint;
    this.systemPrompt = systemPrompt;
    this.tools = tools;
    this.visible = visible;
  }

  async execute(context: SkillContext, llm: LLM): Promise<SkillResult> {
    const { system, tools } = await this.prepare(llm, context);
    // A subclass may rework this answer, so the draft must not be streamed to the caller.
    const onText = this.execute === AgentSkill.prototype.execute ? context.onText : undefined;
    return answer(llm, system, { ...context, onText, tools });
  }

  describe(): string {
    return describeSkill(this);
  }

  /** The system prompt and all the tools for one request, the context's among them. */
  protected async prepare(_llm: LLM, { tools = [] }: SkillContext): Promise<Preparation> {
    const system = this.systemPrompt || `You are an assistant with one job: ${this.description}`;
    return { system, tools: [...this.tools, ...tools] };
  }
}
