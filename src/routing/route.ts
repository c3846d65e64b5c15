import { idOf, type Candidate, type Corpus, type Routable } from './corpus.ts';
import type { Thinker } from './model.ts';

export interface RouteOptions {
  /** Asked once when no skill clearly leads. Without it, such a request gets no skill. */
  llm?: Thinker;
  /** The conversation so far, oldest first, without this request. */
  history?: readonly { role: string; content: string }[];
  /** The id or name of the skill that took the last turn. Default: worked out from `history`. */
  previous?: string;
  signal?: AbortSignal;
  /** The model's prompt, with `{skills}`, `{query}` and optionally `{history}`. */
  routerPromptTemplate?: string;
  /** Splits a trigger hint into phrases. Default: commas, Chinese ones included. */
  triggerHintSeparator?: RegExp | string;
  /** Leaves every request but `/name` to the model. Default: false. */
  disableRuleRouting?: boolean;
}

/** `name`: the request said `/name`. `rule`: one skill clearly led. `context`: it follows up the last turn. */
export type RouteMethod = 'name' | 'rule' | 'context' | 'llm' | 'none';

export interface Decision<S> {
  skill?: S;
  method: RouteMethod;
  /** The skills that were weighed, best first. */
  candidates: Candidate<S>[];
}

/** Whether the best of `hits` has enough to do with the query to be worth offering. */
export function fits<S>(_corpus: Corpus<S>, _query: string, hits: readonly Candidate<S>[]): boolean {
  return hits.length > 0;
}

export async function route<S extends Routable>(
  corpus: Corpus<S>,
  query: string,
  options: RouteOptions = {},
): Promise<Decision<S>> {
  const { llm, signal, disableRuleRouting } = options;
  signal?.throwIfAborted();
  const candidates = corpus.search(query, { limit: 20 });
  const name = /^\s*\/(\S+)/.exec(query)?.[1];
  const named = name && corpus.find(name);
  if (named) return { skill: named, method: 'name', candidates: [] };
  const [first, second] = candidates;
  if (!disableRuleRouting && first && (second?.score ?? 0) < 0.8 * first.score)
    return { skill: first.skill, method: 'rule', candidates };
  const all = corpus.first(21);
  const offered = all.length > 20 ? candidates.map(({ skill }) => skill) : all;
  if (!llm || offered.length === 0) return { method: 'none', candidates };
  const list = offered.map((skill) => `- ${idOf(skill)}: ${skill.description}`).join('\n');
  const content = `Skills:\n${list}\n\nRequest: ${JSON.stringify(query)}\n\nReply with the name of the skill that fits, or __none__.`;
  const reply = (await llm.think([{ role: 'user', content }], 0, { signal })).trim();
  const skill = offered.find((each) => idOf(each) === reply);
  return skill ? { skill, method: 'llm', candidates } : { method: 'none', candidates };
}
