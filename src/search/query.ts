import { SkillwayError } from '../errors.ts';
import { formatBytes, limits } from '../limits.ts';
import { isAsking, isGrammar, isVague } from './common-words.ts';
import { isSyllable, partsOf, prefixesOf, stemOf, wordsOf } from './terms.ts';

export interface Word {
  stem: string;
  /** `asking` words, such as "help" and "find", fit a request on any subject. */
  kind: 'subject' | 'asking' | 'grammar';
  /** 1, or less for a syllable, which is seldom a whole word. */
  share: number;
}

export interface QueryTerm {
  text: string;
  /** How much it says about the subject, whatever the catalog: 1 for an ordinary word. */
  weight: number;
  /** A `prefix` or a `compound` is a further way to match words that also stand in the query as themselves. */
  kind: Word['kind'] | 'prefix' | 'compound';
}

const WEIGHTS = { subject: 1, vague: 0.7, asking: 0.5, grammar: 0.15, prefix: 0.4, longPrefix: 1, compound: 1 };
/** The first half of a word this long is often an unrelated word, as "power" is for "powerpoint". */
const LONG_STEM = 9;
const SYLLABLE_SHARE = 0.45;
/** What a part of a camelCase word counts for. */
const PART_SHARE = 0.7;

export function assertQueryFits(query: string): void {
  if (Buffer.byteLength(query) <= limits.queryBytes) return;
  throw new SkillwayError('query-too-long', `A query can hold at most ${formatBytes(limits.queryBytes)}.`, {
    hint: 'Say in a few sentences what the task is.',
  });
}

/** Only this many words are read at each end of a longer query. The middle is usually pasted material. */
const END_WORDS = 512;

/** The words that stand for a query. Throws `query-too-long`. */
export function queryWordsOf(query: string): string[] {
  assertQueryFits(query);
  return endsOf(wordsOf(query));
}

const endsOf = (words: string[]): string[] => words.toSpliced(END_WORDS, words.length - 2 * END_WORDS);

function wordOf(part: string): Word {
  const stem = stemOf(part);
  const kind = isGrammar(part) ? 'grammar' : isAsking(stem) ? 'asking' : 'subject';
  return { stem, kind, share: isSyllable(part) ? SYLLABLE_SHARE : 1 };
}

/** A text's words as search understands them. */
export const analyze = (text: string): Word[] => endsOf(wordsOf(text)).flatMap(partsOf).map(wordOf);

/** The words that say what a text is about. */
export const subjectsOf = (text: string): Word[] => analyze(text).filter(({ kind }) => kind === 'subject');

/** The prefixes by which a word matches related words, with their weights. */
function kinOf(part: string, stem: string): [text: string, weight: number][] {
  const [four, five, six] = prefixesOf(part);
  if (stem.length < LONG_STEM) return [four, five].filter(Boolean).map((text) => [text, WEIGHTS.prefix]);
  return [part.length > LONG_STEM ? [six, WEIGHTS.longPrefix] : [five, WEIGHTS.prefix]];
}

/** What to look for on account of one word of a query. A stem comes before its prefixes. */
export function queryTermsOf(word: string): QueryTerm[] {
  const parts = partsOf(word);
  const terms: QueryTerm[] = [];
  for (const part of parts) {
    const { stem, kind, share: ownShare } = wordOf(part);
    const share = parts.length > 1 ? PART_SHARE : ownShare;
    terms.push({ text: stem, weight: share * WEIGHTS[kind === 'subject' && isVague(stem) ? 'vague' : kind], kind });
    if (kind !== 'subject') continue;
    for (const [text, weight] of kinOf(part, stem)) terms.push({ text, weight: share * weight, kind: 'prefix' });
  }
  if (parts.length > 1) terms.push({ text: stemOf(parts.join('')), weight: WEIGHTS.compound, kind: 'compound' });
  return terms;
}
