import { hintsOf } from '../catalog/search-document.ts';
import { analyze, isVague, type Word } from '../search/index.ts';
import { isOtherSense, usesIn } from './coincidence.ts';
import type { Corpus } from './corpus.ts';
import type { Candidate, Routable } from './candidate.ts';
import { stemsOf } from './topic.ts';

const COMMAS = /[,，、;；\n]/;
/** A hint only confirms a skill that is ahead: the second may have at most this share of its score. */
const CLOSEST_SECOND = 0.7;
/** How many of the best candidates are checked for a rival hint. */
const RIVALS = 5;

/** Stems between spaces, so that `includes` matches whole words only. */
const spelled = (words: readonly Word[]): string => ` ${words.map(({ stem }) => stem).join(' ')} `;
const subjects = (words: readonly Word[]): Word[] => words.filter(({ kind }) => kind === 'subject');

/** What follows a verb that has no object: a place, a time, company, or nothing. */
const NO_OBJECT =
  /^(?:with|without|in|at|on|near|around|along|across|through|by|during|here|there|somewhere|next|today|tonight|tomorrow|)$/;

/**
 * The phrases of a hint that may apply to a query. In "when asked to sort, count, or label photos", the bare verbs may
 * share the last verb's object. So a bare verb counts only if the query gives it no other object: "camp with children"
 * matches "camp", but "count my steps" does not match "count".
 */
function phrasesOf(hint: string, separator: RegExp | string, query: string): string[] {
  const phrases = hint
    .split(separator)
    .filter(Boolean)
    .map((phrase) => phrase.trim());
  const firstVerb = phrases.length > 1 && /\s(?:asks?|asked|wants?|needs?) to (\w+)$/i.exec(phrases[0])?.[1];
  if (!firstVerb) return phrases;
  const objectless = new Set(usesIn(query).flatMap(({ stem, after }) => (NO_OBJECT.test(after) ? stem : [])));
  const standsAlone = (verb: string): boolean =>
    [...stemsOf(verb)].some((stem) => !isVague(stem) && objectless.has(stem));
  return [firstVerb, ...phrases.slice(1)].filter((phrase) => phrase.includes(' ') || standsAlone(phrase));
}

/** A phrase without a subject, such as "check" or "hello", matches only a query that has no subject either. */
function says(query: readonly Word[], phrase: readonly Word[]): boolean {
  const subject = subjects(phrase);
  if (subject.length > 0) return spelled(subjects(query)).includes(spelled(subject));
  return phrase.length > 0 && subjects(query).length === 0 && spelled(query).includes(spelled(phrase));
}

/**
 * Whether the query contains a whole phrase from a trigger hint of the first candidate, and none from a rival's. Only a
 * phrase's subject counts, so "when the user asks about invoices" matches "send the invoice".
 */
export function hintSettles<S extends Routable>(
  corpus: Corpus<S>,
  query: string,
  candidates: readonly Candidate<S>[],
  separator: RegExp | string = COMMAS,
): boolean {
  const [first, ...rivals] = candidates.slice(0, RIVALS);
  if (!first || (rivals[0]?.score ?? 0) > CLOSEST_SECOND * first.score) return false;
  let words: Word[] | undefined;
  const phrasesSaid = ({ skill }: Candidate<S>): Word[][] =>
    hintsOf(skill)
      .flatMap((hint) => phrasesOf(hint, separator, query).map(analyze))
      .filter((phrase) => says((words ??= analyze(query)), phrase));
  const said = phrasesSaid(first).map(subjects);
  const isMeant = (phrase: Word[]): boolean =>
    phrase.length !== 1 || !isOtherSense(corpus, query, first.skill, phrase[0].stem);
  return said.some(isMeant) && rivals.every((rival) => phrasesSaid(rival).length === 0);
}

/** Whether a trigger hint settles the query for `skill`. */
export function isHinted<S extends Routable>(corpus: Corpus<S>, query: string, skill: S): boolean {
  if (hintsOf(skill).length === 0) return false;
  const candidates = corpus.search(query, { limit: RIVALS });
  return candidates[0]?.skill === skill && hintSettles(corpus, query, candidates);
}
