import type { Nearness } from './meaning-index.ts';
import { byRank, type IndexHit, type IndexSearchOptions, type SearchIndex } from './search-index.ts';

/** Its `score` is a weighted mean of the two parts. */
export interface FusedHit extends IndexHit {
  words: number;
  /** Absent for a document that has no vectors. */
  meaning?: number;
}

/** How many of the best documents by words, and of the nearest by meaning, are scored both ways. */
const DEPTH = 32;
/**
 * The weight of the word score, where the meaning score weighs 1. `sureness` is the best word score times the share of
 * the query's words that its document has.
 */
const wordWeight = (sureness: number): number => 0.3 + 1.2 * sureness ** 2;
/** A document that shares no word with the query needs at least this meaning score to match. */
const UNRELATED = 0.35;
/** A document without vectors gets its word score as its meaning score, up to this value. */
const MOST_ASSUMED = 1.5;

/**
 * Ranks by words and meaning together. Words get more weight when their best document scores high and has much of the
 * query. That happens with a long request in exact terms, which a small model blurs.
 */
export function searchFused(
  index: SearchIndex,
  nearness: Nearness,
  query: string,
  { limit, accept }: IndexSearchOptions,
): { hits: FusedHit[]; coverage: number } {
  const depth = Math.max(limit, DEPTH);
  const near = nearness.nearest(depth, accept);
  const { hits, coverage } = index.searchWith(near, query, { limit: depth, accept });
  const weight = wordWeight((hits[0]?.score ?? 0) * coverage);
  const wordScores = new Map(near.map((id) => [id, 0]));
  for (const { id, score } of hits) wordScores.set(id, score);
  const fused = Array.from(wordScores, ([id, words]) => {
    const meaning = nearness.scoreOf(id);
    const assumed = Math.max(meaning ?? Math.min(words, MOST_ASSUMED), 0);
    return { id, score: (assumed + weight * words) / (1 + weight), words, meaning };
  })
    .filter(({ words, meaning = 0 }) => words > 0 || meaning >= UNRELATED)
    .sort(byRank)
    .slice(0, limit);
  return { hits: fused, coverage };
}
