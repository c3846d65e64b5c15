import type { Skill } from '../catalog/skill.ts';
import { isHiddenFromAgents } from '../catalog/visibility.ts';
import type { SkillDefinition } from './skill.ts';

export type SkillHeader = Pick<Skill, 'name' | 'description' | 'frontmatter' | 'metadata' | 'manualOnly'>;

export function definitionOf(header: SkillHeader): SkillDefinition {
  const { name, description, frontmatter, metadata, manualOnly } = header;
  const hints = [frontmatter.triggerHint ?? metadata.triggerHint].flat().filter((hint) => typeof hint === 'string');
  return {
    name,
    description,
    triggerHint: hints.join(', ') || undefined,
    visible: !manualOnly && !isHiddenFromAgents(header),
  };
}
