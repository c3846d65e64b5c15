import { RE2JS } from 're2js';
import { explain, SkillwayError } from '../../errors.ts';
import type { Finder, ToolText } from './ranking.ts';

const LONGEST_PATTERN = 500;
/** Matching is linear in the text and in the compiled pattern, which `{1000}` makes large. */
const LARGEST_PROGRAM = 2000;
const LONGEST_SEARCH_MS = 1000;

/** Most patterns that models write are words, joined by `.*` and `|`. */
const WORDS_ONLY = /^(?:[\w |-]|\.\*)*$/;

/** In the tools' own order. Case is ignored, and a pattern may match anywhere. */
export function patternFinder(tools: readonly ToolText[]): Finder {
  const texts = tools.map(({ name, description, parameters }) =>
    `${name} ${description} ${parameters}`.replace(/\s+/g, ' ').trim().toLowerCase(),
  );
  const findWords = wordFinder(texts);
  return (pattern, limit) => {
    if (pattern.length > LONGEST_PATTERN)
      throw new SkillwayError('pattern-too-large', `A pattern can hold at most ${LONGEST_PATTERN} characters.`);
    return WORDS_ONLY.test(pattern) ? findWords(pattern, limit) : scan(texts, compile(pattern), limit);
  };
}

function compile(pattern: string): RE2JS {
  let compiled: RE2JS;
  try {
    compiled = RE2JS.compile(pattern, RE2JS.CASE_INSENSITIVE);
  } catch (cause) {
    const hint = 'The syntax is RE2, which has no lookaround and no backreferences.';
    throw new SkillwayError('invalid-pattern', `${explain(cause)}.`, { hint, cause });
  }
  if (compiled.programSize() <= LARGEST_PROGRAM) return compiled;
  throw new SkillwayError(
    'pattern-too-large',
    `The pattern's repeats expand past the limit of ${LARGEST_PROGRAM} steps.`,
  );
}

function scan(texts: readonly string[], pattern: RE2JS, limit: number): number[] {
  const deadline = performance.now() + LONGEST_SEARCH_MS;
  const found: number[] = [];
  for (let id = 0; id < texts.length && found.length < limit; id++) {
    if (pattern.test(texts[id])) found.push(id);
    if (performance.now() > deadline)
      throw new SkillwayError(
        'pattern-too-large',
        `The pattern takes longer than the limit of ${LONGEST_SEARCH_MS} ms.`,
      );
  }
  return found;
}

/** Answers `WORDS_ONLY` patterns, looking only at the texts that hold their rarest run of three characters. */
function wordFinder(texts: readonly string[]): Finder {
  const holders = new Map<string, number[]>();
  for (const [id, text] of texts.entries()) {
    for (let at = 0; at + 3 <= text.length; at++) {
      const run = text.slice(at, at + 3);
      const ids = holders.get(run);
      if (!ids) holders.set(run, [id]);
      else if (ids.at(-1) !== id) ids.push(id);
    }
  }
  const everyId = [...texts.keys()];

  function findInOrder(words: string[], limit: number): number[] {
    let candidates = everyId;
    for (const word of words) {
      for (let at = 0; at + 3 <= word.length; at++) {
        const ids = holders.get(word.slice(at, at + 3)) ?? [];
        if (ids.length < candidates.length) candidates = ids;
      }
    }
    const found: number[] = [];
    for (const id of candidates) if (holdsInOrder(texts[id], words) && found.push(id) === limit) break;
    return found;
  }

  return (pattern, limit) => {
    const choices = pattern.toLowerCase().split('|');
    const found = new Set(choices.flatMap((choice) => findInOrder(choice.split('.*'), limit)));
    return [...found].sort((a, b) => a - b).slice(0, limit);
  };
}

function holdsInOrder(text: string, words: string[]): boolean {
  let from = 0;
  for (const word of words) {
    const at = text.indexOf(word, from);
    if (at < 0) return false;
    from = at + word.length;
  }
  return true;
}
