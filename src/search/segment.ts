import { GrowingLexicon, hashOf, lookUp, mix, withRoom, type Lexicon } from './lexicon.ts';
import { termsOf, wordsOf } from './terms.ts';

export interface SearchDocument {
  name: string;
  description: string;
  /** Words and phrases that should bring the document up. */
  triggers?: string;
  body?: string;
}

/** An immutable inverted index. Each array owns its buffer, so it can be transferred. */
export interface Segment extends Lexicon {
  documents: number;
  /** Term `n` has the postings `starts[n] .. starts[n + 1]`, in document order. */
  starts: Uint32Array;
  docs: Uint16Array;
  impacts: Uint8Array;
}

/** Changes whenever the same documents would give another segment: part of the key of a cached one. */
export const SEGMENT_VERSION = 1;

const FIELDS = [
  { field: 'name', weight: 10, pivot: 3, slope: 0.5 },
  { field: 'description', weight: 9, pivot: 35, slope: 0.4 },
  { field: 'triggers', weight: 5, pivot: 15, slope: 0.5 },
  { field: 'body', weight: 1, pivot: 900, slope: 0.8 },
] as const;
const SATURATION = 5;

const IN_WORD = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[a-z\d+#\x80-\xff]/i.test(String.fromCharCode(byte))),
);

export class SegmentBuilder {
  #terms = new GrowingLexicon();
  #runs = new GrowingLexicon();
  #runTerms: number[][] = [];
  #postings = new Uint32Array(1024);
  #ends: number[] = [];

  add(document: SearchDocument): void {
    const frequencies = new Map<number, number>();
    for (const { field, weight, pivot, slope } of FIELDS) {
      const terms = this.#read(document[field] ?? '');
      const share = weight / (1 - slope + (slope * terms.length) / pivot);
      for (const term of terms) frequencies.set(term, (frequencies.get(term) ?? 0) + share);
    }
    let end = this.#ends.at(-1) ?? 0;
    this.#postings = withRoom(this.#postings, end + frequencies.size);
    for (const [term, frequency] of frequencies) {
      this.#postings[end++] = (term << 8) | Math.ceil((255 * frequency) / (frequency + SATURATION));
    }
    this.#ends.push(end);
  }

  finish(): Segment {
    const postings = this.#postings.subarray(0, this.#ends.at(-1) ?? 0);
    const starts = new Uint32Array(this.#terms.size + 1);
    for (let at = 0; at < postings.length; at++) starts[(postings[at] >>> 8) + 1]++;
    for (let term = 1; term < starts.length; term++) starts[term] += starts[term - 1];
    const next = starts.slice();
    const docs = new Uint16Array(postings.length);
    const impacts = new Uint8Array(postings.length);
    for (let at = 0, doc = 0; at < postings.length; at++) {
      while (at >= this.#ends[doc]) doc++;
      const to = next[postings[at] >>> 8]++;
      docs[to] = doc;
      impacts[to] = postings[at];
    }
    return { ...this.#terms.finish(), documents: this.#ends.length, starts, docs, impacts };
  }

  #read(text: string): number[] {
    const bytes = Buffer.from(`${text} `);
    const terms: number[] = [];
    for (let at = 0; at < bytes.length; at++) {
      const start = at;
      let hash = 0;
      while (IN_WORD[bytes[at]]) hash = mix(hash, bytes[at++]);
      if (at === start) continue;
      let run = lookUp(this.#runs, bytes, start, at, hash);
      if (run < 0) {
        run = this.#runs.add(bytes, start, at);
        this.#runTerms.push(
          wordsOf(bytes.toString('utf8', start, at))
            .flatMap(termsOf)
            .map((term) => this.#numberOf(term)),
        );
      }
      for (const term of this.#runTerms[run]) terms.push(term);
    }
    return terms;
  }

  #numberOf(term: string): number {
    const bytes = Buffer.from(term);
    const known = lookUp(this.#terms, bytes, 0, bytes.length, hashOf(bytes));
    return known < 0 ? this.#terms.add(bytes, 0, bytes.length) : known;
  }
}
