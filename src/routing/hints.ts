import { hintsOf } from '../catalog/search-document.ts';
import { analyze, type Word } from '../search/index.ts';
import type { Candidate, Routable } from './corpus.ts';

const COMMAS = /[,，、;；\n]/;
/** A hint only confirms a skill that is ahead: the second may have at most this share of its score. */
const CLOSEST_SECOND = 0.7;
/** Hints this far down the ranking can still dispute the first. */
const RIVALS = 5;

/** Stems between spaces, so that `includes` matches whole words only. */
const spelled = (words: readonly Word[]): string => ` ${words.map(({ stem }) => stem).join(' ')} `;
const subjects = (words: readonly Word[]): Word[] => words.filter(({ kind }) => kind === 'subject');

/** In "when asked to sort, count, or label photos" the bare verbs are no phrases: their object comes last. */
function phrasesOf(hint: string, separator: RegExp | string): string[] {
  const phrases = hint
    .split(separator)
    .filter(Boolean)
    .map((phrase) => phrase.trim());
  if (phrases.length < 2 || !/\s(?:asks?|asked|wants?|needs?) to \w+$/i.test(phrases[0])) return phrases;
  return phrases.slice(1).filter((phrase) => phrase.includes(' '));
}

/** A phrase without a subject, such as "check" or "hello", is said only by a query that has none either. */
function says(query: readonly Word[], phrase: readonly Word[]): boolean {
  const subject = subjects(phrase);
  if (subject.length > 0) return spelled(subjects(query)).includes(spelled(subject));
  return phrase.length > 0 && subjects(query).length === 0 && spelled(query).includes(spelled(phrase));
}

/**
 * Whether the query says a whole phrase from a trigger hint of the first candidate, and none from a rival's. Only a
 * phrase's subject counts, so "when the user asks about invoices" is said by "send the invoice".
 */
export function hintSettles(
  query: string,
  candidates: readonly Candidate<Routable>[],
  separator: RegExp | string = COMMAS,
): boolean {
  const [first, ...rivals] = candidates.slice(0, RIVALS);
  if (!first || (rivals[0]?.score ?? 0) > CLOSEST_SECOND * first.score) return false;
  let words: Word[] | undefined;
  const isHinted = ({ skill }: Candidate<Routable>): boolean =>
    hintsOf(skill)
      .flatMap((hint) => phrasesOf(hint, separator))
      .some((phrase) => says((words ??= analyze(query)), analyze(phrase)));
  return isHinted(first) && !rivals.some(isHinted);
}
