import { availableSkills, type DisclosurePromptEntry, skillElement, type SkillPromptEntry } from '../skills-prompt.ts';
import { parseSkillContent } from './parse.ts';
import { DEFAULT_READ_TOOL } from './read-tool.ts';
import type { SkillContent } from './types.ts';

export interface SkillPromptSource {
  content: SkillContent;
  location?: string;
}

export interface DisclosureInstructionOptions {
  /** Default: `read_skill`. */
  toolName?: string;
}

/**
 * The `<available_skills>` block. An entry with `content` is parsed first, which may throw.
 *
 * @example
 * const block = toPrompt([{ name: 'tides', description: 'Gives tide times.', location: 'skills/tides/SKILL.md' }]);
 */
export function toPrompt(entries: readonly (SkillPromptEntry | SkillPromptSource)[]): string {
  const resolved = entries.map((entry) =>
    'description' in entry ? entry : { ...parseSkillContent(entry.content).properties, location: entry.location },
  );
  return availableSkills(resolved.map((entry) => skillElement(entry)).join(''));
}

/**
 * The `<available_skills>` block, with the names of each skill's resources.
 *
 * @example
 * const block = toDisclosurePrompt([{ name: 'tides', description: 'Gives tide times.', resources: ['ports'] }]);
 */
export function toDisclosurePrompt(entries: readonly DisclosurePromptEntry[]): string {
  return availableSkills(entries.map((entry) => skillElement(entry, entry.resources)).join(''));
}

/**
 * Tells a model how to use the tool of `toReadToolSchema`.
 *
 * @example
 * const instructions = toDisclosureInstructions({ toolName: 'read_skill' });
 */
export function toDisclosureInstructions({ toolName = DEFAULT_READ_TOOL }: DisclosureInstructionOptions = {}): string {
  return [
    'Skills hold instructions for particular tasks. Read one before you do a task that it describes.',
    `Call ${toolName} with a skill name to read its overview.`,
    `Then call ${toolName} with the skill name and a resource name for more detail.`,
  ].join('\n');
}
