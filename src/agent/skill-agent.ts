import { abortable } from '../abortable.ts';
import { Agent, type AgentOptions } from './agent.ts';
import type { Message } from './llm/llm.ts';
import type { SkillDispatcherOptions } from './skill-dispatcher.ts';
import type { SkillRegistry } from './skill-registry.ts';
import { type RunOptions, type RunResult, SkillRunner, type SkillRunnerOptions, streamText } from './skill-runner.ts';
import type { IAgentSkill } from './skill.ts';

export interface SkillAgentOptions
  extends AgentOptions, SkillDispatcherOptions, Pick<SkillRunnerOptions, 'skills' | 'tools' | 'workspace'> {
  /** Answers requests that no skill takes. Skills never see it. */
  systemPrompt?: string;
}

export type TurnOptions = Omit<RunOptions, 'history' | 'previous'>;

/**
 * A runner that keeps the conversation. Turns run one at a time, in the order in which they were asked for.
 *
 * @example
 * const agent = new SkillAgent({ name: 'mate', llm, skills });
 * await agent.run('Write a commit message for my staged changes');
 * await agent.run('Make it shorter');
 */
export class SkillAgent extends Agent {
  readonly skillRegistry: SkillRegistry;
  readonly #runner: SkillRunner;
  #queue: Promise<unknown> = Promise.resolve();
  /** The skill that gave a reply in the history. */
  readonly #authors = new WeakMap<Message, string | undefined>();
  #clearings = 0;

  constructor(options: SkillAgentOptions) {
    super(options);
    const { llm, skills, tools, workspace, systemPrompt } = options;
    const { routerPromptTemplate, triggerHintSeparator, disableRuleRouting } = options;
    const dispatcher = { routerPromptTemplate, triggerHintSeparator, disableRuleRouting };
    this.#runner = new SkillRunner({ llm, skills, tools, workspace, fallbackPrompt: systemPrompt, dispatcher });
    this.skillRegistry = this.#runner.skillRegistry;
  }

  async run(text: string, options?: TurnOptions): Promise<string> {
    return (await this.respond(text, options)).output;
  }

  /** Like `run`, with the whole result: which skill, why, and at what cost. */
  respond(text: string, options: TurnOptions = {}): Promise<RunResult> {
    return this.#takeTurn(text, options);
  }

  /** Yields the answer as it comes, and returns the whole result. Leaving early cancels the turn. */
  async *streamRun(text: string, options: TurnOptions = {}): AsyncGenerator<string, RunResult> {
    let undo: (() => void) | undefined;
    try {
      const result = yield* streamText((streaming) => this.#takeTurn(text, streaming, (how) => (undo = how)), options);
      undo = undefined;
      return result;
    } finally {
      // The model may have finished before the reader stopped, and the turn is then already in the history.
      undo?.();
    }
  }

  /** Runs one skill, which sees the conversation so far and adds nothing to it. */
  runSkill(name: string, query: string, metadata?: Record<string, unknown>): Promise<RunResult> {
    return this.#runner.runSkill(name, query, { metadata, history: this.getHistory() });
  }

  addSkill(skill: IAgentSkill): void {
    this.#runner.addSkill(skill);
  }

  removeSkill(name: string): boolean {
    return this.#runner.removeSkill(name);
  }

  listSkills(): string[] {
    return this.#runner.listSkills();
  }

  /** A turn that is running or queued still gets its answer, but is not added to the history. */
  override clearHistory(): void {
    this.#clearings++;
    super.clearHistory();
  }

  #takeTurn(text: string, options: TurnOptions, onRecorded?: (undo: () => void) => void): Promise<RunResult> {
    const clearings = this.#clearings;
    const turn = this.#queue.then(async () => {
      const last = this.history.findLast(({ role }) => role === 'assistant');
      const previous = last && this.#authors.get(last);
      const result = await this.#runner.run(text, { ...options, history: this.getHistory(), previous });
      options.signal?.throwIfAborted();
      if (clearings === this.#clearings) {
        const undo = this.#record(text, result);
        onRecorded?.(undo);
      }
      return result;
    });
    this.#queue = turn.then(
      () => {},
      () => {},
    );
    return abortable(turn, options.signal);
  }

  /** Adds a turn to the history. Returns a function that removes it again, unless the history has changed since. */
  #record(text: string, { output, skill }: RunResult): () => void {
    const before = this.history;
    this.addMessage({ role: 'user', content: text });
    this.addMessage({ role: 'assistant', content: output });
    const after = this.history;
    if (after.length > 0) this.#authors.set(after.at(-1)!, skill);
    return () => {
      if (this.history === after) this.history = before;
    };
  }
}
