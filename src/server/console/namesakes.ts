import type { Skill } from '../../catalog/skill.ts';
import type { SkillView } from '../../skills/api.ts';

const MOST = 10;

export type Namesake = Pick<Skill, 'id' | 'description' | 'manualOnly'>;

/** For a person who knows part of a name, the shortest first. Search would skip manual-only skills. */
export function namesakes(skills: SkillView, part: string): Namesake[] {
  const wanted = part.trim().replace(/^\//, '').toLowerCase();
  return skills
    .list()
    .filter(({ id, name }) => wanted && (id.includes(wanted) || name.toLowerCase().includes(wanted)))
    .sort((a, b) => a.id.length - b.id.length)
    .slice(0, MOST)
    .map(({ id, description, manualOnly }) => ({ id, description, manualOnly }));
}
