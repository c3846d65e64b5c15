import { SkillwayError } from '../errors.ts';
import { formatBytes, limits } from '../limits.ts';
import { hashOf, lookUp } from './lexicon.ts';
import { SegmentBuilder, type SearchDocument, type Segment } from './segment.ts';
import { termsOf, wordsOf } from './terms.ts';

export interface IndexPart {
  segment: Segment;
  /** The caller's number for each document, or -1 if it is gone. */
  ids: Int32Array;
}

export interface IndexHit {
  id: number;
  score: number;
}

export interface IndexSearchOptions {
  limit: number;
  accept?: (id: number) => boolean;
}

export interface SearchIndex {
  /** Best first, ties by lower id. */
  search(query: string, options: IndexSearchOptions): IndexHit[];
  /** The words of the query that count for a document. */
  matchedWords(query: string, id: number): string[];
}

export function createIndex(parts: readonly IndexPart[]): SearchIndex {
  const size = parts.reduce((sum, { ids }) => sum + ids.filter((id) => id >= 0).length, 0);
  function postingsOf(term: string): IndexHit[] {
    const bytes = Buffer.from(term);
    return parts.flatMap(({ segment, ids }) => {
      const entry = lookUp(segment, bytes, 0, bytes.length, hashOf(bytes));
      const found: IndexHit[] = [];
      for (let at = segment.starts[entry]; at < segment.starts[entry + 1]; at++) {
        if (ids[segment.docs[at]] >= 0) found.push({ id: ids[segment.docs[at]], score: segment.impacts[at] / 255 });
      }
      return found;
    });
  }
  return {
    search(query, { limit, accept }) {
      if (Buffer.byteLength(query) > limits.queryBytes) {
        throw new SkillwayError('query-too-long', `A query can hold at most ${formatBytes(limits.queryBytes)}.`);
      }
      const scores = new Map<number, number>();
      for (const term of new Set(wordsOf(query).flatMap(termsOf))) {
        const postings = postingsOf(term);
        const rarity = Math.log(1 + (size - postings.length + 0.5) / (postings.length + 0.5));
        for (const { id, score } of postings) scores.set(id, (scores.get(id) ?? 0) + rarity * score);
      }
      return Array.from(scores, ([id, score]) => ({ id, score }))
        .filter(({ id }) => accept?.(id) ?? true)
        .sort((a, b) => b.score - a.score || a.id - b.id)
        .slice(0, limit);
    },
    matchedWords: (query, id) =>
      [...new Set(wordsOf(query))].filter((word) =>
        termsOf(word)
          .flatMap(postingsOf)
          .some((hit) => hit.id === id),
      ),
  };
}

/** An index of a small set in memory. A document's id is its position. */
export function indexDocuments(documents: readonly SearchDocument[]): SearchIndex {
  const builder = new SegmentBuilder();
  for (const document of documents) builder.add(document);
  return createIndex([{ segment: builder.finish(), ids: Int32Array.from(documents.keys()) }]);
}
