import type { Skill } from '../../catalog/skill.ts';
import { sift } from '../../pace.ts';

/** The ids that start with what was typed, then those that hold it. */
export async function completeId(
  skills: readonly Skill[],
  typed: string,
  isOffered: (skill: Skill) => boolean,
): Promise<string[]> {
  const wanted = typed.trim().toLowerCase().replaceAll(' ', '-');
  const [starting, holding] = [[] as string[], [] as string[]];
  for (const { id } of await sift(skills, (skill) => skill.id.includes(wanted) && isOffered(skill)))
    (id.startsWith(wanted) ? starting : holding).push(id);
  return starting.concat(holding);
}
