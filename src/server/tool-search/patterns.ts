import { RE2JS } from 're2js';
import { explain, SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { Pace } from '../../pace.ts';
import type { Finder, ToolText } from './ranking.ts';

/** In the tools' own order. Case is ignored, and a pattern may match anywhere. */
export function patternFinder(tools: readonly ToolText[]): Finder {
  const texts = tools.map(({ name, description, parameters }) =>
    `${name} ${description} ${parameters}`.replace(/\s+/g, ' ').trim(),
  );
  return async (pattern, limit) => {
    if (pattern.length > limits.patternLength)
      throw new SkillwayError('pattern-too-large', `A pattern can hold at most ${limits.patternLength} characters.`);
    const compiled = compile(pattern);
    const pace = new Pace();
    let deadline = performance.now() + limits.patternMs;
    const found: number[] = [];
    for (const [id, text] of texts.entries()) {
      if (compiled.test(text) && found.push(id) === limit) break;
      if (!pace.due) continue;
      const timeLeft = deadline - performance.now();
      if (timeLeft < 0) throw tooSlow();
      await pace.rest();
      // The time that other requests took meanwhile does not count against the pattern.
      deadline = performance.now() + timeLeft;
    }
    return found;
  };
}

const tooSlow = (): SkillwayError =>
  new SkillwayError('pattern-too-large', `The pattern takes longer than the limit of ${limits.patternMs} ms.`);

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
