import type { Skill } from '../../catalog/skill.ts';
import { skillLine } from '../listing.ts';

/** Under 400 tokens, also for Chinese or Japanese at three bytes a token. */
const MOST_BYTES = 1100;
const DESCRIPTION_LENGTHS = [400, 300, 240, 200, 160, 120, 80, 40, 0];

export interface ContextOptions {
  /** What the host calls the MCP server. Default: `skillway`. */
  server?: string;
  /** The main file of a skill that the host lists itself, and so loads without the server. */
  nativeFile?: (skill: Skill) => string | undefined;
}

/** What the prompt hook adds for these suggestions: an instruction and a line for each, or nothing. */
export function hookContext(skills: readonly Skill[], options: ContextOptions = {}): string {
  if (skills.length === 0) return '';
  const { server = 'skillway', nativeFile } = options;
  const files = skills.map((skill) => nativeFile?.(skill));
  const instruction = [
    'These skills may fit this request, best first. Before you do anything else, load the one that fits and follow it.',
    files.includes(undefined) && `To load one, call load_skill on the MCP server "${server}" with its id as the name.`,
    files.some(Boolean) && 'Load one that has a file with your own skill tool, or read the file.',
    'If none fits, go on without.',
  ].filter(Boolean);
  const lineOf = (skill: Skill, file: string | undefined, length: number): string =>
    // Hosts wrap the context in tags, which a description must not be able to close.
    `${skillLine(skill, length)}${file ? ` (file: ${JSON.stringify(file)})` : ''}`.replaceAll('<', '&lt;');
  const fitting = DESCRIPTION_LENGTHS.map((length) =>
    [instruction.join(' '), ...skills.map((skill, at) => lineOf(skill, files[at], length))].join('\n'),
  ).find((text) => Buffer.byteLength(text) <= MOST_BYTES);
  return fitting ?? hookContext(skills.slice(0, -1), options);
}
