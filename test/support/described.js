import { memorySource } from 'skillway';
import { opened } from './catalog.js';

/** A catalog of `{ name: description }` or `{ name: { description, body, ...header fields } }`. */
export function catalogOf(skills) {
  const files = Object.entries(skills).map(([name, skill], at) => {
    const { body = '', ...fields } = typeof skill === 'string' ? { description: skill } : skill;
    const header = Object.entries({ name, ...fields }).map(([field, value]) => `${field}: ${JSON.stringify(value)}\n`);
    return [`skill-${at}/SKILL.md`, `---\n${header.join('')}---\n${body}`];
  });
  return opened(memorySource(Object.fromEntries(files)));
}

/** Skills about nothing that a test asks for. */
export const fillers = (count, description = (at) => `Maintains widget${at} with gadget${at % 7}.`) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`filler${at}`, description(at)]));
