// Fills in the placeholders that a host would fill in if it loaded the skill itself.
import { folderNameOf } from '../catalog/layout.ts';
import type { Skill } from '../catalog/skill.ts';
import { SkillwayError } from '../errors.ts';
import { loadCommandsOf } from '../format/load-commands.ts';
import { codeFinder } from '../format/markdown/code.ts';
import { formatBytes, limits } from '../limits.ts';

export interface Filling {
  /** The skill's folder, where the reader has one. */
  folder?: string;
  pluginRoot?: string;
  /** What the skill was called with. It fills `$ARGUMENTS`, and its words fill `$0`, `$1` and named arguments. */
  arguments?: string;
  /** For a skill that was chosen rather than called: the user's request. It fills `$ARGUMENTS` alone. */
  request?: string;
}

type Template = Pick<Skill, 'frontmatter'> & Partial<Pick<Skill, 'location'>> & { body: string };

const variable = (name: string): string => String.raw`\$\{${name}(?::?-[^{}\n]{0,200})?\}|\$${name}\b`;
const PLUGIN_ROOT = variable('CLAUDE_PLUGIN_ROOT');
const PLACEHOLDER = new RegExp(
  [
    // In a script, ${baseDir} and {{baseDir}} are the script's own.
    String.raw`(?<skillDir>${variable('CLAUDE_SKILL_DIR')}|(?<![$\{])\{baseDir\})`,
    String.raw`(?<pluginRoot>${PLUGIN_ROOT})(?<inPlugin>/skills/[\w-]+)?`,
    String.raw`\$ARGUMENTS\[(?<index>\d{1,2})\]`,
    String.raw`(?<all>\$ARGUMENTS\b|\$\{ARGUMENTS\})`,
    // $1.50 and $2M are amounts.
    String.raw`(?<!\\)\$(?<position>\d)(?!\w|[.,]\d)`,
    String.raw`(?<!\\)\$(?<name>[A-Za-z_]\w*(?:-\w+)*)`,
  ].join('|'),
  'g',
);
const IN_PLUGIN = new RegExp(String.raw`(?:${PLUGIN_ROOT})"?/((?:skills/)?\w[\w.-]*)`, 'g');
const OF_MONEY = /\$\d[\d.,]*\d|\b(costs?|pric(es?|ing)|free|paid|revenue|savings|budget|USD)\b/i;
const WORD = /"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g;

const NOTES = {
  commands: 'The commands marked with ! were not run. Run one yourself if you need its output and it is safe to.',
  skillDir: "${CLAUDE_SKILL_DIR} and {baseDir} stand for the skill's folder, which holds its supporting files.",
  pluginRoot:
    "${CLAUDE_PLUGIN_ROOT} stands for the folder of the skill's plugin, which is not available here. Its skills/NAME " +
    'is the skill of that name.',
  words: "$0, $1 and the like stand for the skill's arguments, in order. Take those that are left from the request.",
};

/** The body with its placeholders filled in, and notes for the model on those that could not be. */
export function fillPlaceholders(skill: Template, filling: Filling): { text: string; notes: string[] } {
  const { body, frontmatter, location = '' } = skill;
  // To be safe, `loadCommandsOf` also matches the end of `Hello, ${name}!`. Such a match needs no note.
  const hasCommands = loadCommandsOf(body).some(({ index }) => /^[\s"'(:=*]?$/.test(body.charAt(index - 1)));
  const notes = new Set(hasCommands ? [NOTES.commands] : []);
  if (!body.includes('$') && !body.includes('{baseDir}')) return { text: body, notes: [...notes] };

  const { folder, pluginRoot, arguments: given, request } = filling;
  const words = Array.from(given?.matchAll(WORD) ?? [], ([word, double, single]) => double ?? single ?? word);
  const names = [frontmatter.arguments]
    .flat()
    .flatMap((each) => (typeof each === 'string' ? each.split(/[\s,]+/) : []));
  const isDeclared = 'arguments' in frontmatter || 'argument-hint' in frontmatter || body.includes('$ARGUMENTS');
  const isInCode = codeFinder(body);
  const ownPlace = `/skills/${folderNameOf({ location })}`;
  const left = (note: string): undefined => void notes.add(note);
  const word = (at: number): string | undefined => words[at] ?? left(NOTES.words);
  const mayCount = !isDeclared && words.length > 0 && !OF_MONEY.test(body);
  let countsFromZero = false;

  function valueOf(found: Record<string, string | undefined>, offset: number): string | undefined {
    if (found.skillDir) return folder ?? left(NOTES.skillDir);
    if (found.pluginRoot) {
      if (pluginRoot) return pluginRoot + (found.inPlugin ?? '');
      return folder && found.inPlugin === ownPlace ? folder : left(NOTES.pluginRoot);
    }
    if (found.all) return given ?? request ?? "<the user's request>";
    if (found.index) return word(Number(found.index));
    if (found.name) return names.includes(found.name) ? word(names.indexOf(found.name)) : undefined;
    if (isDeclared) return word(Number(found.position));
    // If the skill declares no arguments, $1 is usually a shell script's own argument, or a price.
    countsFromZero ||= mayCount && found.position === '0' && !isInCode(offset);
    return countsFromZero && !isInCode(offset) ? words[Number(found.position)] : undefined;
  }

  let inserted = 0;
  const text = body.replace(PLACEHOLDER, (written: string, ...rest) => {
    const value = valueOf(rest.at(-1), rest.at(-3));
    if ((inserted += value?.length ?? 0) <= limits.fileBytes) return value ?? written;
    const limit = formatBytes(limits.fileBytes);
    throw new SkillwayError('prompt-too-large', `With its arguments, the skill would pass the limit of ${limit}.`);
  });
  return { text, notes: [...notes] };
}

/** The files and folders at the top of its plugin that a body names, and the plugin's skills that it names. */
export function namedInPlugin(body: string): string[] {
  return [...new Set(Array.from(body.matchAll(IN_PLUGIN), ([, path]) => path.replace(/\.+$/, '')))];
}
