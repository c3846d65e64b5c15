import type { Routable, Weighed } from './candidate.ts';

const LONGEST_NAME = 200;
/** How far a skill that is named is put ahead of the best other one. */
const LEAD = 1.1;

/** "Code Review", "code_review" and "code-review" are one name. */
const spellingOf = (name: string): string =>
  name
    .trim()
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+/g, '-');

/** When a request is nothing but a skill's name or id, puts that skill and its namesakes first. */
export function exactNameFirst<S extends Routable>(
  request: string,
  candidates: Weighed<S>[],
  find: (name: string) => S | undefined,
): Weighed<S>[] {
  if (request.length > LONGEST_NAME) return candidates;
  const spelling = spellingOf(request);
  const found = find(request.trim()) ?? find(spelling);
  if (!found) return candidates;
  const isNamed = ({ skill }: Weighed<S>): boolean => skill === found || spellingOf(skill.name) === spelling;
  const named = candidates.filter(isNamed);
  const others = candidates.filter((candidate) => !isNamed(candidate));
  if (!named.some(({ skill }) => skill === found)) named.push({ skill: found, score: 0, foundBy: 'words', words: 0 });
  const least = LEAD * (others[0]?.score ?? 0);
  return [...named.map((candidate) => ({ ...candidate, score: Math.max(candidate.score, least) })), ...others];
}
