import type { Skill } from '../../catalog/skill.ts';
import { sift } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';
import { listOf } from '../catalog/kept.ts';

const MOST = 10;

export type Namesake = Pick<Skill, 'id' | 'description' | 'manualOnly'>;

/** For a person who knows part of a name, the shortest first. Search would skip manual-only skills. */
export async function namesakes(skills: SkillView, part: string): Promise<Namesake[]> {
  const wanted = part.trim().replace(/^\//, '').toLowerCase();
  if (!wanted) return [];
  const found = await sift(
    listOf(skills),
    ({ id, name }) => id.includes(wanted) || name.toLowerCase().includes(wanted),
  );
  const byLength: Skill[][] = [];
  for (const skill of found)
    if ((byLength[skill.id.length] ??= []).length < MOST) byLength[skill.id.length].push(skill);
  return byLength
    .flat()
    .slice(0, MOST)
    .map(({ id, description, manualOnly }) => ({ id, description, manualOnly }));
}
