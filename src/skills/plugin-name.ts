import { folderNameOf } from '../catalog/layout.ts';
import type { Skill } from '../catalog/skill.ts';

/**
 * The skill that `plugin:skill` means. A server, a database or an install does not say which plugin a skill was in,
 * so such a skill answers to any plugin's name, as long as no other has its own.
 */
export function findInPlugin(
  qualified: string,
  skills: readonly Skill[],
  isVisible: (skill: Skill) => boolean,
): Skill | undefined {
  const [, plugin, name] = /^([\w.-]+):([^\s:]+)$/.exec(qualified) ?? [];
  if (!plugin) return undefined;
  const isNamed = (skill: Skill): boolean =>
    skill.name === name || skill.id === name || (skill.plugin?.name === plugin && folderNameOf(skill) === name);
  const namesakes = skills.filter((skill) => isNamed(skill) && isVisible(skill));
  const own = namesakes.find((skill) => skill.plugin?.name === plugin);
  return own ?? (namesakes.length === 1 && !namesakes[0].plugin ? namesakes[0] : undefined);
}
