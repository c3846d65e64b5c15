import { FULL_IMPACT, type Segment } from './segment.ts';
import type { IndexPart, Term } from './vocabulary.ts';

export interface WeightedTerm {
  term: Term;
  weight: number;
}

/** A document in the running, and where it is. */
export interface Contender {
  id: number;
  score: number;
  segment: Segment;
  doc: number;
}

/** Weights are whole numbers of this many to the unit, so that sums are exact. */
const UNIT = 1024;

/** By document of the part in hand. Shared, since a search never waits. */
let sums = new Int32Array(0);

function accumulate({ starts, docs, impacts }: Segment, term: number, weight: number): void {
  const into = sums;
  for (let at = starts[term], end = starts[term + 1]; at < end; at++) into[docs[at]] += Math.imul(weight, impacts[at]);
}

function nextAtLeast(least: number, from: number, end: number): number {
  const among = sums;
  let doc = from;
  while (doc < end && among[doc] < least) doc++;
  return doc;
}

export const byRank = (a: { id: number; score: number }, b: typeof a): number => b.score - a.score || a.id - b.id;

/** The `size` documents with the highest sums of weight times impact, best first. */
export function shortlist(
  parts: readonly IndexPart[],
  terms: readonly WeightedTerm[],
  size: number,
  accept?: (id: number) => boolean,
): Contender[] {
  let best: Contender[] = [];
  let least = 1;
  parts.forEach(({ segment, ids }, part) => {
    const { documents } = segment;
    if (sums.length < documents) sums = new Int32Array(documents);
    sums.fill(0, 0, documents);
    for (const { term, weight } of terms) {
      if (term.numbers[part] >= 0) accumulate(segment, term.numbers[part], Math.ceil(weight * UNIT));
    }
    for (let doc = -1; (doc = nextAtLeast(least, doc + 1, documents)) < documents;) {
      const id = ids[doc];
      if (id < 0 || (accept && !accept(id))) continue;
      const contender = { id, score: sums[doc], segment, doc };
      if (best.push(contender) < 2 * size) continue;
      best = best.sort(byRank).slice(0, size);
      least = best[size - 1].score;
    }
  });
  best = best.sort(byRank).slice(0, size);
  for (const contender of best) contender.score /= UNIT * FULL_IMPACT;
  return best;
}
