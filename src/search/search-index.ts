import { rewardPhrases } from './phrases.ts';
import { queryWordsOf } from './query.ts';
import { SEGMENT_DOCUMENTS, SegmentBuilder, type SearchDocument } from './segment.ts';
import { shortlist, type Place, type WeightedTerm } from './shortlist.ts';
import { isSyllable } from './terms.ts';
import { Vocabulary, type IndexPart, type Term } from './vocabulary.ts';

export interface IndexHit {
  id: number;
  /** Comparable between queries and catalogs: one telling word in a description gives about 1. */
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

function holds({ part, segment: { starts, docs }, doc }: Place, { numbers }: Term): boolean {
  return numbers[part] >= 0 && docs.subarray(starts[numbers[part]], starts[numbers[part] + 1]).includes(doc);
}

const byRank = (a: IndexHit, b: IndexHit): number => b.score - a.score || a.id - b.id;

/** Each term once. It counts for more when it is repeated, and when it comes early, as a request's point tends to. */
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

/** The terms that give the most for their postings. In a large catalog the commonest cost most and change little. */
function worthReading(terms: readonly WeightedTerm[], documents: number): WeightedTerm[] {
  let budget = 10_000 + 2 * documents;
  return terms
    .filter(({ term }) => term.documents > 0)
    .sort((a, b) => b.weight * a.term.documents - a.weight * b.term.documents)
    .filter(({ term }) => (budget -= term.documents) >= 0);
}

/** Results depend only on the live documents and their ids, never on how they are split into parts. */
export class SearchIndex {
  readonly #parts: readonly IndexPart[];
  readonly #vocabulary: Vocabulary;

  constructor(parts: readonly IndexPart[]) {
    this.#parts = parts;
    this.#vocabulary = new Vocabulary(parts);
  }

  /** How many documents are live. */
  get size(): number {
    return this.#vocabulary.size;
  }

  /** Best first, ties by lower id. Throws `query-too-long`. */
  search(query: string, { limit, accept }: IndexSearchOptions): IndexHit[] {
    const terms: Term[] = [];
    for (const word of queryWordsOf(query)) for (const term of this.#vocabulary.termsOf(word)) terms.push(term);
    const weighted = weigh(terms);
    const reranked = rerankedAmong(this.size);
    const size = limit > reranked ? Math.floor(limit) : reranked;
    const contenders = shortlist(this.#parts, worthReading(weighted, this.size), size, accept);
    rewardPhrases(terms, contenders.slice(0, reranked));
    const length = lengthOf(weighted);
    const wordy = terms.some(isMeaningful);
    const hits: IndexHit[] = [];
    for (const contender of contenders.sort(byRank)) {
      if (hits.length >= limit) break;
      const score = contender.score / length;
      if (wordy && score < FAINT && !terms.some((term) => isMeaningful(term) && holds(contender, term))) continue;
      hits.push({ id: contender.id, score });
    }
    return hits;
  }

  /** The words of the query, other than grammar, that a document has. */
  matchedWords(query: string, id: number): string[] {
    const part = id < 0 ? -1 : this.#parts.findIndex(({ ids }) => ids.includes(id));
    if (part < 0) return [];
    const { segment, ids } = this.#parts[part];
    const place = { part, segment, doc: ids.indexOf(id) };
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
}

export const createIndex = (parts: readonly IndexPart[]): SearchIndex => new SearchIndex(parts);

/** An index of a set in memory. A document's id is its position. */
export const indexDocuments = (documents: readonly SearchDocument[]): SearchIndex => createIndex([]).with(documents, 0);
