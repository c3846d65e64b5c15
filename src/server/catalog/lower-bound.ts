import type { Skill } from '../../catalog/skill.ts';

/** The index of the first skill whose id is not before `id`, in a list that is sorted by id. */
export function lowerBound(skills: readonly Skill[], id: string): number {
  let [low, high] = [0, skills.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (skills[middle].id < id) low = middle + 1;
    else high = middle;
  }
  return low;
}
