import { SkillwayError } from '../errors.ts';
import { escapeXml } from './escape-xml.ts';
import { estimateTokens } from './estimate-tokens.ts';

export interface SkillPromptEntry {
  name: string;
  description: string;
  location?: string;
}

export interface DisclosurePromptEntry extends SkillPromptEntry {
  /** Names that the model may pass to the read tool. */
  resources?: readonly string[];
}

export interface SkillsPromptOptions {
  /** The most tokens that the block may take, by `estimateTokens`. Unlimited by default. */
  budget?: number;
}

const element = (tag: string, text?: string) => (text ? `<${tag}>\n${escapeXml(text)}\n</${tag}>\n` : '');

export function skillElement({ name, description, location }: SkillPromptEntry, resources?: readonly string[]): string {
  const required = `<name>\n${escapeXml(name)}\n</name>\n<description>\n${escapeXml(description)}\n</description>\n`;
  return `<skill>\n${required}${element('location', location)}${element('resources', resources?.join(', '))}</skill>\n`;
}

export const availableSkills = (elements: string): string => `<available_skills>\n${elements}</available_skills>`;

/**
 * The `<available_skills>` block. Skills go in whole and in order, and one that does not fit is `omitted`.
 *
 * @example
 * const { text, omitted } = skillsPrompt([{ name: 'tides', description: 'Gives tide times.' }], { budget: 2000 });
 */
export function skillsPrompt<Skill extends SkillPromptEntry>(
  skills: readonly Skill[],
  { budget = Infinity }: SkillsPromptOptions = {},
): { text: string; omitted: Skill[] } {
  const least = estimateTokens(availableSkills(''));
  if (!(budget >= least)) {
    throw new SkillwayError(
      'invalid-budget',
      `The budget must be at least ${least} tokens, the size of an empty block.`,
    );
  }
  let elements = '';
  const omitted: Skill[] = [];
  for (const skill of skills) {
    const longer = elements + skillElement(skill);
    if (estimateTokens(availableSkills(longer)) <= budget) elements = longer;
    else omitted.push(skill);
  }
  return { text: availableSkills(elements), omitted };
}
