import { rewardPhrases } from './phrases.ts';
import { queryWordsOf } from './query.ts';
import { SEGMENT_DOCUMENTS, SegmentBuilder, type SearchDocument } from './segment.ts';
import { shortlist, type Contender, type DocumentAddress, type WeightedTerm } from './shortlist.ts';
import { isSyllable } from './terms.ts';
import { Vocabulary, type IndexPart, type Term } from './vocabulary.ts';

export interface IndexHit {
  id: number;
  /** Comparable between queries and catalogs: one distinctive word in a description scores about 1. */
  score: number;
}

export interface IndexSearchOptions {
  limit: number;
  accept?: (id: number) => boolean;
}

/** How many of the best documents are read again for the query's phrases. A small catalog has fewer near the top. */
const rerankedAmong = (documents: number): number => Math.min(Math.max(Math.round(Math.sqrt(documents)), 16), 40);

/** Below this score, a document that shares nothing but grammar with the query is no match. */
const FAINT = 0.08;

const isMeaningful = ({ kind }: Term): boolean => kind !== 'grammar';

function holds({ part, segment: { starts, docs }, doc }: DocumentAddress, { numbers }: Term): boolean {
  if (numbers[part] < 0) return false;
  for (let low = starts[numbers[part]], high = starts[numbers[part] + 1]; low < high;) {
    const middle = (low + high) >>> 1;
    if (docs[middle] === doc) return true;
    if (docs[middle] < doc) low = middle + 1;
    else high = middle;
  }
  return false;
}

/** The share of a query's subject words that a document has. */
function coverageOf(place: DocumentAddress, terms: readonly WeightedTerm[]): number {
  const subjects = terms.filter(({ term }) => term.kind === 'subject');
  return subjects.filter(({ term }) => holds(place, term)).length / (subjects.length || 1);
}

export const byRank = (a: IndexHit, b: IndexHit): number => b.score - a.score || a.id - b.id;

/** Lists each term once. A term weighs more if it is repeated, and if it comes early, as a request's point tends to. */
function weigh(terms: readonly Term[]): WeightedTerm[] {
  const distinct = new Map<string, WeightedTerm & { times: number }>();
  terms.forEach((term, at) => {
    const seen = distinct.get(term.text);
    if (seen) seen.weight *= Math.cbrt(1 + 1 / seen.times++);
    else distinct.set(term.text, { term, weight: term.weight * term.rarity * (0.65 + 0.45 / (1 + at / 40)), times: 1 });
  });
  return [...distinct.values()];
}

/** What scores are divided by, since a long query matches more by chance. Words that no document has count half. */
function lengthOf(terms: readonly WeightedTerm[]): number {
  let squares = 0;
  for (const { term, weight } of terms) {
    if (term.kind !== 'prefix') squares += weight * weight * (term.documents > 0 ? 1 : 0.5);
  }
  return Math.max(squares, 0.1) ** 0.25;
}

/**
 * The terms whose postings are worth reading. In a large catalog, the commonest terms cost the most and change little.
 */
function worthReading(terms: readonly WeightedTerm[], documents: number): WeightedTerm[] {
  let budget = 10_000 + 2 * documents;
  return terms
    .filter(({ term }) => term.documents > 0)
    .sort((a, b) => b.weight * a.term.documents - a.weight * b.term.documents)
    .filter(({ term }) => (budget -= term.documents) >= 0);
}

function placesOf(parts: readonly IndexPart[]): Int32Array {
  const last = Math.max(-1, ...parts.map(({ ids }) => ids.reduce((most, id) => Math.max(most, id), -1)));
  const places = new Int32Array(last + 1).fill(-1);
  parts.forEach(({ ids }, part) => ids.forEach((id, doc) => id >= 0 && (places[id] = part * SEGMENT_DOCUMENTS + doc)));
  return places;
}

/** Results depend only on the live documents and their ids, never on how they are split into parts. */
export class SearchIndex {
  readonly #parts: readonly IndexPart[];
  readonly #vocabulary: Vocabulary;
  /** By id, the document's part times `SEGMENT_DOCUMENTS` plus its number there, or -1. Made on first use. */
  #places: Int32Array | undefined;

  constructor(parts: readonly IndexPart[]) {
    this.#parts = parts;
    this.#vocabulary = new Vocabulary(parts);
  }

  /** How many documents are live. */
  get size(): number {
    return this.#vocabulary.size;
  }

  /** Best first, ties by lower id. Throws `query-too-long`. */
  search(query: string, options: IndexSearchOptions): IndexHit[] {
    return this.searchWith([], query, options).hits;
  }

  /** The best documents, then those of `ids` that match too. `coverage` is the share of the query that the first has. */
  searchWith(
    ids: readonly number[],
    query: string,
    { limit, accept }: IndexSearchOptions,
  ): { hits: IndexHit[]; coverage: number } {
    const terms: Term[] = [];
    for (const word of queryWordsOf(query)) for (const term of this.#vocabulary.termsOf(word)) terms.push(term);
    const weighted = weigh(terms);
    const reranked = rerankedAmong(this.size);
    const size = limit > reranked ? Math.floor(limit) : reranked;
    const others = ids.flatMap((id) => this.#contender(id) ?? []);
    const contenders = shortlist(this.#parts, worthReading(weighted, this.size), size, accept, others);
    rewardPhrases(terms, contenders.slice(0, reranked));
    const length = lengthOf(weighted);
    const wordy = terms.some(isMeaningful);
    const isMatch = (contender: Contender): boolean =>
      !wordy || contender.score / length >= FAINT || terms.some((term) => isMeaningful(term) && holds(contender, term));
    const best: Contender[] = [];
    for (const contender of contenders.sort(byRank))
      if (best.length < limit && isMatch(contender)) best.push(contender);
    const further = others.filter(
      (other) => other.score > 0 && !best.some(({ id }) => id === other.id) && isMatch(other),
    );
    return {
      hits: [...best, ...further].map(({ id, score }) => ({ id, score: score / length })),
      coverage: best.length > 0 ? coverageOf(best[0], weighted) : 0,
    };
  }

  /** The words of the query, other than grammar, that a document has. */
  matchedWords(query: string, id: number): string[] {
    const place = this.#contender(id);
    if (!place) return [];
    const matched: string[] = [];
    let afterSyllable = false;
    for (const word of queryWordsOf(query)) {
      const matches = this.#vocabulary.termsOf(word).some((term) => isMeaningful(term) && holds(place, term));
      if (matches) matched.push(afterSyllable && isSyllable(word) ? matched.pop() + word : word.toLowerCase());
      afterSyllable = matches && isSyllable(word);
    }
    return [...new Set(matched)];
  }

  /** An index that also has `documents`, with ids that count up from `firstId`. */
  with(documents: readonly SearchDocument[], firstId: number): SearchIndex {
    const parts = [...this.#parts];
    for (let start = 0; start < documents.length; start += SEGMENT_DOCUMENTS) {
      const batch = documents.slice(start, start + SEGMENT_DOCUMENTS);
      const builder = new SegmentBuilder();
      for (const document of batch) builder.add(document);
      parts.push({ segment: builder.finish(), ids: Int32Array.from(batch, (_, doc) => firstId + start + doc) });
    }
    return new SearchIndex(parts);
  }

  #contender(id: number): Contender | undefined {
    const place = (this.#places ??= placesOf(this.#parts))[id] ?? -1;
    if (place < 0) return undefined;
    const part = Math.floor(place / SEGMENT_DOCUMENTS);
    return { id, score: 0, part, segment: this.#parts[part].segment, doc: place % SEGMENT_DOCUMENTS };
  }
}

export const createIndex = (parts: readonly IndexPart[]): SearchIndex => new SearchIndex(parts);

/** An index of a set in memory. A document's id is its position. */
export const indexDocuments = (documents: readonly SearchDocument[]): SearchIndex => createIndex([]).with(documents, 0);
