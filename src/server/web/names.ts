import { hash } from 'node:crypto';
import { flatId } from '../../catalog/ids.ts';
import type { Skill } from '../../catalog/skill.ts';
import { MAX_SKILL_NAME_LENGTH } from '../../format/specification.ts';
import type { SkillView } from '../../skills/api.ts';
import { listOf, perRevision } from '../../skills/per-revision.ts';

/** A skill's name in a URL or an index. It is one valid skill name, even for an id with a prefix. */
export function webNameOf({ id }: Skill): string {
  const name = flatId(id);
  if (name.length <= MAX_SKILL_NAME_LENGTH) return name;
  return `${name.slice(0, MAX_SKILL_NAME_LENGTH - 9).replace(/-$/, '')}-${hash('sha256', id).slice(0, 8)}`;
}

const prefixedByWebName = perRevision((view) => {
  const prefixed = listOf(view).filter(({ id }) => id.includes('/'));
  return new Map(prefixed.map((skill) => [webNameOf(skill), skill]));
});

/** Takes a web name, an id or a name as written. */
export function skillAt(view: SkillView, name: string): Skill {
  const skill = view.get(name);
  if (skill?.id === name) return skill;
  return prefixedByWebName(view).get(name) ?? view.require(name);
}
