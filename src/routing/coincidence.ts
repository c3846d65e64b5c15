import { analyze, isVague, subjectsOf } from '../search/index.ts';
import type { Corpus } from './corpus.ts';
import type { Routable } from './candidate.ts';
import { stemsOf, topicOf } from './topic.ts';

/** Dates, numbers, names and places. They are a request's input, and say nothing about which skill it needs. */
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
/** Captures the verb of a command such as "book a room". A skill may use another verb for the same thing. */
const ORDER =
  /^(?:(?:please|can you|could you|help me(?: to)?|i (?:need|want) to) )*(\w+) (?:up )?(?:an?|the|my|our|this|me)\b/i;

const ARTICLE = /^(?:an?|the)$/;
const BEFORE_VERB = /^(?:i|we|you|to|please)$/;
/** Where a request uses a word as a product's name: with a capital, or as a place to work in. */
const LIKE_A_NAME = /\p{Lu}\p{L}+|(?<=\b(?:in|on|to|from|with|into|my|our) )\p{L}+/gu;
const CAPITALIZED = /(?<=[\p{Ll},] )\p{Lu}\p{Ll}+/gu;
/** After a product's name, these are things of that product: "my linear tickets", unlike "my linear regression". */
const OF_A_PRODUCT = stemsOf(`account api app backlog board bot call channel cli config dashboard database doc document
  integration issue job login meeting message note page plugin project sdk server task ticket token webhook workspace`);
/** How much of a request is read for the use of one word, in characters. */
const READ = 4096;

/** The distinctive words that a request shares with a skill's name, description and triggers. */
function sharedStems(query: string, skill: Routable): string[] | undefined {
  const { named, described } = topicOf(skill);
  const shared = subjectsOf(query).filter(({ stem }) => named.has(stem) || described.has(stem));
  // Chinese and Korean are indexed by syllable, so shared words cannot be counted.
  if (shared.some(({ share }) => share < 1)) return undefined;
  return [...new Set(shared.map(({ stem }) => stem).filter((stem) => !isVague(stem)))];
}

/**
 * Whether a skill shares just one word with a request that is about something else, as a skill for share prices does
 * with "the price of bread". Only the skill's name, description and triggers count.
 */
export function isCoincidence<S extends Routable>(corpus: Corpus<S>, query: string, skill: S): boolean {
  const shared = sharedStems(query, skill);
  if (!shared || shared.length > 1) return false;
  if (isMisread(corpus, query, skill)) return true;
  const [word] = shared;
  const { known, strays } = sortWords(corpus, query, skill);

  // The skill's own name is enough, unless the word before it changes its sense, as in "chicken stock".
  if (isWholeName(word, skill)) return followsStray(word, query, strays);

  const { described } = topicOf(skill);
  const support = [...known].filter((stem) => stem !== word && (!isVague(stem) || described.has(stem))).length;
  // A command that has the skill's verb and a date, number or name may use one word that the skill lacks.
  const isDetailedOrder = verbOf(query).has(word) && query.search(DETAIL) >= 0;
  return strays.size > support + Number(isDetailedOrder);
}

/**
 * Whether the one shared word would mislead an embedding model too: it is a homonym, or the request asks for an action
 * that the skill does not do.
 */
export function isMisread<S extends Routable>(corpus: Corpus<S>, query: string, skill: S): boolean {
  const shared = sharedStems(query, skill);
  if (shared?.length !== 1) return false;
  const { named, described } = topicOf(skill);
  if (sharesOnlyAHomonym(corpus, query, skill) || ordersSomethingElse(corpus, query, skill)) return true;
  if (named.has(shared[0])) return false;
  // A verb that only the body has does not say what the skill does.
  return query.search(DETAIL) < 0 && [...verbOf(query)].some((stem) => !named.has(stem) && !described.has(stem));
}

/**
 * Whether a request is a short order whose object the skill mentions, but whose verb it does not, even in its body. An
 * example is "plan my wedding", for a skill that retouches wedding photos.
 */
export function ordersSomethingElse<S extends Routable>(corpus: Corpus<S>, query: string, skill: S): boolean {
  const [verb] = verbOf(query);
  if (!verb || query.search(DETAIL) >= 0) return false;
  const shared = sharedStems(query, skill);
  if (shared?.length !== 1 || isWholeName(shared[0], skill)) return false;
  const { known, strays } = sortWords(corpus, query, skill);
  return known.size === 1 && !known.has(verb) && strays.size <= 1;
}

/**
 * Whether the only thing that a request shares with a skill is the skill's or its product's name, used in another
 * sense.
 */
export function sharesOnlyAHomonym<S extends Routable>(corpus: Corpus<S>, query: string, skill: S): boolean {
  const shared = sharedStems(query, skill);
  if (shared?.length !== 1) return false;
  const [word] = shared;
  return (
    (isWholeName(word, skill) || isCapitalized(word, skill.description)) && isOtherSense(corpus, query, skill, word)
  );
}

function isWholeName(word: string, { name }: Routable): boolean {
  const named = stemsOf(name);
  return named.has(word) && [...named].every((stem) => stem === word || isVague(stem));
}

const verbOf = (query: string): Set<string> => stemsOf(ORDER.exec(query.trim())?.[1] ?? '');

/**
 * Splits a request's stems into `known`, which the skill has somewhere, and `strays`, which it lacks. Details and a
 * command's verb are never strays.
 */
function sortWords<S extends Routable>(
  corpus: Corpus<S>,
  query: string,
  skill: S,
): Record<'known' | 'strays', Set<string>> {
  const verb = verbOf(query);
  const known = stemsOf(corpus.matchedWords(query, skill).join(' '));
  const strays = [...stemsOf(query.replace(DETAIL, ' '))].filter((stem) => !known.has(stem) && !verb.has(stem));
  return { known, strays: new Set(strays) };
}

/** Whether a request uses one of a skill's words for something else, as "linear regression" does the name "Linear". */
export function isOtherSense<S extends Routable>(corpus: Corpus<S>, query: string, skill: S, word: string): boolean {
  const { known, strays } = sortWords(corpus, query, skill);
  const isProduct = isCapitalized(word, skill.description);
  if (isProduct && stemsOf(query.match(CAPITALIZED)?.join(' ') ?? '').has(word)) return false;
  const uses = usesIn(query).filter(({ stem }) => stem === word);
  const isName = isProduct || stemsOf(skill.name).has(word);
  if (isName && uses.some(({ after }) => OF_A_PRODUCT.has(analyze(after)[0]?.stem))) return false;
  // What follows a verb is its object, and a word that ends in "ed" or "ing" is a verb itself.
  const beginsCompound = uses.some(
    ({ before, after }) =>
      (ARTICLE.test(before) || (isName && !BEFORE_VERB.test(before))) &&
      !/ed$|ing$/.test(after) &&
      strays.has(analyze(after)[0]?.stem),
  );
  if (beginsCompound) return true;
  return (
    isProduct && known.size < 2 && strays.size > 0 && !stemsOf(query.match(LIKE_A_NAME)?.join(' ') ?? '').has(word)
  );
}

/** Whether `word` comes right after one of `strays`. The text's first word does not count, since it may be a name. */
function followsStray(word: string, text: string, strays: ReadonlySet<string>): boolean {
  return analyze(text).some(({ stem }, at, words) => at > 0 && strays.has(stem) && words[at + 1]?.stem === word);
}

/** Each subject word of a text, with the words directly beside it, in lower case, or '' where there is none. */
export function usesIn(text: string): { stem: string; before: string; after: string }[] {
  const runs = text
    .slice(0, READ)
    .toLowerCase()
    .split(/[^\p{L}\d ]+/u);
  return runs.flatMap((run) =>
    run
      .split(/ +/)
      .flatMap((word, at, words) =>
        subjectsOf(word).map(({ stem }) => ({ stem, before: words[at - 1] ?? '', after: words[at + 1] ?? '' })),
      ),
  );
}

/** Whether a text writes a word only as a product's name, as in "the Notion workspace". */
function isCapitalized(stem: string, text: string): boolean {
  const has = (pattern: RegExp): boolean => stemsOf(text.match(pattern)?.join(' ') ?? '').has(stem);
  return has(CAPITALIZED) && !has(/\b\p{Ll}+/gu);
}
