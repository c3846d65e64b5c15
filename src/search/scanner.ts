import { HashTable, keyOf, lookUp, mixHigh, mixLow } from './hash-table.ts';
import { innerPrefixesOf, partsOf, prefixesOf, signatureOf, stemOf, wordsOf } from './terms.ts';
import { withRoom } from './with-room.ts';

/** How loosely a text's words are indexed. Each level adds to the one before. */
export const Looseness = { stems: 1, prefixes: 2, innerPrefixes: 3 } as const;

const GAP = 0;
const LETTER = 1;
/** The first of the three bytes of a Chinese character or a Korean syllable. */
const SYLLABLE = 2;
const BYTE_KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte >= 0xe4 && byte <= 0xed) return SYLLABLE;
  return byte >= 0x80 || /[a-z\d+#]/i.test(String.fromCharCode(byte)) ? LETTER : GAP;
});
const DOT = 0x2e;

const encoder = new TextEncoder();

/**
 * Turns texts into term numbers, at the speed of a pass over their bytes: a run of letters is looked up by its hash,
 * and is split into words and stemmed only the first time that it is met.
 */
export class Scanner {
  /** The terms met so far, numbered from 0. */
  readonly terms = new HashTable();
  /** What the last `scan` found: each term's number, then its signature, or 0 if it takes no place in the text. */
  found = new Int32Array(256);
  /** For each run, where its record starts: a length, then that many items for `found`. */
  readonly #runs = new HashTable();
  #records = new Int32Array(256);
  #recordsEnd = 0;
  #bytes = Buffer.alloc(0);

  /** Returns how many items of `found` it filled. */
  scan(text: string, looseness: number): number {
    if (this.#bytes.length <= text.length * 3) this.#bytes = Buffer.alloc(text.length * 4 + 1);
    const bytes = this.#bytes;
    const { written } = encoder.encodeInto(text, bytes);
    bytes[written] = 0;
    let filled = 0;
    let { found } = this;
    let runs = this.#runs.slots;
    let records = this.#records;
    const kinds = BYTE_KINDS;
    for (let at = 0; at < written;) {
      let byte = bytes[at];
      const kind = kinds[byte];
      if (kind === GAP) {
        at++;
        continue;
      }
      let start = at;
      let low = looseness << 8;
      let high = low;
      do {
        low = mixLow(low, byte);
        high = mixHigh(high, byte);
        byte = bytes[++at];
      } while (kind === LETTER ? kinds[byte] === LETTER : at < start + 3);
      // The dot may be that of ".NET".
      if (start > 0 && bytes[start - 1] === DOT && (bytes[start] | 0x20) === 0x6e) {
        start--;
        low = mixLow(low, DOT);
      }

      let record = lookUp(runs, low, high);
      if (record < 0) {
        record = this.#record(bytes.toString('utf8', start, at), looseness);
        this.#runs.add(low, high, record);
        runs = this.#runs.slots;
        records = this.#records;
      }
      const end = record + records[record];
      if (filled + end - record > found.length) found = this.found = withRoom(found, filled + end - record);
      for (; record < end; record += 2) {
        found[filled++] = records[record + 1];
        found[filled++] = records[record + 2];
      }
    }
    return filled;
  }

  #record(run: string, looseness: number): number {
    const record = this.#recordsEnd++;
    for (const word of wordsOf(run)) {
      const parts = partsOf(word);
      if (parts.length > 1) this.#append(stemOf(parts.join('')), false);
      for (const part of parts) {
        this.#append(stemOf(part), true);
        if (looseness >= Looseness.prefixes) for (const term of prefixesOf(part)) this.#append(term, false);
        if (looseness >= Looseness.innerPrefixes) for (const term of innerPrefixesOf(part)) this.#append(term, false);
      }
    }
    this.#records = withRoom(this.#records, this.#recordsEnd);
    this.#records[record] = this.#recordsEnd - record - 1;
    return record;
  }

  #append(term: string, inText: boolean): void {
    const key = keyOf(term);
    let number = lookUp(this.terms.slots, key.low, key.high);
    if (number < 0) this.terms.add(key.low, key.high, (number = this.terms.size));
    this.#records = withRoom(this.#records, this.#recordsEnd + 2);
    this.#records[this.#recordsEnd++] = number;
    this.#records[this.#recordsEnd++] = inText ? signatureOf(key) : 0;
  }
}
