/** The words that a phrase can start with, parted by `|`, and a regular expression for the rest. Case is ignored. */
export type Phrase = readonly [starts: string, rest: string];

export interface PhraseMatch<Kind> {
  kind: Kind;
  start: number;
  end: number;
}

/** Five bits of each of the last three characters. Both cases of a letter have the same. */
const roll = (key: number, code: number): number => ((key << 5) | (code & 31)) & 0x7fff;
const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;

/**
 * Finds phrases in one pass over a text. A pattern is tried only where one of its first words stands: searching with
 * each in turn would take several times as long as the rest of a check. A first word has at least three characters.
 */
export function phraseFinder<Kind>(
  kinds: Map<Kind, readonly Phrase[]>,
): (text: string) => Generator<PhraseMatch<Kind>> {
  const isStart = new Uint8Array(0x8000);
  const candidates = new Map<number, { word: string; kind: Kind; pattern: RegExp }[]>();
  for (const [kind, phrases] of kinds) {
    for (const [starts, rest] of phrases) {
      const pattern = new RegExp(`(?:${starts.replace(/[.()]/g, '\\$&')})${rest}`, 'iy');
      for (const word of starts.split('|')) {
        const key = [0, 1, 2].reduce((sum, at) => roll(sum, word.charCodeAt(at)), 0);
        isStart[key] = 1;
        candidates.set(key, [...(candidates.get(key) ?? []), { word, kind, pattern }]);
      }
    }
  }

  function next(text: string, from: number): PhraseMatch<Kind> | undefined {
    for (let at = from, key = 0; at < text.length; at++) {
      key = roll(key, text.charCodeAt(at));
      if (!isStart[key]) continue;
      const start = at - 2;
      if (start < from || (start > 0 && isLetter(text.charCodeAt(start - 1)))) continue;
      for (const { word, kind, pattern } of candidates.get(key)!) {
        if (!standsAt(text, start, word)) continue;
        pattern.lastIndex = start;
        if (pattern.test(text)) return { kind, start, end: pattern.lastIndex };
      }
    }
    return undefined;
  }

  return function* (text) {
    for (let match = next(text, 0); match; match = next(text, match.start + 1)) yield match;
  };
}

function standsAt(text: string, start: number, word: string): boolean {
  if (start + word.length > text.length) return false;
  for (let at = 0; at < word.length; at++)
    if ((text.charCodeAt(start + at) | 32) !== (word.charCodeAt(at) | 32)) return false;
  return true;
}
