import type { Candidate, Corpus } from './corpus.ts';

/** The score that shows more than chance. The more skills there are, the likelier that one shares a word by luck. */
function convincingScore({ size }: Corpus<unknown>): number {
  return Math.min(0.45 + 0.16 * Math.log(Math.max(size, 1)), 1.35);
}

/** Whether the best of `hits` has enough to do with the query to be worth offering. */
export function fits<S>(corpus: Corpus<S>, _query: string, hits: readonly Candidate<S>[]): boolean {
  return hits.length > 0 && hits[0].score >= 0.5 * convincingScore(corpus);
}

export function isConvincing<S>(corpus: Corpus<S>, candidate: Candidate<S> | undefined): boolean {
  return candidate !== undefined && candidate.score >= convincingScore(corpus);
}

/** Whether the first candidate is convincing, and far enough ahead of the second. */
export function clearlyLeads<S>(corpus: Corpus<S>, [first, second]: readonly Candidate<S>[]): boolean {
  return isConvincing(corpus, first) && first.score - 1.05 * (second?.score ?? 0) >= convincingScore(corpus) / 3;
}
