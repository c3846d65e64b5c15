import { assertQueryFits } from '../search/index.ts';
import { clearlyLeads, isConvincing, isNearest, leadsInMeaning } from './confidence.ts';
import { type Corpus, type Ranking, withoutParts } from './corpus.ts';
import type { Candidate, Routable } from './candidate.ts';
import { isFollowUp } from './follow-up.ts';
import { hintSettles } from './hints.ts';
import type { Thinker, Turn } from './model.ts';
import { routingPrompt } from './prompt.ts';
import { skillNamedIn } from './reply.ts';
import { isSpelledOut, refusalOf } from './topic.ts';
import { verdictOn } from './verdict.ts';

export interface RouteOptions {
  /** Asked once when no skill clearly leads. Without it, such a request gets no skill. */
  llm?: Thinker;
  /** The conversation so far, oldest first, without this request. */
  history?: readonly Turn[];
  /** The id or name of the skill that took the last turn. Default: worked out from `history`. */
  previous?: string;
  signal?: AbortSignal;
  /** The model's prompt, with `{skills}`, `{query}` and optionally `{history}`. */
  routerPromptTemplate?: string;
  /** Splits a trigger hint into phrases. Default: commas and semicolons, Chinese ones too, and line breaks. */
  triggerHintSeparator?: RegExp | string;
  /** Leaves every request but `/name` to the model. Default: false. */
  disableRuleRouting?: boolean;
}

/** `name`: the request said `/name`. `rule`: one skill clearly led. `context`: it follows up the last turn. */
export type RouteMethod = 'name' | 'rule' | 'context' | 'llm' | 'none';

export interface Decision<S> {
  skill?: S;
  method: RouteMethod;
  /** The skills that were weighed, best first. One that search did not find scores 0. */
  candidates: Candidate<S>[];
}

/** In a catalog of up to this many skills, the model is shown every skill. */
const SMALL_CATALOG = 50;
const SHORTLIST = 20;
/** Places on the shortlist for skills that fit the conversation's subject. */
const SUBJECT_PLACES = 5;
/** How many earlier requests are searched for that subject, and how much of each. */
const LOOKBACK = { requests: 8, characters: 4096 };
const LEAD_IN = /^[^:\n]{1,80}(?=:\s)/;

/** Whether the words before pasted material, as in "Proofread this: …", clearly ask for the skill that leads anyway. */
function leadInSettles<S extends Routable>(corpus: Corpus<S>, query: string, [first]: Candidate<S>[]): boolean {
  const leadIn = LEAD_IN.exec(query)?.[0];
  if (!leadIn || !first) return false;
  const candidates = corpus.search(leadIn, { limit: 3 });
  return candidates[0]?.skill === first.skill && clearlyLeads(corpus, leadIn, candidates);
}

function byName<S extends Routable>(corpus: Corpus<S>, query: string): Decision<S> | undefined {
  const name = /^\s*\/(\S+)/.exec(query)?.[1];
  const skill = name && (corpus.find(name) ?? corpus.find(name.toLowerCase().replace(/[,.:!?]$/, '')));
  return skill ? { skill, method: 'name', candidates: [] } : undefined;
}

/**
 * Whether the first skill of a ranking can be chosen without a model. With meaning, a lead by words counts only for the
 * skill that leads both rankings.
 */
function isSettled<S extends Routable>(
  corpus: Corpus<S>,
  query: string,
  ranking: Ranking<S>,
  options: RouteOptions,
): boolean {
  const [first] = ranking.candidates;
  if (!first || options.disableRuleRouting || refusalOf(query, first.skill) >= 0) return false;
  if (leadsInMeaning(corpus, query, ranking)) return true;
  const byWords = ranking.coverage === undefined ? ranking.candidates : corpus.search(query, { limit: SHORTLIST });
  if (byWords[0]?.skill !== first.skill) return false;
  if (hintSettles(corpus, query, byWords, options.triggerHintSeparator)) return true;
  if (first.meaning !== undefined && !(isNearest(ranking) && verdictOn(corpus, query, ranking).length > 0))
    return false;
  return clearlyLeads(corpus, query, byWords) || leadInSettles(corpus, query, byWords);
}

/** Decides from the request alone, without the conversation or a model. */
function byRule<S extends Routable>(
  corpus: Corpus<S>,
  query: string,
  ranking: Ranking<S>,
  options: RouteOptions,
): Decision<S> {
  const candidates = ranking.candidates.map(withoutParts);
  if (isSettled(corpus, query, ranking, options)) return { skill: candidates[0].skill, method: 'rule', candidates };
  return { method: 'none', candidates };
}

/** The skill that handled the conversation so far, if known, and the candidates of the request that set its subject. */
function subjectOf<S extends Routable>(corpus: Corpus<S>, options: RouteOptions): Omit<Decision<S>, 'method'> {
  const { history = [], previous } = options;
  if (previous !== undefined) return { skill: corpus.find(previous), candidates: [] };
  const requests = history.filter(({ role }) => role === 'user').slice(-LOOKBACK.requests);
  for (const { content } of requests.reverse()) {
    // Earlier requests are ranked by words alone, so that a turn costs one embedding however long the conversation is.
    const request = content.slice(0, LOOKBACK.characters);
    const decision =
      byName(corpus, request) ??
      byRule(corpus, request, { candidates: corpus.search(request, { limit: SHORTLIST }) }, options);
    if (decision.skill || !isFollowUp(content)) return decision;
  }
  return { candidates: [] };
}

/** `ranked`, then those of `skills` that it lacks. */
function including<S>(ranked: readonly Candidate<S>[], skills: readonly S[]): Candidate<S>[] {
  const others = new Set(skills);
  for (const { skill } of ranked) others.delete(skill);
  return [...ranked, ...Array.from(others, (skill) => ({ skill, score: 0 }))];
}

/** Chooses a skill without a model where that is safe, and otherwise with one call to `llm`. */
export async function route<S extends Routable>(
  corpus: Corpus<S>,
  query: string,
  options: RouteOptions = {},
): Promise<Decision<S>> {
  const { llm, history = [], signal } = options;
  signal?.throwIfAborted();
  assertQueryFits(query);
  const decision =
    byName(corpus, query) ?? byRule(corpus, query, await corpus.rank(query, { limit: SHORTLIST, signal }), options);
  if (decision.skill) return decision;

  const ranked = decision.candidates;
  const subject = subjectOf(corpus, options);
  const previous = subject.skill && corpus.offers(subject.skill) ? subject.skill : undefined;
  if (previous && !options.disableRuleRouting && isFollowUp(query)) {
    const rivals = corpus.search(query, { limit: SHORTLIST }).filter(({ skill }) => skill !== previous);
    const disputed =
      isConvincing(corpus, query, rivals[0]) || rivals.some(({ skill }) => isSpelledOut(skill.name, query));
    if (!disputed) return { skill: previous, method: 'context', candidates: including(ranked, [previous]) };
  }
  if (!llm) return decision;

  const all = corpus.first(SMALL_CATALOG + 1);
  const shortlisted = all.length > SMALL_CATALOG;
  const recalled = [...(previous ? [previous] : []), ...subject.candidates.map(({ skill }) => skill)];
  const candidates = including(ranked, shortlisted ? recalled.slice(0, SUBJECT_PLACES) : all);
  if (candidates.length === 0) return decision;
  const skills = candidates.map(({ skill }) => skill);
  const content = routingPrompt({ query, skills, shortlisted, history, previous }, options.routerPromptTemplate);
  const reply = await llm.think([{ role: 'user', content }], undefined, { signal });
  signal?.throwIfAborted();
  const skill = skillNamedIn(reply ?? '', skills);
  return skill ? { skill, method: 'llm', candidates } : { method: 'none', candidates };
}
