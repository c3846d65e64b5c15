import type { Skill } from '../catalog/skill.ts';
import type { SkillView } from './api.ts';

/** A catalog of more skills is never listed whole, so a server need not wait to read them. */
export const MOST_LISTED_SKILLS = 100;

/** What the tool definitions and instructions may cost in all, in tokens. */
const DEFAULT_BUDGET = 1500;

/** Held back for the four tools' own definitions and the instructions. */
const FIXED_TOKENS = 750;
/** Cautious for English, and about right for the three-byte characters of Chinese and Japanese. */
const BYTES_PER_TOKEN = 3.3;

/** A skill on one line, so that no description can pass for another entry. */
export function skillLine({ id, description, origin }: Skill, longest = 1024): string {
  const text = description.replace(/\s{2,}|[^\S ]/g, ' ');
  const shown = text.length > longest ? `${text.slice(0, longest).replace(/[\ud800-\udbff]$/, '')}…` : text;
  return `- ${id}${origin ? ` (from ${origin})` : ''}${longest > 0 ? `: ${shown}` : ''}`;
}

/**
 * The list of skills in a tool's description: the whole catalog if it fits the budget, and otherwise the pinned skills.
 * Descriptions are shortened to keep the list within `room` characters.
 */
export function listing(skills: SkillView, budget = DEFAULT_BUDGET, room = Infinity): string {
  const fits = (text: string): boolean =>
    Buffer.byteLength(JSON.stringify(text)) / BYTES_PER_TOKEN <= budget - FIXED_TOKENS;
  const section = (title: string, listed: Skill[], longest?: number): string =>
    listed.length > 0 ? `\n\n${title}\n${listed.map((skill) => skillLine(skill, longest)).join('\n')}` : '';

  const fitsRoom = (text: string): boolean => text.length <= room && fits(text);
  const shortened = (title: string, listed: Skill[]): string | undefined =>
    [1024, 400, 200, 150, 100, 75, 50, 0].map((longest) => section(title, listed, longest)).find(fitsRoom);

  const all: Skill[] = [];
  for (const skill of skills.list()) if (!skill.manualOnly && all.push(skill) > MOST_LISTED_SKILLS) break;
  const isAffordable = all.length <= MOST_LISTED_SKILLS && fits(section('All the skills:', all));
  const whole = isAffordable ? shortened('All the skills:', all) : undefined;
  if (whole !== undefined) return whole;

  const pinned = skills.pinned.filter((skill) => !skill.manualOnly);
  const title = 'Some of the skills; search_skills finds the others:';
  while (pinned.length > 0 && !fitsRoom(section(title, pinned, 0))) pinned.pop();
  return shortened(title, pinned) ?? '';
}
