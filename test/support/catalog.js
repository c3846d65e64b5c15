import { openSkills } from 'skillway';
import { onTestFinished } from 'vitest';
import { skillText } from './folders.js';

/** A catalog that is closed when the running test ends. */
export async function opened(source, options) {
  const skills = await openSkills(source, options);
  onTestFinished(() => skills.close());
  return skills;
}

export const idsOf = (skills) => skills.list().map(({ id }) => id);

export const codesOf = (skills) => skills.diagnostics.map(({ code }) => code);

/** The files of `count` skills that share some words and differ in others. */
export function manySkills(count) {
  const skill = (n) =>
    skillText(`skill-${n}`, `Handles topic${n % 7} and area${n % 31}.`, { body: `word${n} `.repeat(1 + (n % 5)) });
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [`skill-${n}/SKILL.md`, skill(n)]));
}
