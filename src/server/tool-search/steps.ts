// The parts of a simple pattern. Each takes all the places that a match has reached to all those that it can reach
// next, in one pass over them, so nothing backtracks.
import { anyText, type Sieve, type Trigrams } from './trigrams.ts';

/** Offsets in a text, ascending. A lone number stands for every offset from there on. */
export type Places = number | number[];

export interface Step {
  advance(text: string, from: Places): Places;
  sieve: Sieve;
}

export type CharacterTest = (code: number) => boolean;

export const isNowhere = (places: Places): boolean => typeof places !== 'number' && places.length === 0;

function listed(text: string, places: Places): number[] {
  if (typeof places !== 'number') return places;
  const all = [];
  for (let at = places; at <= text.length; at++) all.push(at);
  return all;
}

export function literal(wanted: string, index: Trigrams): Step {
  return {
    sieve: index.sieve(wanted),
    advance(text, from) {
      const ends = [];
      if (typeof from === 'number')
        for (let at = from - 1; (at = text.indexOf(wanted, at + 1)) >= 0;) ends.push(at + wanted.length);
      else for (const at of from) if (text.startsWith(wanted, at)) ends.push(at + wanted.length);
      return ends;
    },
  };
}

/** From `least` to `most` characters that pass the test. With no upper bound, `least` is 0 or 1. */
export function run(test: CharacterTest, least: number, most: number): Step {
  return {
    sieve: anyText,
    advance(text, from) {
      const ends = [];
      let reached = -1;
      for (let at of listed(text, from)) {
        if (at < reached && most === Infinity) continue;
        if (least === 0 && at > reached) ends.push((reached = at));
        for (let count = 1, code; count <= most && (code = text.codePointAt(at)) !== undefined && test(code); count++) {
          at += code > 0xffff ? 2 : 1;
          if (count >= least && at > reached) ends.push((reached = at));
        }
      }
      return ends;
    },
  };
}

/** `.*` */
export const gap: Step = { sieve: anyText, advance: (_, from) => (typeof from === 'number' ? from : from[0]) };

export const start: Step = { sieve: anyText, advance: (text, from) => (gap.advance(text, from) === 0 ? [0] : []) };

export function assertion(holds: (text: string, at: number) => boolean): Step {
  return { sieve: anyText, advance: (text, from) => listed(text, from).filter((at) => holds(text, at)) };
}

export function sequence(steps: readonly Step[]): Step {
  const sieves = steps.map(({ sieve }) => sieve).filter((sieve) => sieve !== anyText);
  return {
    sieve(block) {
      let left = -1;
      for (let at = 0; left !== 0 && at < sieves.length; at++) left &= sieves[at](block);
      return left;
    },
    advance(text, places) {
      for (const step of steps) if (isNowhere((places = step.advance(text, places)))) break;
      return places;
    },
  };
}

export function either(first: Step, second: Step): Step {
  return {
    sieve: (block) => first.sieve(block) | second.sieve(block),
    advance: (text, from) => union(text, first.advance(text, from), second.advance(text, from)),
  };
}

export function optional(step: Step): Step {
  return { sieve: anyText, advance: (text, from) => union(text, from, step.advance(text, from)) };
}

function union(text: string, some: Places, others: Places): Places {
  if (isNowhere(some) || isNowhere(others)) return isNowhere(some) ? others : some;
  return [...new Set([...listed(text, some), ...listed(text, others)])].sort((a, b) => a - b);
}
