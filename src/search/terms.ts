import { stem } from 'porter2';

const WORD = /\.net\b|\b[cfj](?:\+\+|#)|[\p{L}\p{N}\p{M}]+/giu;

/** The words of a text, as written. */
export const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

/** The terms under which a word is indexed. */
export function termsOf(word: string): string[] {
  const plain = word.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');
  const parts = plain.split(/(?<=\p{Ll})(?=\p{Lu})/u);
  return (parts.length > 1 ? [plain, ...parts] : parts).map((part) => stem(part.toLowerCase()));
}
