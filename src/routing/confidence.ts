import { searchDocumentOf } from '../catalog/search-document.ts';
import { subjectsOf } from '../search/index.ts';
import type { Candidate, Corpus, Routable } from './corpus.ts';

/** A score that chance seldom reaches, in a catalog of any size. */
const CONVINCING = 1.35;
/** A score that is worth showing to a model. */
const PLAUSIBLE = 0.8;
/** As `overlap` counts: one subject word of five, or two of twenty. */
const ON_TOPIC = 0.44;

/** Among few skills a shared word is seldom luck, so a lower score will do. From about 180 skills it is `CONVINCING`. */
const leastScore = ({ size }: { size: number }): number => CONVINCING * Math.min(0.3 + 0.135 * Math.log(size), 1);

/** How many of the query's subject words a text has, and how many there are. */
function overlap(query: string, text: string): { shared: number; all: number } {
  const stems = new Set(subjectsOf(text).map(({ stem }) => stem));
  const counts = { shared: 0, all: 0 };
  for (const [stem, share] of new Map(subjectsOf(query).map((word) => [word.stem, word.share]))) {
    counts.all += share;
    if (stems.has(stem)) counts.shared += share;
  }
  return counts;
}

/** Whether the query is about what the skill says of itself. The body is no guide: a long one has words for anything. */
function isOnTopic(query: string, skill: Routable): boolean {
  const { name, description, triggers } = searchDocumentOf(skill, '');
  const { shared, all } = overlap(query, `${name} ${description} ${triggers}`);
  return shared > ON_TOPIC * Math.sqrt(all);
}

/** Whether the best of `hits` has enough to do with the query to be worth offering. */
export function fits<S extends Routable>(corpus: Corpus<S>, query: string, [best]: readonly Candidate<S>[]): boolean {
  if (!best) return false;
  if (best.score >= PLAUSIBLE || isOnTopic(query, best.skill)) return true;
  const { shared, all } = overlap(query, corpus.matchedWords(query, best.skill).join(' '));
  return shared > 0 && shared === all;
}

/** Whether a candidate would be chosen if it had no rival. */
export function isConvincing<S extends Routable>(corpus: Corpus<S>, query: string, candidate?: Candidate<S>): boolean {
  if (!candidate || candidate.score < leastScore(corpus)) return false;
  return candidate.score >= CONVINCING || isOnTopic(query, candidate.skill);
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
