import { isCoincidence, isMisread } from './coincidence.ts';
import type { Corpus, Ranking } from './corpus.ts';
import type { Candidate, Routable } from './candidate.ts';
import { isOnTopic } from './topic.ts';

/** A score that chance seldom reaches in a large catalog. */
const CONVINCING = 1.3;
/** The runner-up's score may be at most this share of the best score. */
const CLOSEST_SECOND = 0.9;
/**
 * In a ranking by meaning, a skill is chosen without a model from this much evidence. From `meaningAlone` on, it may
 * share only one word with the request, or none.
 */
const SETTLING = { evidence: 1.45, meaningAlone: 1.2 };
/** `CLOSEST_SECOND` for a ranking by meaning. It is stricter if another skill is nearer in meaning than the best. */
const CLOSEST_FUSED = { nearest: 0.8, other: 0.65 };

/**
 * Up to these values, a request's resemblance to small talk is ignored: for any skill, and for one that is `FAR_AHEAD`.
 */
const HARMLESS_SMALL_TALK = { always: 0.1, farAhead: 0.6 };
/** A skill is far ahead if the second has less than this share of its score. */
const FAR_AHEAD = 0.4;

/**
 * In a small catalog a shared word is seldom chance, so a lower score is enough. From about 180 skills it is
 * `CONVINCING`.
 */
const leastScore = ({ size }: { size: number }): number => CONVINCING * Math.min(0.3 + 0.135 * Math.log(size), 1);

/** Whether a candidate would be chosen if it had no rival. */
export function isConvincing<S extends Routable>(corpus: Corpus<S>, query: string, candidate?: Candidate<S>): boolean {
  if (!candidate || candidate.score < leastScore(corpus)) return false;
  // A few skills cannot show which words are common, so the score alone has to be higher there.
  return candidate.score >= CONVINCING + 1 / corpus.size || isOnTopic(query, candidate.skill);
}

/** Whether the first candidate is convincing, is far enough ahead, and matches on more than one stray word. */
export function clearlyLeads<S extends Routable>(
  corpus: Corpus<S>,
  query: string,
  [first, second, third]: readonly Candidate<S>[],
): boolean {
  if (!first || (second?.score ?? 0) > CLOSEST_SECOND * first.score) return false;
  // The third candidate's score shows how high a skill can score by chance.
  const lead = first.score - 0.8 * (second?.score ?? 0) - 0.3 * (third?.score ?? 0);
  if (lead < leastScore(corpus) / 3) return false;
  return isConvincing(corpus, query, first) && !isCoincidence(corpus, query, first.skill);
}

/**
 * The evidence for the first skill of a ranking by meaning. It is lower for small talk and chores, which resemble many
 * skills a little.
 */
export function evidenceFor({ candidates: [best, second], smallTalk = 0, coverage = 0 }: Ranking<unknown>): number {
  const { meaning = 0, words, score } = best;
  const harmless = HARMLESS_SMALL_TALK[(second?.score ?? 0) < FAR_AHEAD * score ? 'farAhead' : 'always'];
  return meaning + 0.6 * words * Math.sqrt(coverage) - 0.8 * Math.max(0, smallTalk - harmless);
}

/** Whether no candidate is much nearer in meaning than the first. */
export function isNearest({ candidates }: Ranking<unknown>): boolean {
  const own = candidates[0]?.meaning ?? Infinity;
  return candidates.every(({ meaning = 0 }) => meaning <= own + 0.1);
}

/** Whether the first skill of a ranking by meaning is convincing and far enough ahead. */
export function leadsInMeaning<S extends Routable>(corpus: Corpus<S>, query: string, ranking: Ranking<S>): boolean {
  const [first, second] = ranking.candidates;
  if (first?.meaning === undefined || evidenceFor(ranking) < SETTLING.evidence) return false;
  if ((second?.score ?? 0) > CLOSEST_FUSED[isNearest(ranking) ? 'nearest' : 'other'] * first.score) return false;
  return !(first.meaning >= SETTLING.meaningAlone ? isMisread : isCoincidence)(corpus, query, first.skill);
}
