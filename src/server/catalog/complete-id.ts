import type { Skill } from '../../catalog/skill.ts';

/** The ids that start with what was typed, then those that hold it. */
export function completeId(skills: Skill[], typed: string): string[] {
  const wanted = typed.trim().toLowerCase().replaceAll(' ', '-');
  const ids = skills.map(({ id }) => id).filter((id) => id.includes(wanted));
  return [...ids.filter((id) => id.startsWith(wanted)), ...ids.filter((id) => !id.startsWith(wanted))];
}
