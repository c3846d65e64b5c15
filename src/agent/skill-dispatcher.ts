import { type Decision, route, type RouteOptions } from '../routing/index.ts';
import type { LLM } from './llm/llm.ts';
import type { SkillRegistry } from './skill-registry.ts';
import type { IAgentSkill } from './skill.ts';

export type SkillDispatcherOptions = Pick<
  RouteOptions,
  'routerPromptTemplate' | 'triggerHintSeparator' | 'disableRuleRouting'
>;

export type DispatchOptions = Pick<RouteOptions, 'history' | 'previous' | 'signal'>;

/**
 * Chooses one of a registry's skills for a request, but does not run it. Without a model, it chooses only when sure.
 *
 * @example
 * const dispatcher = new SkillDispatcher(new SkillRegistry(skills), llm);
 * const skill = await dispatcher.dispatch('Why is this SQL query slow?');
 */
export class SkillDispatcher {
  readonly #registry: SkillRegistry;
  readonly #options: RouteOptions;

  constructor(registry: SkillRegistry, llm?: LLM, options: SkillDispatcherOptions = {}) {
    this.#registry = registry;
    this.#options = { ...options, llm };
  }

  async dispatch(query: string, options?: DispatchOptions): Promise<IAgentSkill | undefined> {
    return (await this.route(query, options)).skill;
  }

  /** Like `dispatch`, with the method and the candidates. */
  async route(query: string, options: DispatchOptions = {}): Promise<Decision<IAgentSkill>> {
    const registry = this.#registry;
    const decision = await route(registry.corpus(), query, { ...this.#options, ...options });
    return {
      ...decision,
      skill: decision.skill && registry.runnable(decision.skill),
      candidates: decision.candidates.map((each) => ({ ...each, skill: registry.runnable(each.skill) })),
    };
  }
}
