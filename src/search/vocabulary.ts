import { keyOf, lookUp } from './hash-table.ts';
import { queryTermsOf, type QueryTerm } from './query.ts';
import type { Segment } from './segment.ts';
import { signatureOf } from './terms.ts';

export interface IndexPart {
  segment: Segment;
  /** The caller's number for each document, or -1 if it is gone. */
  ids: Int32Array;
}

/** A query's term, as one index knows it. */
export interface Term extends QueryTerm {
  signature: number;
  /** Its number in each part's segment, or -1. */
  numbers: number[];
  /** How many live documents hold it. */
  documents: number;
  /** From near 0, if every document holds it, to 1, if one does or none. */
  rarity: number;
}

const REMEMBERED_WORDS = 8192;
/** A subject that every document shares still counts for more than grammar. */
const LEAST_SUBJECT_RARITY = 0.1;
/** Common words stay common, however few documents of a small catalog have them. */
const GREATEST_RARITY: Partial<Record<Term['kind'], number>> = { grammar: 0.5, asking: 0.8 };

function countLive({ segment: { starts, docs }, ids }: IndexPart, term: number): number {
  let dead = 0;
  for (let at = starts[term], end = starts[term + 1]; at < end; at++) dead += ids[docs[at]] >>> 31;
  return starts[term + 1] - starts[term] - dead;
}

/** Looks up the words of queries. Its statistics count live documents only, so dead ones change no score. */
export class Vocabulary {
  readonly size: number = 0;
  readonly #parts: readonly IndexPart[];
  readonly #intact: boolean[];
  readonly #words = new Map<string, Term[]>();

  constructor(parts: readonly IndexPart[]) {
    this.#parts = parts;
    this.#intact = parts.map(({ ids }) => !ids.includes(-1));
    for (const { ids } of parts) this.size += ids.reduce((live, id) => live + Number(id >= 0), 0);
  }

  termsOf(word: string): Term[] {
    let terms = this.#words.get(word);
    if (!terms) {
      if (this.#words.size >= REMEMBERED_WORDS) this.#words.clear();
      this.#words.set(word, (terms = this.#lookUpWord(word)));
    }
    return terms;
  }

  #lookUpWord(word: string): Term[] {
    const terms: Term[] = [];
    let stem!: Term;
    for (const sought of queryTermsOf(word)) {
      if (sought.kind !== 'prefix') terms.push((stem = this.#lookUpTerm(sought)));
      else {
        const prefix = this.#lookUpTerm(sought);
        // Bodies are indexed without prefixes, which makes them look rarer than they are.
        prefix.rarity = Math.min(prefix.rarity, stem.rarity);
        // The more documents have the word itself, the less the words with the same prefix matter.
        prefix.weight /= Math.cbrt(1 + stem.documents);
        terms.push(prefix);
      }
    }
    return terms;
  }

  #lookUpTerm({ text, weight, kind }: QueryTerm): Term {
    const key = keyOf(text);
    let documents = 0;
    const numbers = this.#parts.map((part, at) => {
      const { terms, starts } = part.segment;
      const term = lookUp(terms, key.low, key.high);
      if (term >= 0) documents += this.#intact[at] ? starts[term + 1] - starts[term] : countLive(part, term);
      return term;
    });
    const rarity = Math.min(this.#idf(Math.max(documents, 1)) / this.#idf(1), GREATEST_RARITY[kind] ?? 1);
    const least = kind === 'subject' ? LEAST_SUBJECT_RARITY : 0;
    return { text, weight, kind, signature: signatureOf(key), numbers, documents, rarity: Math.max(rarity, least) };
  }

  /** Adds a few documents to the count, so that a word in two skills out of three does not count as common. */
  #idf(documents: number): number {
    return Math.log((this.size + 4) / (documents + 0.5));
  }
}
