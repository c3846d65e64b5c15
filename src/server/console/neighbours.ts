import type { Skill } from '../../catalog/skill.ts';
import type { SkillView } from '../../skills/api.ts';
import { followPath } from '../../skills/links.ts';

/** By a path such as `../tides/notes.md`: the skill that it leads into, and the path there. */
export type Neighbours = Record<string, { skill: string; file: string }>;

/** Where paths from a skill's folder lead, among the skills of the view. */
export function neighboursOf(view: SkillView, from: Skill, paths: string[]): Neighbours {
  const found = paths.flatMap((path) => {
    const target = followPath(view, from, path);
    return target ? [[path, { skill: target.skill.id, file: target.file }]] : [];
  });
  return Object.fromEntries(found);
}
