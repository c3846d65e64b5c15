import { idOf } from './corpus.ts';
import type { Routable } from './candidate.ts';
import { NO_SKILL } from './prompt.ts';

/** Quotes, emphasis and closing punctuation around a name. */
const WRAPPING = /^[\s"'`*_“”‘’「」[(<>-]+|[\s"'`*_“”‘’「」\])>.。!]+$/g;
/** What may stand before the name, as in "Skill: x" or "The best skill is x". */
const LEAD_IN =
  /^(?:(?:the|best|right|chosen|matching|skill|name|answer|is|i|i['’]d|would|think|choose|pick|use)[:\s]+)+/i;
const LONGEST_ANSWER = 500;

/** The offered skill that a model's reply names on its first line, unless a later line names another. */
export function skillNamedIn<S extends Routable>(reply: string, offered: readonly S[]): S | undefined {
  // Reasoning models that run locally put their thoughts in front.
  const answer = reply
    .split('</think>')
    .at(-1)!
    .trim()
    .replace(/^```\w*\n/, '');
  if (answer.length > LONGEST_ANSWER || answer.includes(NO_SKILL)) return undefined;
  const [skill, ...others] = answer.split('\n').map((line) => skillCalled(line.trim(), offered));
  return others.every((other) => !other || other === skill) ? skill : undefined;
}

/** A line that says anything more than a name, or anything else, names no skill. */
function skillCalled<S extends Routable>(answer: string, offered: readonly S[]): S | undefined {
  const bare = answer.replace(WRAPPING, '');
  const readings = [
    answer,
    bare,
    bare
      .replace(LEAD_IN, '')
      .replace(/ skill$/, '')
      .replace(WRAPPING, ''),
  ];
  for (const reading of readings.filter(Boolean)) {
    const skill =
      offered.find((each) => idOf(each) === reading) ??
      offered.find((each) => [idOf(each), each.name].some((name) => name.toLowerCase() === reading.toLowerCase()));
    if (skill) return skill;
  }
  return undefined;
}
