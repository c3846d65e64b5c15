import type { Skill } from '../../catalog/skill.ts';
import { sift } from '../../pace.ts';
import { rankWithVerdict } from '../../routing/index.ts';
import type { SearchMode } from '../../catalog/vectors/meaning.ts';
import type { SearchHit, SkillView } from '../../skills/api.ts';
import { HOOK_DEADLINE_MS, suggestForPrompt } from '../../skills/hook/answer.ts';
import { hookContext } from '../../skills/hook/context.ts';
import { listOf } from '../../skills/per-revision.ts';
import { rowOf, type SkillRow } from './skill-list.ts';

const MOST_RESULTS = 25;
const MOST_NAMESAKES = 10;

export interface SearchRow extends SkillRow, Pick<SearchHit, 'score' | 'foundBy'> {
  matchedWords: string[];
}

export interface SearchPage {
  results: SearchRow[];
  /** The ids of the results that fit: the first few, or none. */
  suggestions: string[];
  /** What the prompt hook would add to a prompt of these words. Empty when no skill fits, or they are a command. */
  hookText: string;
  /** Says so if meaning played no part in the ranking. */
  wordsOnly?: string;
  /** Other skills that have the query in their name. Search leaves out manual-only skills, and these do not. */
  namesakes: SkillRow[];
  /** The skill that Enter opens: the one of exactly this name, else the first that is listed. */
  best?: string;
}

const WHY_WORDS_ONLY: Record<NonNullable<SearchMode['why']>, string> = {
  off: 'search by meaning is off',
  building: 'the vectors for search by meaning are still being built',
  'not-built': 'search by meaning waits for "skillway embed"',
  failed: "the embedding model could not be loaded; the server's log has the reason",
};

export async function searchPage(view: SkillView, query: string): Promise<SearchPage> {
  const { why } = view.searchMode;
  const corpus = view.corpus();
  // Started together, the two share one embedding of the query.
  const [{ hits, suggestions }, hooked] = await Promise.all([
    rankWithVerdict(corpus, query, { limit: MOST_RESULTS }),
    suggestForPrompt({ prompt: query }, view, { timeLeft: HOOK_DEADLINE_MS, prepared: Promise.resolve() }),
  ]);
  const name = query.trim().replace(/^\//, '');
  const exact = view.get(name) ?? view.get(name.toLowerCase());
  const named = exact && /\s/.test(name) ? [exact] : await namedLike(view, name.toLowerCase());
  const namesakes = named.filter((skill) => !hits.some((hit) => hit.skill.id === skill.id));
  return {
    results: hits.map(({ skill, score, foundBy }) => ({
      ...rowOf(skill),
      score,
      foundBy,
      matchedWords: corpus.matchedWords(query, skill),
    })),
    suggestions: suggestions.map(({ skill }) => skill.id),
    hookText: hookContext(hooked.map(({ skill }) => skill)),
    wordsOnly: why && `Ranked by words alone: ${WHY_WORDS_ONLY[why]}.`,
    namesakes: namesakes.map(rowOf),
    best: (exact ?? suggestions[0]?.skill ?? namesakes[0] ?? hits[0]?.skill)?.id,
  };
}

/** The skills that have one word in their id or name, the shortest first. */
async function namedLike(view: SkillView, word: string): Promise<Skill[]> {
  if (!/^\S+$/.test(word)) return [];
  const found = await sift(listOf(view), ({ id, name }) => id.includes(word) || name.toLowerCase().includes(word));
  const byLength: Skill[][] = [];
  for (const skill of found)
    if ((byLength[skill.id.length] ??= []).length < MOST_NAMESAKES) byLength[skill.id.length].push(skill);
  return byLength.flat().slice(0, MOST_NAMESAKES);
}
