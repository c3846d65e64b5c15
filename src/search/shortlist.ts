import { FULL_IMPACT, type Segment } from './segment.ts';
import type { IndexPart, Term } from './vocabulary.ts';

export interface WeightedTerm {
  term: Term;
  weight: number;
}

/** Where a document is. */
export interface DocumentAddress {
  part: number;
  segment: Segment;
  doc: number;
}

/** A document that may make the shortlist. */
export interface Contender extends DocumentAddress {
  id: number;
  score: number;
}

/** Weights are stored as integers, in units of 1/UNIT, so that sums are exact and fit 31 bits. */
const UNIT = 256;

/** By document of the current part. Searches can share this buffer, because they are synchronous. */
let sums = new Int32Array(0);

function accumulate({ starts, docs, impacts }: Segment, term: number, weight: number): void {
  const into = sums;
  const end = starts[term + 1];
  let at = starts[term];
  // Unrolled four times, because V8 checks the arrays once for each iteration.
  for (; at + 3 < end; at += 4) {
    into[docs[at]] += Math.imul(weight, impacts[at]);
    into[docs[at + 1]] += Math.imul(weight, impacts[at + 1]);
    into[docs[at + 2]] += Math.imul(weight, impacts[at + 2]);
    into[docs[at + 3]] += Math.imul(weight, impacts[at + 3]);
  }
  for (; at < end; at++) into[docs[at]] += Math.imul(weight, impacts[at]);
}

function nextAtLeast(least: number, from: number, end: number): number {
  const among = sums;
  let doc = from;
  while (
    doc + 3 < end &&
    among[doc] < least &&
    among[doc + 1] < least &&
    among[doc + 2] < least &&
    among[doc + 3] < least
  )
    doc += 4;
  while (doc < end && among[doc] < least) doc++;
  return doc;
}

/** Keeps `best` in order, ties by lower id, and no longer than `size`. */
function enter(best: Contender[], contender: Contender, size: number): void {
  const { id, score } = contender;
  let at = best.length;
  for (; at > 0; at--) {
    const above = best[at - 1];
    if (above.score > score || (above.score === score && above.id < id)) break;
    if (at < size) best[at] = above;
  }
  if (at < size) best[at] = contender;
}

/** The `size` documents with the highest sums of weight times impact, best first. It also scores each of `others`. */
export function shortlist(
  parts: readonly IndexPart[],
  terms: readonly WeightedTerm[],
  size: number,
  accept: ((id: number) => boolean) | undefined,
  others: readonly Contender[],
): Contender[] {
  const best: Contender[] = [];
  let least = 1;
  for (let part = 0; part < parts.length; part++) {
    const { segment, ids } = parts[part];
    const { documents } = segment;
    if (sums.length < documents) sums = new Int32Array(documents);
    sums.fill(0, 0, documents);
    for (const { term, weight } of terms) {
      if (term.numbers[part] >= 0) accumulate(segment, term.numbers[part], Math.ceil(weight * UNIT));
    }
    for (const other of others) if (other.part === part) other.score = sums[other.doc] / (UNIT * FULL_IMPACT);
    for (let doc = -1; (doc = nextAtLeast(least, doc + 1, documents)) < documents;) {
      const id = ids[doc];
      if (id < 0 || (accept && !accept(id))) continue;
      enter(best, { id, score: sums[doc], part, segment, doc }, size);
      if (best.length === size) least = best[size - 1].score | 0;
    }
  }
  for (const contender of best) contender.score /= UNIT * FULL_IMPACT;
  return best;
}
