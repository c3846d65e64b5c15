import type { Skill } from '../../catalog/skill.ts';
import { type Corpus, isPlausible, route, type Thinker, verdictOn } from '../../routing/index.ts';
import { type ScoredSkill, contendersOf, isPasted } from './evidence.ts';
import type { TriggerCase } from './trigger-case.ts';

export interface CaseResult extends TriggerCase {
  passed: boolean;
  /** The skill that took the request. Absent when none did. */
  winner?: string;
  /** Another skill that took a request meant for this one, or came close. */
  rival?: string;
  /** The share of runs in which the case's skill won. */
  triggerRate: number;
  /** For a failure: the case's skill, and then the winner or the next best, if there is one. */
  contenders?: ScoredSkill[];
  /** The request appears in the skill's description or triggers, so its outcome proves nothing. */
  pasted?: true;
}

export interface JudgeOptions {
  /** Decides every request, as a host's model does. Without it, the best match wins if it fits at all. */
  llm?: Thinker;
  /** How often the model is asked each request. A skill triggers when it wins at least half of them. Default: 1. */
  runs?: number;
  signal?: AbortSignal;
}

/** The share of the winner's score at which a runner-up competes with it. */
const CLOSE = 0.8;

export async function judge(corpus: Corpus<Skill>, test: TriggerCase, options: JudgeOptions): Promise<CaseResult> {
  const { llm, runs = 1, signal } = options;
  const { query, skills, shouldTrigger } = test;
  const decide = () => route(corpus, query, { llm, signal, disableRuleRouting: Boolean(llm) });
  const { skill, candidates } = await decide();
  const likeliest = llm ? undefined : await likeliestSkill(corpus, query);
  const winners = [(skill ?? likeliest)?.id];
  while (llm && winners.length < runs) winners.push((await decide()).skill?.id);

  const isOwn = (id: string | undefined) => id !== undefined && skills.includes(id);
  const triggerRate = winners.filter(isOwn).length / winners.length;
  const triggered = triggerRate >= 0.5;
  const winner = commonest(winners.filter((id) => isOwn(id) === triggered));
  const ownScore = candidates.find((each) => each.skill.id === winner)?.score ?? Infinity;
  const close = candidates.find((each) => !isOwn(each.skill.id) && each.score >= CLOSE * ownScore)?.skill.id;
  const rival = triggered ? (llm ? winners.find((id) => id && !isOwn(id)) : close) : winner;
  const passed = triggered === shouldTrigger;
  return {
    ...test,
    passed,
    winner,
    rival: shouldTrigger ? rival : undefined,
    triggerRate,
    ...(!passed && { contenders: await contendersOf(corpus, test, winner, signal) }),
    ...(isPasted(corpus, test) && { pasted: true }),
  };
}

/** Words alone miss much that a host's model would see, so by words the best match wins if it is plausible at all. */
async function likeliestSkill(corpus: Corpus<Skill>, query: string): Promise<Skill | undefined> {
  const ranking = await corpus.rank(query, { limit: 1 });
  const [best] = ranking.candidates;
  if (best?.meaning !== undefined) return verdictOn(corpus, query, ranking).at(0)?.skill;
  return best && isPlausible(corpus, query, best) ? best.skill : undefined;
}

function commonest<T>(values: T[]): T {
  const times = (value: T) => values.filter((other) => other === value).length;
  return values.toSorted((a, b) => times(b) - times(a))[0];
}
