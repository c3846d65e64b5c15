import type { Skill } from '../catalog/skill.ts';
import type { SkillDefinition } from './skill.ts';

export type SkillHeader = Pick<Skill, 'name' | 'description' | 'frontmatter' | 'metadata' | 'manualOnly'>;

/** `visible: false` keeps a skill even from `/name`, unlike `disable-model-invocation`. */
export function isHidden({ frontmatter, metadata }: SkillHeader): boolean {
  return String(frontmatter.visible ?? metadata.visible) === 'false';
}

export function definitionOf(header: SkillHeader): SkillDefinition {
  const { name, description, frontmatter, metadata, manualOnly } = header;
  const hints = [frontmatter.triggerHint ?? metadata.triggerHint].flat().filter((hint) => typeof hint === 'string');
  return { name, description, triggerHint: hints.join(', ') || undefined, visible: !manualOnly && !isHidden(header) };
}
