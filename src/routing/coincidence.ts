import { analyze, isVague, subjectsOf } from '../search/index.ts';
import type { Corpus, Routable } from './corpus.ts';
import { stemsOf, topicOf } from './topic.ts';

/** Dates, numbers, names and places: what a skill is given to work on, whatever the skill. */
const DETAIL = new RegExp(
  [
    String.raw`\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|tonight|morning|afternoon|evening)\b`,
    String.raw`\b(?:next|last|noon|week|weekend|month|year)\b|сегодня|завтра`,
    String.raw`\d\w*|\b[A-Z]{2,}`,
    String.raw`(?<=[\p{L},] )\p{Lu}\p{L}+`,
    String.raw`(?<=\b(?:in|at|near) )(?!(?:an?|the|my|our|this)\b)\w+`,
  ].join('|'),
  'gu',
);
/** The verb of an order such as "book a room". Many verbs ask for the same thing. */
const ORDER = /^(?:(?:please|can you|could you) )*(\w+) (?:up )?(?:an?|the|my|our|this|me)\b/i;

/**
 * Whether a skill's name, description and triggers have just one word of a request that is about something else, as a
 * skill for share prices has of "the price of bread".
 */
export function isCoincidence<S extends Routable>(corpus: Corpus<S>, query: string, skill: S): boolean {
  const { named, described } = topicOf(skill);
  const words = subjectsOf(query);
  const shared = words.filter(({ stem }) => named.has(stem) || described.has(stem));
  // Syllables show neither where a word ends nor which is a name.
  if (shared.some(({ share }) => share < 1)) return false;
  const telling = new Set(shared.map(({ stem }) => stem).filter((stem) => !isVague(stem)));
  if (telling.size > 1) return false;
  const [word] = telling;

  const verb = stemsOf(ORDER.exec(query.trim())?.[1] ?? '');
  const known = stemsOf(corpus.matchedWords(query, skill).join(' '));
  const strays = [...stemsOf(query.replace(DETAIL, ' '))].filter((stem) => !known.has(stem) && !verb.has(stem));

  // The skill's very name will do, unless the word before makes it another thing: "chicken stock".
  if (named.has(word) && [...named].every((stem) => stem === word || isVague(stem)))
    return strays.some((stem) => isJustBefore(stem, word, query));

  const support = [...known].filter((stem) => stem !== word && (!isVague(stem) || described.has(stem))).length;
  // An order in the skill's own verb, with a detail to work on, may have its own word for the object.
  const isDetailedOrder = verb.has(word) && query.search(DETAIL) >= 0;
  return strays.length > support + Number(isDetailedOrder);
}

/** The first word is left out, since it may be a name. */
function isJustBefore(first: string, second: string, text: string): boolean {
  return analyze(text).some(({ stem }, at, words) => at > 0 && stem === first && words[at + 1]?.stem === second);
}
