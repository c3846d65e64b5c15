// The evidence that an author needs to fix a failed case, and to judge a passed one.
import { hintsOf } from '../../catalog/search-document.ts';
import type { Skill } from '../../catalog/skill.ts';
import type { Corpus } from '../../routing/index.ts';
import type { TriggerCase } from './trigger-case.ts';

export interface ScoredSkill {
  id: string;
  /** The score from search, even if a model chose the winner. */
  score: number;
  /** The words of the request that count for the skill. */
  words: string[];
  /** Those of them that do not count for the other contender. */
  decidingWords: string[];
}

export async function contendersOf(
  corpus: Corpus<Skill>,
  { skills, query }: TriggerCase,
  winner: string | undefined,
  signal?: AbortSignal,
): Promise<ScoredSkill[]> {
  const { candidates } = await corpus.rank(query, { limit: corpus.size, signal });
  const scores = new Map(candidates.map(({ skill, score }) => [skill.id, score]));
  const ranked = [...(winner ? [winner] : []), ...scores.keys()];
  const ids = [ranked.find((id) => skills.includes(id)) ?? skills[0], ranked.find((id) => !skills.includes(id))];
  const both = ids.flatMap((id) => (id && corpus.find(id)) || []);
  const matched = both.map((skill) => corpus.matchedWords(query, skill));
  return both.map(({ id }, at) => ({
    id,
    score: scores.get(id) ?? 0,
    words: matched[at],
    decidingWords: matched[at].filter((word) => !matched[1 - at]?.includes(word)),
  }));
}

/** Three words, or six characters of a script that has no spaces. Fewer are a topic, and any description has those. */
const LONG_ENOUGH = /\S \S+ \S|[\p{Ideographic}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{6}/u;

const wordsOf = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ')
    .trim();

/** Whether the request appears in the skill's own text, ignoring letter case, punctuation and line breaks. */
export function isPasted(corpus: Corpus<Skill>, { skills, query }: TriggerCase): boolean {
  const request = wordsOf(query);
  if (!LONG_ENOUGH.test(request)) return false;
  return skills
    .flatMap((id) => corpus.find(id) ?? [])
    .some((skill) => [skill.description, ...hintsOf(skill)].some((text) => wordsOf(text).includes(request)));
}
