import { stem } from 'porter2';
import type { Key } from './hash-table.ts';

/** The range is the one that the scanner knows by a character's first byte. */
const SYLLABLE = String.raw`\u4000-\ud7ff\p{sc=Han}\p{sc=Hangul}`;
const KANA = String.raw`\p{sc=Hiragana}\p{sc=Katakana}ーｰﾞﾟ`;

/** A Chinese character or a Korean syllable is a word of its own: phrase matching puts the longer words together. */
const WORD = new RegExp(
  [
    String.raw`\.net(?![a-z\d])`,
    String.raw`[cfj](?:\+\+|#)`,
    `[${SYLLABLE}]`,
    String.raw`\p{sc=Hiragana}+`,
    String.raw`[\p{sc=Katakana}ー]+`,
    String.raw`(?:(?![${SYLLABLE}${KANA}])[\p{L}\p{N}\p{M}])+`,
  ].join('|'),
  'giu',
);
const ONE_SYLLABLE = new RegExp(`^[${SYLLABLE}]$`, 'u');
const UNSPACED = /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** Japanese runs loanwords together. A shorter run is seldom more than one. */
const LOANWORDS = /^[\p{sc=Katakana}ー]{5,}$/u;
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/**
 * Matches long runs of combining marks. Normalizing takes quadratic time in their number, and no script needs more than
 * a few.
 */
const PILED_MARKS = /([\p{M}ﾞﾟ]{8})[\p{M}ﾞﾟ]+/gu;
const PLAIN = /^[A-Z]?[a-z\d]+$/;
const RUSSIAN_ENDING =
  /(?<=[а-я]{3})(?:[аеиоуыя]ть(?:ся)?|[аиыя]ми|[ео](?:го|му)|и?[аиыя]х|[ео]в|[аеиоыя]м|[аеиоуыьюя]{1,3})$/;
const SAME_LETTERS: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };

/** Anything longer is data, such as a digest: only its start is indexed. */
const LONGEST_WORD = 48;

let segmenter: Intl.Segmenter | undefined;

function unspacedWords(run: string): string[] {
  segmenter ??= new Intl.Segmenter('th', { granularity: 'word' });
  // The segmenter's time grows with the square of a text's length.
  return run.match(/.{1,500}/gu)!.flatMap((piece) => Array.from(segmenter!.segment(piece), ({ segment }) => segment));
}

/** The words of a text, in the letter case in which they were written. */
export function wordsOf(text: string): string[] {
  if (PLAIN.test(text)) return [text];
  const words = text.replace(PILED_MARKS, '$1').normalize('NFKC').match(WORD) ?? [];
  return UNSPACED.test(text) ? words.flatMap((word) => (UNSPACED.test(word) ? unspacedWords(word) : word)) : words;
}

export const isSyllable = (word: string): boolean => ONE_SYLLABLE.test(word);

/** The segmenter cuts a word that it does not know into scraps, which would match anything. */
function loanwordsOf(run: string): string[] {
  const words = unspacedWords(run);
  return words.every(({ length }) => length > 1) ? words : [run];
}

/** The parts of a camelCase or katakana compound, or else the word alone, in lower case and without accents. */
export function partsOf(word: string): string[] {
  const start = word.slice(0, LONGEST_WORD);
  if (PLAIN.test(start)) return [start.toLowerCase()];
  if (LOANWORDS.test(start)) return loanwordsOf(start);
  return start.split(HUMP).map((part) =>
    part
      .toLowerCase()
      .normalize('NFD')
      .replace(/[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g, '')
      .normalize()
      .replace(/[ßæœøłđıς]/g, (letter) => SAME_LETTERS[letter]),
  );
}

const SPELLED_OUT = new Map([
  ['.net', 'dotnet'],
  ['c++', 'cpp'],
  ['c#', 'csharp'],
  ['f#', 'fsharp'],
]);

/** The term that the English or Russian forms of a word share. */
export function stemOf(part: string): string {
  if (part.charCodeAt(0) >= 0x80) return part.replace(RUSSIAN_ENDING, '');
  return (part.length <= 4 && SPELLED_OUT.get(part)) || stem(part);
}

/**
 * In any language, words that begin alike are often related though no stemmer joins them: "photo" and "photography".
 */
export function prefixesOf(part: string): string[] {
  return [4, 5, 6].filter((length) => part.length >= length).map((length) => `${part.slice(0, length)}*`);
}

/** The prefixes of whatever words may be run together in a name such as "stockquotes". */
export function innerPrefixesOf(part: string): string[] {
  return Array.from({ length: Math.max(0, part.length - 6) }, (_, skipped) =>
    prefixesOf(part.slice(skipped + 3)),
  ).flat();
}

/** Few enough for a table by signature to stay in the processor's nearest cache. */
export const SIGNATURES = 2 ** 14;

/**
 * A short hash that stands for a term in a document's running text. It is never 0. Single terms collide, but pairs
 * seldom do.
 */
export const signatureOf = ({ high }: Key): number => high >>> 18 || 1;
