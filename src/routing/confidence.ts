import { searchDocumentOf } from '../catalog/search-document.ts';
import { isVague, subjectsOf } from '../search/index.ts';
import type { Candidate, Corpus, Routable } from './corpus.ts';

/** A score that chance seldom reaches in a large catalog. */
const CONVINCING = 1.34;
/** A score that is worth showing to a model. */
const PLAUSIBLE = 0.8;
/** Shared words over the root of all a query's subject words: one of five will do, or two of twenty. */
const ON_TOPIC = 0.44;
/** Too little to be on topic with one vague word alone. */
const VAGUE_SHARE = 0.4;

/** Among few skills a shared word is seldom luck, so a lower score will do. From about 180 skills it is `CONVINCING`. */
const leastScore = ({ size }: { size: number }): number => CONVINCING * Math.min(0.3 + 0.135 * Math.log(size), 1);

const stemsOf = (text: string): Set<string> => new Set(subjectsOf(text).map(({ stem }) => stem));

/** Whether a text has subject words, and `whole` has them all. */
export function isSpelledOut(text: string, whole: string): boolean {
  const [stems, among] = [stemsOf(text), stemsOf(whole)];
  return stems.size > 0 && [...stems].every((stem) => among.has(stem));
}

/** Whether the query is about what the skill says of itself. The body is no guide: a long one has words for anything. */
function isOnTopic(query: string, skill: Routable): boolean {
  const { name, description, triggers } = searchDocumentOf(skill, '');
  const [named, described] = [stemsOf(name), stemsOf(`${description} ${triggers}`)];
  let all = 0;
  let shared = 0;
  for (const [stem, share] of new Map(subjectsOf(query).map((word) => [word.stem, word.share]))) {
    all += share;
    if (named.has(stem)) shared += share;
    else if (described.has(stem)) shared += isVague(stem) ? VAGUE_SHARE : share;
  }
  return shared > ON_TOPIC * Math.sqrt(all);
}

/** Whether the best of `hits` has enough to do with the query to be worth offering. */
export function fits<S extends Routable>(corpus: Corpus<S>, query: string, [best]: readonly Candidate<S>[]): boolean {
  if (!best) return false;
  if (best.score >= PLAUSIBLE || isOnTopic(query, best.skill)) return true;
  return isSpelledOut(query, corpus.matchedWords(query, best.skill).join(' '));
}

/** Whether a candidate would be chosen if it had no rival. */
export function isConvincing<S extends Routable>(corpus: Corpus<S>, query: string, candidate?: Candidate<S>): boolean {
  if (!candidate || candidate.score < leastScore(corpus)) return false;
  // A few skills cannot show which words are common, so the score alone has to be higher there.
  return candidate.score >= CONVINCING + 1 / corpus.size || isOnTopic(query, candidate.skill);
}

/** Whether the first candidate is convincing, and far enough ahead of the second. */
export function clearlyLeads<S extends Routable>(
  corpus: Corpus<S>,
  query: string,
  [first, second]: readonly Candidate<S>[],
): boolean {
  const lead = (first?.score ?? 0) - 1.05 * (second?.score ?? 0);
  return lead >= leastScore(corpus) / 3 && isConvincing(corpus, query, first);
}
