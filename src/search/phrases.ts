import { TEXT_FIELDS } from './segment.ts';
import type { Contender } from './shortlist.ts';
import { SIGNATURES } from './terms.ts';
import type { Term } from './vocabulary.ts';
import { withRoom } from './with-room.ts';

/** Phrases are matched for this many words at a query's start. */
const MOST_WORDS = 255;
/** Two meaningful words make a pair, in either order, when they are at most this many places apart. */
const REACH = 3;
/** The most that a pair adds, where a rare word adds 1. */
const MEANINGFUL_PAIR = 0.6;
/** The same for neighbours such as "how long", which must keep their order. */
const GRAMMAR_PAIR = 0.4;
/** The share that a score gains when the query has every word of the name. */
const WHOLE_NAME = 0.25;

// Searches can share these tables, because they are synchronous. Each search leaves them zeroed.
/** Maps a word's signature to its number in the query, counted from 1. */
const wordNumbers = new Uint8Array(SIGNATURES);
/** Maps the numbers of two words to the number of their pair, counted from 1. */
const pairNumbers = new Uint16Array(2 ** 16);
/** Maps a word's number to 0 for a grammar word, and to 1 for any other. */
const meaningful = new Uint8Array(MOST_WORDS + 1);
/** Where one field has the query's words: each a position, with the word's number in the lowest byte. */
let places = new Int32Array(0);
/** How often each contender has each pair of words. */
let counts = new Uint16Array(0);

/** Numbers the query's words and pairs in the shared tables. */
function pairUp(words: readonly Term[]): { weights: number[]; cells: number[] } {
  const weights = [0];
  const cells: number[] = [];
  const cellOf = (a: Term, b: Term): number => (wordNumbers[a.signature] << 8) | wordNumbers[b.signature];
  function pair(a: Term, b: Term, weight: number, eitherOrder: boolean): void {
    const cell = cellOf(a, b);
    if (a.signature === b.signature || pairNumbers[cell] !== 0) return;
    const mirror = eitherOrder ? cellOf(b, a) : cell;
    pairNumbers[cell] = pairNumbers[mirror] = weights.push(weight * (0.3 + (a.rarity + b.rarity) / 2)) - 1;
    cells.push(cell, mirror);
  }

  let lastMeaningful: Term | undefined;
  words.forEach((word, at) => {
    const last = words[at - 1];
    wordNumbers[word.signature] ||= at + 1;
    meaningful[wordNumbers[word.signature]] = Number(word.kind !== 'grammar');
    if (last && (last.kind === 'grammar' || word.kind === 'grammar')) pair(last, word, GRAMMAR_PAIR, false);
    if (word.kind === 'grammar') return;
    if (lastMeaningful)
      pair(lastMeaningful, word, MEANINGFUL_PAIR * Math.sqrt(lastMeaningful.weight * word.weight), true);
    lastMeaningful = word;
  });
  return { weights, cells };
}

/** Fills `places` for `text[start .. end]`, and returns how many. It has no branch, since none could be predicted. */
function findWords(text: Uint16Array, start: number, end: number): number {
  const into = (places = withRoom(places, end - start + 1));
  const numbers = wordNumbers;
  let found = 0;
  let at = start;
  // Unrolled twice, because V8 checks the arrays once for each iteration.
  for (; at + 1 < end; at += 2) {
    const first = numbers[text[at]];
    const second = numbers[text[at + 1]];
    into[found] = ((at - start) << 8) | first;
    found += (first + 255) >> 8;
    into[found] = ((at + 1 - start) << 8) | second;
    found += (second + 255) >> 8;
  }
  if (at < end && numbers[text[at]] !== 0) into[found++] = ((at - start) << 8) | numbers[text[at]];
  return found;
}

/** Adds the pairs of `text[start .. end]` to a row of `counts`, and returns how many of its words are the query's. */
function countPairs(text: Uint16Array, start: number, end: number, row: number, weight: number): number {
  const found = findWords(text, start, end);
  const into = counts;
  const from = places;
  let last = from[0];
  let lastMeaningful = meaningful[last & 255] ? last : 0;
  for (let next = 1; next < found; next++) {
    const place = from[next];
    const word = place & 255;
    if ((place >> 8) - (last >> 8) === 1 && (meaningful[word] & meaningful[last & 255]) === 0) {
      into[row + pairNumbers[((last & 255) << 8) | word]] += weight;
    }
    last = place;
    if (meaningful[word] === 0) continue;
    if ((place >> 8) - (lastMeaningful >> 8) <= REACH)
      into[row + pairNumbers[((lastMeaningful & 255) << 8) | word]] += weight;
    lastMeaningful = place;
  }
  return found;
}

/** Raises the scores of the contenders that share pairs of words with the query, or whose name it spells out. */
export function rewardPhrases(terms: readonly Term[], contenders: readonly Contender[]): void {
  const words = terms.filter(({ kind }) => kind !== 'prefix' && kind !== 'compound').slice(0, MOST_WORDS);
  const { weights, cells } = pairUp(words);
  const pairs = weights.length;
  counts = withRoom(counts, pairs * contenders.length);

  const nameShares = contenders.map(({ segment: { text, fieldStarts }, doc }, rank) => {
    const name = doc * TEXT_FIELDS;
    const row = rank * pairs;
    const named = countPairs(text, fieldStarts[name], fieldStarts[name + 1], row, 2);
    countPairs(text, fieldStarts[name + 1], fieldStarts[name + 2], row, 2);
    countPairs(text, fieldStarts[name + 2], fieldStarts[name + 3], row, 1);
    return named / (fieldStarts[name + 1] - fieldStarts[name] || 1);
  });

  for (let pair = 1; pair < pairs; pair++) {
    let holders = 0;
    for (let rank = 0; rank < contenders.length; rank++) if (counts[rank * pairs + pair] > 0) holders++;
    if (holders === 0) continue;
    // A pair that many contenders have does little to tell them apart.
    const weight = weights[pair] / Math.cbrt(holders);
    for (let rank = 0; rank < contenders.length; rank++) {
      const count = counts[rank * pairs + pair];
      if (count > 0) contenders[rank].score += (weight * count) / (count + 1);
    }
  }
  contenders.forEach((contender, rank) => (contender.score *= 1 + WHOLE_NAME * nameShares[rank]));

  counts.fill(0, 0, pairs * contenders.length);
  for (const { signature } of words) wordNumbers[signature] = 0;
  for (const cell of cells) pairNumbers[cell] = 0;
}
