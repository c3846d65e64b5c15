import { abortable } from '../abortable.ts';
import { SkillwayError } from '../errors.ts';
import type { Decision, RouteMethod } from '../routing/index.ts';
import { answer } from './answer.ts';
import type { FinishReason, LLM, Usage } from './llm/llm.ts';
import { ModelCalls } from './llm/model-calls.ts';
import { streamOf } from './llm/stream-of.ts';
import type { SkillTool } from './llm/tool.ts';
import { SkillDispatcher, type SkillDispatcherOptions } from './skill-dispatcher.ts';
import { type SkillInput, SkillRegistry } from './skill-registry.ts';
import type { IAgentSkill, SkillContext, SkillResult } from './skill.ts';
import { workspaceTools } from './workspace-tools.ts';
import type { Workspace } from './workspace/workspace.ts';

const EVERY_SKILL = '*';

export interface SkillRunnerOptions {
  llm: LLM;
  skills?: SkillInput;
  /** More tools for a skill, by its name. Those under `*` go to every skill. */
  tools?: Record<string, readonly SkillTool[]>;
  /** Lets the model run commands there, and find and load other skills. You must close it yourself. */
  workspace?: Workspace;
  /** The system prompt for requests that no skill takes. Default: that of a general assistant. */
  fallbackPrompt?: string;
  dispatcher?: SkillDispatcherOptions;
}

export interface RunOptions extends Omit<SkillContext, 'query' | 'arguments' | 'tools' | 'workspace'> {
  /** Skips routing. */
  skillName?: string;
  /** The skill that took the last turn. Default: worked out from `history`. */
  previous?: string;
  /** Called with the chosen skill before the answer starts. */
  onRoute?: (routing: Routing) => void;
}

export interface Routing {
  /** Absent when the fallback prompt answered. */
  skill?: string;
  method: RouteMethod;
  /** The chosen skill's score, if it was among the candidates. */
  score?: number;
  candidates: { skill: string; score: number }[];
}

export interface RunResult extends SkillResult, Routing {
  /** Summed over every request of an `LLMClient`, routing included. Absent when no model reported any. */
  usage?: Usage;
  /** Why the last reply ended: `length` or `content-filter` means that the answer is not whole. */
  finishReason?: FinishReason;
}

/**
 * Routes a request and answers it. It keeps no conversation, so one runner can serve many at once.
 *
 * @example
 * const runner = new SkillRunner({ llm, skills });
 * const { output, skill } = await runner.run('Why is this SQL query slow?');
 */
export class SkillRunner {
  readonly skillRegistry: SkillRegistry;
  readonly #llm: LLM;
  readonly #tools: Map<string, readonly SkillTool[]>;
  readonly #workspace: Workspace | undefined;
  readonly #fallbackPrompt: string;
  readonly #dispatcher: SkillDispatcher;
  #hasRun = false;

  constructor({ llm, skills = [], tools = {}, workspace, fallbackPrompt, dispatcher }: SkillRunnerOptions) {
    this.skillRegistry = new SkillRegistry(skills);
    this.#llm = llm;
    this.#workspace = workspace;
    // A catalog skill answers to its id and to its name as written.
    this.#tools = new Map(Object.entries(tools).map(([key, list]) => [this.skillRegistry.get(key)?.name ?? key, list]));
    this.#fallbackPrompt = fallbackPrompt ?? 'You are a capable assistant. Answer the request as well as you can.';
    this.#dispatcher = new SkillDispatcher(this.skillRegistry, llm, dispatcher);
  }

  async run(query: string, options: RunOptions = {}): Promise<RunResult> {
    assertText(query, options.history);
    if (!this.#hasRun) this.#warnOfIdleTools();
    this.#hasRun = true;
    const turn = new ModelCalls(options.signal);
    const { signal } = turn;
    signal?.throwIfAborted();
    const result = await abortable(
      turn.run(() => this.#routeAndAnswer(query, { ...options, signal })),
      signal,
    );
    const { usage, finishReason } = turn;
    return { ...result, ...(usage && { usage }), ...(finishReason && { finishReason }) };
  }

  runSkill(name: string, query: string, options: Omit<RunOptions, 'skillName'> = {}): Promise<RunResult> {
    return this.run(query, { ...options, skillName: name });
  }

  /** Yields the answer as it comes, and returns the whole result. Leaving early cancels the request. */
  streamRun(query: string, options: RunOptions = {}): AsyncGenerator<string, RunResult> {
    return streamText((streaming) => this.run(query, streaming), options);
  }

  addSkill(skill: IAgentSkill): void {
    this.skillRegistry.register(skill);
  }

  removeSkill(name: string): boolean {
    return this.skillRegistry.unregister(name);
  }

  listSkills(): string[] {
    return this.skillRegistry.list();
  }

  /** This is not done in the constructor, since `addSkill` may still add the skills. */
  #warnOfIdleTools(): void {
    for (const name of this.#tools.keys()) {
      if (name !== EVERY_SKILL && !this.skillRegistry.has(name))
        console.warn(`skillway: Tools are bound to "${name}", but no skill has that name.`);
    }
  }

  async #routeAndAnswer(query: string, options: RunOptions): Promise<SkillResult & Routing> {
    const { skillName, previous, onRoute, ...rest } = options;
    const { history, signal, onText } = rest;
    const decision: Decision<IAgentSkill> =
      skillName === undefined
        ? await this.#dispatcher.route(query, { history, previous, signal })
        : { skill: this.skillRegistry.require(skillName), method: 'name', candidates: [] };
    signal?.throwIfAborted();
    const routing = routingOf(decision);
    onRoute?.(routing);

    let streamed = false;
    const context: SkillContext = { ...rest, query };
    if (this.#workspace) {
      context.workspace = this.#workspace;
      context.tools = workspaceTools(this.#workspace, this.skillRegistry.loadable(decision.skill));
    }
    if (onText) {
      context.onText = (text) => {
        streamed = true;
        onText(text);
      };
    }
    if (skillName === undefined && decision.method === 'name') {
      context.arguments = query.replace(/^\s*\/\S+\s*/, '');
      context.query = context.arguments || query;
    }

    const { skill } = decision;
    const result = await (skill ? this.#execute(skill, context) : answer(this.#llm, this.#fallbackPrompt, context));
    signal?.throwIfAborted();
    if (!streamed && result.output) onText?.(result.output);
    return { ...result, ...routing };
  }

  async #execute(skill: IAgentSkill, context: SkillContext): Promise<SkillResult> {
    const history = context.history?.filter(({ role }) => role !== 'system');
    const tools = [this.#tools.get(skill.name), this.#tools.get(EVERY_SKILL), context.tools].flatMap(
      (list) => list ?? [],
    );
    const result = await skill.execute({ ...context, history, ...(tools.length > 0 && { tools }) }, this.#llm);
    if (typeof result?.output === 'string') return result;
    throw new SkillwayError('invalid-skill-result', `The skill "${skill.name}" gave no output.`, {
      hint: 'Its execute method must return { output: string }.',
    });
  }
}

function assertText(query: string, history: RunOptions['history'] = []): void {
  const at = history.findIndex((message) => typeof message?.content !== 'string');
  if (typeof query === 'string' && at < 0) return;
  throw new SkillwayError('invalid-message', `${at < 0 ? 'The request' : `history[${at}].content`} must be a string.`);
}

function routingOf({ skill, method, candidates }: Decision<IAgentSkill>): Routing {
  const named = candidates.map((each) => ({ skill: each.skill.name, score: each.score }));
  const chosen = named.find((each) => each.skill === skill?.name);
  return { ...(skill && { skill: skill.name }), method, ...chosen, candidates: named };
}

/** Turns a run that reports its text to `onText` into a stream of that text. */
export function streamText(
  run: (options: RunOptions) => Promise<RunResult>,
  options: RunOptions,
): AsyncGenerator<string, RunResult> {
  return streamOf((emit, signal) => {
    function onText(text: string): void {
      options.onText?.(text);
      emit(text);
    }
    return run({ ...options, onText, signal });
  }, options.signal ?? ModelCalls.current?.signal);
}
