import { folderNameOf } from '../catalog/layout.ts';
import type { Skill } from '../catalog/skill.ts';

/**
 * Finds the skill that `plugin:skill` means. A skill from a server, a database or an install has no record of its
 * plugin, so it matches any plugin name, as long as no other skill has the same name.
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
