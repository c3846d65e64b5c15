import { RE2JS } from 're2js';
import { explain, SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { Pace } from '../../pace.ts';
import type { Finder, ToolText } from './ranking.ts';
import { simplePattern } from './simple-pattern.ts';
import { isNowhere } from './steps.ts';
import { anyText, type Sieve, Trigrams } from './trigrams.ts';

/** In the tools' own order. Case is ignored, and a pattern may match anywhere. */
export function patternFinder(tools: readonly ToolText[]): Finder {
  const texts = tools.map(({ name, description, parameters }) =>
    `${name} ${description} ${parameters}`.replace(/\s+/g, ' ').trim().toLowerCase(),
  );
  const index = new Trigrams(texts);
  return async (pattern, limit) => {
    if (pattern.length > limits.patternLength)
      throw new SkillwayError('pattern-too-large', `A pattern can hold at most ${limits.patternLength} characters.`);
    const { sieve, matches } = matcherOf(pattern, index);
    const pace = new Pace();
    let deadline = performance.now() + limits.patternMs;
    const found: number[] = [];
    for (let block = 0; block < index.blocks; block++) {
      for (let left = sieve(block); left !== 0; left &= left - 1) {
        const id = block * 32 + 31 - Math.clz32(left & -left);
        if (id >= texts.length || (matches(texts[id]) && found.push(id) === limit)) return found;
        if (!pace.due) continue;
        const timeLeft = deadline - performance.now();
        if (timeLeft < 0) throw tooSlow();
        await pace.rest();
        // What other requests took meanwhile is not the pattern's fault.
        deadline = performance.now() + timeLeft;
      }
    }
    return found;
  };
}

const tooSlow = (): SkillwayError =>
  new SkillwayError('pattern-too-large', `The pattern takes longer than the limit of ${limits.patternMs} ms.`);

function matcherOf(pattern: string, index: Trigrams): { sieve: Sieve; matches: (text: string) => boolean } {
  const simple = simplePattern(pattern, index);
  if (simple) return { sieve: simple.sieve, matches: (text) => !isNowhere(simple.advance(text, 0)) };
  const compiled = compile(pattern);
  return { sieve: anyText, matches: (text) => compiled.test(text) };
}

function compile(pattern: string): RE2JS {
  let compiled: RE2JS;
  try {
    compiled = RE2JS.compile(pattern, RE2JS.CASE_INSENSITIVE);
  } catch (cause) {
    const hint = 'The syntax is RE2, which has no lookaround and no backreferences.';
    throw new SkillwayError('invalid-pattern', `${explain(cause).replace('`(?i)', '`')}.`, { hint, cause });
  }
  if (compiled.programSize() <= limits.patternSteps) return compiled;
  throw new SkillwayError(
    'pattern-too-large',
    `The pattern's repeats expand past the limit of ${limits.patternSteps} steps.`,
  );
}
