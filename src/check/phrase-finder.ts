/**
 * The words that a phrase can start with, parted by `|`, and a regular expression for the rest. Both see the text in
 * lowercase, with each character cut to its low byte, which is quicker to search: ’ is \x19, and “ is \x1c.
 */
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
  /** By key, a place in `groups`. */
  const table = new Uint8Array(0x8000);
  const groups: { word: Uint8Array; kind: Kind; pattern: RegExp }[][] = [[]];
  for (const [kind, phrases] of kinds) {
    for (const [starts, rest] of phrases) {
      const pattern = new RegExp(`(?:${starts.replace(/[.()]/g, '\\$&')})${rest}`, 'y');
      for (const word of starts.split('|').map((each) => Buffer.from(each))) {
        const key = roll(roll(roll(0, word[0]), word[1]), word[2]);
        groups[(table[key] ||= groups.push([]) - 1)].push({ word, kind, pattern });
      }
    }
  }

  return function* (text) {
    const bytes = Buffer.from(text, 'latin1');
    const plain = bytes.toString('latin1').toLowerCase();
    for (let start = nextStart(bytes, 0, table); start >= 0; start = nextStart(bytes, start + 1, table)) {
      const group = groups[table[roll(roll(roll(0, bytes[start]), bytes[start + 1]), bytes[start + 2])]];
      for (let at = 0; at < group.length; at++) {
        const { word, kind, pattern } = group[at];
        if (!standsAt(bytes, start, word)) continue;
        pattern.lastIndex = start;
        if (pattern.test(plain)) yield { kind, start, end: pattern.lastIndex };
      }
    }
  };
}

/** The offset of the next word whose key is in the table, or -1. */
function nextStart(bytes: Uint8Array, from: number, table: Uint8Array): number {
  for (let at = from, key = 0; at < bytes.length; at++) {
    key = ((key << 5) | (bytes[at] & 31)) & 0x7fff;
    if (table[key] !== 0 && at - 2 >= from && (at === 2 || !isLetter(bytes[at - 3]))) return at - 2;
  }
  return -1;
}

function standsAt(bytes: Uint8Array, start: number, word: Uint8Array): boolean {
  if (start + word.length > bytes.length) return false;
  for (let at = 0; at < word.length; at++) if ((bytes[start + at] | 32) !== (word[at] | 32)) return false;
  return true;
}
