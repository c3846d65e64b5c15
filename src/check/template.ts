import { locator } from '../format/fault.ts';
import { fieldPosition } from '../format/read-document.ts';
import type { Reading } from '../format/read-skill.ts';
import type { Observation } from './finding.ts';

/** What `skillway new` writes for the author to replace. */
export const TEMPLATE = {
  description: 'Replace this with what the skill does and when to use it.',
  opening: 'Say what a good result looks like, and what an agent would not know without this skill.',
  steps: ['Name the first thing to do.', 'Say how to tell that the work is right.'],
};

/** How the templates of other tools start a description. */
const OTHER_TEMPLATES = /^(?:\[?TODO(?::|\]|$)|Replace with description|A brief description of what this skill does)/;

export function unfilledTemplate(reading: Reading): Observation[] {
  const { header, text, body } = reading;
  if (!header) return [];
  const code = 'unfilled-template';
  if (header.description.includes(TEMPLATE.description) || OTHER_TEMPLATES.test(header.description)) {
    const message = "The description is still a template's placeholder, so no agent can tell when to use the skill.";
    return [
      { code, message, hint: 'Say what the skill does and when to use it.', ...fieldPosition(reading, 'description') },
    ];
  }
  const offset = [TEMPLATE.opening, ...TEMPLATE.steps].map((line) => body.indexOf(line)).find((at) => at >= 0);
  if (offset === undefined) return [];
  const position = locator(text)(text.length - body.length + offset);
  return [
    {
      code,
      message: "This is still a template's placeholder.",
      hint: 'Replace it with your instructions.',
      ...position,
    },
  ];
}
