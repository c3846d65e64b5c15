import type { Candidate, Corpus, RankOptions, Routable } from './corpus.ts';
import { isOnTopic, isSpelledOut } from './topic.ts';

const MOST_SUGGESTIONS = 3;
/** A score that is worth showing to a model. */
const PLAUSIBLE = 0.8;
/** A further skill is suggested if it has this share of the first one's score. */
const CLOSE = 0.7;

/** The candidates that fit the request: the first few, or none. */
export function verdictOn<S extends Routable>(
  corpus: Corpus<S>,
  request: string,
  candidates: readonly Candidate<S>[],
): Candidate<S>[] {
  const [best] = candidates;
  if (!best || !fits(corpus, request, best)) return [];
  return candidates.slice(0, MOST_SUGGESTIONS).filter(({ score }) => score >= CLOSE * best.score);
}

function fits<S extends Routable>(corpus: Corpus<S>, request: string, { skill, score }: Candidate<S>): boolean {
  if (score >= PLAUSIBLE || isOnTopic(request, skill)) return true;
  return isSpelledOut(request, corpus.matchedWords(request, skill).join(' '));
}

/** The best `limit` skills for a request, and the verdict, which does not depend on `limit`. */
export async function rankWithVerdict<S extends Routable>(
  corpus: Corpus<S>,
  request: string,
  { limit, signal }: RankOptions,
): Promise<{ hits: Candidate<S>[]; suggestions: Candidate<S>[] }> {
  const ranked = await corpus.rank(request, { limit: Math.max(limit, MOST_SUGGESTIONS), signal });
  return { hits: ranked.slice(0, limit), suggestions: verdictOn(corpus, request, ranked) };
}
