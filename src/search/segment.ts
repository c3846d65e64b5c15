import { Looseness, Scanner } from './scanner.ts';
import { withRoom } from './with-room.ts';

export interface SearchDocument {
  name: string;
  description: string;
  /** Words and phrases that should bring the document up. */
  triggers?: string;
  body?: string;
  /**
   * Text on what the document is not for. Its words help to tell similar documents apart, but its phrases belong to
   * other subjects.
   */
  limits?: string;
  /** Text that can be found but says little about the subject, such as code samples. */
  aside?: string;
}

/** An immutable index of up to 65,536 documents. Each array owns its buffer, so it can be transferred. */
export interface Segment {
  documents: number;
  /** The slots of a `HashTable` from terms to their numbers. */
  terms: Int32Array;
  /** Term `n` has the postings `starts[n] .. starts[n + 1]`, in document order. */
  starts: Int32Array;
  docs: Uint16Array;
  /** How much the document is about the term, from 1 to `FULL_IMPACT`. */
  impacts: Uint8Array;
  /** The signatures of each document's first words, in their order. */
  text: Uint16Array;
  /** Where in `text` each of the `TEXT_FIELDS` of each document starts, and where the last one ends. */
  fieldStarts: Int32Array;
}

export const SEGMENT_DOCUMENTS = 2 ** 16;
export const FULL_IMPACT = 255;
/** The name, the description with the triggers, and the body. */
export const TEXT_FIELDS = 3;

/**
 * BM25F. A field is measured against a usual length in characters, not against the catalog's average, so a document's
 * impacts never depend on the other documents. `kept` is how many of its words go into `Segment.text`.
 */
const FIELDS = [
  { field: 'name', weight: 10, usualLength: 20, slope: 0.5, looseness: Looseness.innerPrefixes, kept: 32 },
  { field: 'description', weight: 4.5, usualLength: 250, slope: 0.15, looseness: Looseness.prefixes, kept: 300 },
  { field: 'triggers', weight: 4, usualLength: 120, slope: 0.4, looseness: Looseness.prefixes, kept: 100 },
  { field: 'body', weight: 1, usualLength: 5000, slope: 0.35, looseness: Looseness.stems, kept: 1200 },
  { field: 'limits', weight: 1, usualLength: 1, slope: 0, looseness: Looseness.stems, kept: 0 },
  { field: 'aside', weight: 0.15, usualLength: 2000, slope: 0.5, looseness: Looseness.stems, kept: 0 },
] as const;
/** The weighted frequency at which a term has half of the full impact. */
const SATURATION = 2.75;

/** Postings are gathered in blocks, which never have to be copied to make room. */
const BLOCK_POSTINGS = 2 ** 18;
/** An array of this size comes straight from the system: it costs only the pages that are used, and all goes back. */
const RESERVED_BYTES = 33 * 2 ** 20;

export class SegmentBuilder {
  readonly #scanner = new Scanner();
  /** By term, for the current document. */
  #frequencies = new Float32Array(256);
  /** The terms of the current document. */
  #present = new Int32Array(256);
  #presentCount = 0;
  /** For each document, its terms' numbers, each with an impact in the lowest byte. */
  readonly #postings: Int32Array[] = [];
  #block: Int32Array;
  #text: Uint16Array;
  #textEnd = 0;
  readonly #fieldStarts = [0];

  constructor({ expectedDocuments = 0 } = {}) {
    const reserved = expectedDocuments > 1000 ? RESERVED_BYTES : 0;
    this.#block = new Int32Array(reserved / 4);
    this.#text = new Uint16Array(reserved / 2);
  }

  add(document: SearchDocument): void {
    for (const { field, weight, usualLength, slope, looseness, kept } of FIELDS) {
      const text = document[field] ?? '';
      const filled = this.#scanner.scan(text, looseness);
      this.#count(filled, weight / (1 - slope + (slope * text.length) / usualLength));
      this.#keepText(filled, kept);
      if (kept > 0 && field !== 'description') this.#fieldStarts.push(this.#textEnd);
    }
    this.#post();
  }

  finish(): Segment {
    const { terms } = this.#scanner;
    const starts = new Int32Array(terms.size + 1);
    for (const postings of this.#postings) {
      for (let at = 0; at < postings.length; at++) starts[(postings[at] >>> 8) + 1]++;
    }
    for (let term = 0; term < terms.size; term++) starts[term + 1] += starts[term];
    const docs = new Uint16Array(starts[terms.size]);
    const impacts = new Uint8Array(docs.length);
    const next = starts.slice();
    this.#postings.forEach((postings, doc) => {
      for (let at = 0; at < postings.length; at++) {
        const to = next[postings[at] >>> 8]++;
        docs[to] = doc;
        impacts[to] = postings[at];
      }
    });
    return {
      documents: this.#postings.length,
      terms: terms.slots.slice(),
      starts,
      docs,
      impacts,
      text: this.#text.slice(0, this.#textEnd),
      fieldStarts: Int32Array.from(this.#fieldStarts),
    };
  }

  #count(filled: number, weight: number): void {
    const { found, terms } = this.#scanner;
    const frequencies = (this.#frequencies = withRoom(this.#frequencies, terms.size));
    const present = (this.#present = withRoom(this.#present, this.#presentCount + filled));
    let count = this.#presentCount;
    for (let at = 0; at < filled; at += 2) {
      const term = found[at];
      present[count] = term;
      count += Number(frequencies[term] === 0);
      frequencies[term] += weight;
    }
    this.#presentCount = count;
  }

  #keepText(filled: number, words: number): void {
    const { found } = this.#scanner;
    let end = this.#textEnd;
    const last = end + words;
    const text = (this.#text = withRoom(this.#text, last));
    for (let at = 1; at < filled && end < last; at += 2) {
      if (found[at] !== 0) text[end++] = found[at];
    }
    this.#textEnd = end;
  }

  #post(): void {
    const count = this.#presentCount;
    if (this.#block.length < count) {
      this.#block = new Int32Array(Math.min(count * (this.#postings.length + 1), Math.max(count, BLOCK_POSTINGS)));
    }
    const postings = this.#block.subarray(0, count);
    const frequencies = this.#frequencies;
    for (let at = 0; at < count; at++) {
      const term = this.#present[at];
      postings[at] = (term << 8) | Math.ceil((FULL_IMPACT * frequencies[term]) / (frequencies[term] + SATURATION));
      frequencies[term] = 0;
    }
    this.#postings.push(postings);
    this.#block = this.#block.subarray(count);
    this.#presentCount = 0;
  }
}
