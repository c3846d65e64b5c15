// Compiling a pattern for RE2 costs more than a whole request, so the syntax that searches commonly use is read here.
import {
  assertion,
  type CharacterTest,
  either,
  gap,
  literal,
  optional,
  run,
  sequence,
  start,
  type Step,
} from './steps.ts';
import type { Trigrams } from './trigrams.ts';

/** A run of plain characters, a group's opening, a plain class, an escape or one character; then any quantifier. */
const TOKEN =
  /([\w ,:/-]+(?![*+?{])|\((?:\?:)?|\[\^?(?:[\w .,:/-]|\\[wds])+\]|\\.|.)(?:([*+?]|\{[1-9]?\d(?:,[1-9]?\d)?\})\??)?/gs;
const PLAIN = /^[\w ,:/-]/;
const CLASS_ITEM = /\\.|.-.|./g;
const ONE_CHARACTER = /^(?:[\w ,:/-]|\\[!-/:-@[-^`{-~])$/;
/** A character costs a step for each counted repeat, so a larger pattern is left to RE2 and its limit. */
const LARGEST_SIZE = 500;

const between = (low: string, high: string): CharacterTest => {
  const [least, most] = [low.charCodeAt(0), high.charCodeAt(0)];
  return (code) => code >= least && code <= most;
};
const isDigit = between('0', '9');
const isLetter = between('a', 'z');
const isWordy: CharacterTest = (code) => isLetter(code) || isDigit(code) || code === 0x5f;

/** The texts are in lower case, and their only white space is the space. */
const CLASSES = new Map<string, CharacterTest>([
  ['.', () => true],
  ['\\w', isWordy],
  ['\\d', isDigit],
  ['\\s', (code) => code === 0x20],
  ['\\W', (code) => !isWordy(code)],
  ['\\D', (code) => !isDigit(code)],
  ['\\S', (code) => code !== 0x20],
]);
const ASSERTIONS = new Map([
  ['^', start],
  ['$', assertion((text, at) => at === text.length)],
  ['\\b', assertion((text, at) => isWordy(text.charCodeAt(at - 1)) !== isWordy(text.charCodeAt(at)))],
]);

const REPEATS = new Map([
  [undefined, [1, 1]],
  ['?', [0, 1]],
  ['*', [0, Infinity]],
  ['+', [1, Infinity]],
]);

/** Undefined for any other syntax, valid or not: repeated groups, counts over 99, flags, text beyond ASCII. */
export function simplePattern(pattern: string, index: Trigrams): Step | undefined {
  const groups: Step[][][] = [[[]]];
  const source = pattern.startsWith('(?i)') ? pattern.slice(4) : pattern;
  let size = 0;
  TOKEN.lastIndex = 0;
  for (let found; (found = TOKEN.exec(source));) {
    const [, token, quantifier] = found;
    const [least, most = least] = REPEATS.get(quantifier) ?? quantifier.slice(1, -1).split(',').map(Number);
    if (least > most || (most !== Infinity && (size += most) > LARGEST_SIZE)) return undefined;
    let step;
    if (token[0] === '(' || token === '|') {
      if (quantifier) return undefined;
      if (token === '|') groups.at(-1)!.push([]);
      else groups.push([[]]);
      continue;
    }
    if (token === ')') step = groups.length > 1 && most === 1 ? choice(groups.pop()!) : undefined;
    else if (token === '.' && quantifier === '*') step = gap;
    else if (!quantifier && PLAIN.test(token)) step = literal(token.toLowerCase(), index);
    else if (!quantifier && ASSERTIONS.has(token)) step = ASSERTIONS.get(token);
    else step = runOf(token, least, most);
    if (!step) return undefined;
    const choices = groups.at(-1)!;
    choices.at(-1)!.push(least === 0 && token === ')' ? optional(step) : step);
  }
  return groups.length === 1 ? choice(groups[0]) : undefined;
}

const choice = (choices: Step[][]): Step => choices.map(sequence).reduce(either);

function runOf(token: string, least: number, most: number): Step | undefined {
  const test = characterTest(token);
  return test && run(test, least, most);
}

function characterTest(token: string): CharacterTest | undefined {
  if (token[0] === '[' && token.length > 1) return classTest(token.slice(1, -1));
  if (!ONE_CHARACTER.test(token)) return CLASSES.get(token);
  const wanted = token.slice(-1).toLowerCase();
  return between(wanted, wanted);
}

function classTest(inside: string): CharacterTest | undefined {
  const isNegated = inside[0] === '^';
  const items = inside.slice(Number(isNegated)).match(CLASS_ITEM)!;
  if (items.some((item) => item.length === 3 && (item[0] > item[2] || item[2] === '\\'))) return undefined;
  const tests = items.map((item) => (item[0] === '\\' ? CLASSES.get(item)! : between(item[0], item.at(-1)!)));
  return (code) => tests.some((test) => test(code) || (isLetter(code) && test(code - 0x20))) !== isNegated;
}
