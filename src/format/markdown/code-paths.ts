// Paths that a text names in backticks or in commands. They are found from their first folder outwards, which is quick.
import { fencedBlockFinder } from './code.ts';

export interface CodePath {
  /** As typed, from its first folder on. */
  path: string;
  /** What the text puts before it: a variable for the skill's folder or the plugin's, or nothing of the kind. */
  base?: 'skill' | 'plugin';
  /** Whether it is the program of a command. */
  isRun: boolean;
  offset: number;
}

/** How far the search for the start or the end of a line goes. It keeps the work linear. */
const LINE_REACH = 400;
const SKILL_FOLDER =
  /(?:\$\{?(?:CLAUDE_)?SKILL_(?:DIR|ROOT|PATH)\}?|\{baseDir\}|[<{]skill[-_ ](?:dir|directory|root|path)[>}])"?$/i;
const PLUGIN_FOLDER = /\$\{?CLAUDE_PLUGIN_ROOT\}?"?$/;
const AFTER_VARIABLE = /[}>"RTH]\//g;
/** A file has an ending. A pattern, or a blank to fill in, does not match. */
const FILE =
  /(?:[\p{L}\p{N}_.@-]{1,99}\/){0,9}[\p{L}\p{N}_@-][\p{L}\p{N}_.@-]{0,99}\.[a-z][a-z\d]{0,7}(?=[\s`"'#:;)|]|$)/uy;
const STARTS_WORD = /(?:^|[\s`"'(])(?:\.\/)?$/;
const RUNS =
  /(?:(?:^|[\s`(])(?:python[\d.]*|(?:ba|z)?sh|node|deno run|bun(?: run)?|tsx|ts-node|uv run|ruby|perl|pwsh|Rscript|source)(?: +--?[\w-]+)* +|^\s*(?:\$ )?|(?:&&|\|) +)["']?(?:\.\/)?$/;
const SHELL = /^(?:(?:ba|z)?sh|shell|console|powershell|!)?$/i;

/** The files that start with one of `folders`, or with a variable for the skill's folder or the plugin's, in order. */
export function codePaths(text: string, folders: Iterable<string>, isWanted: (path: string) => boolean): CodePath[] {
  const starts = new Set<number>();
  for (const folder of folders)
    for (let at = text.indexOf(`${folder}/`); at >= 0; at = text.indexOf(`${folder}/`, at + 1)) starts.add(at);
  for (const { index } of text.matchAll(AFTER_VARIABLE)) starts.add(index + 2);

  const found: CodePath[] = [];
  const named = new Set(folders);
  let languageAt: ReturnType<typeof fencedBlockFinder> | undefined;
  for (const offset of [...starts].sort((a, b) => a - b)) {
    FILE.lastIndex = offset;
    const path = FILE.exec(text)?.[0];
    if (!path || !isWanted(path)) continue;
    const [before, after] = lineAround(text, offset, offset + path.length);
    const stem = before.endsWith('/') ? before.slice(0, -1).slice(-40) : '';
    const base = SKILL_FOLDER.test(stem) ? 'skill' : PLUGIN_FOLDER.test(stem) ? 'plugin' : undefined;
    if (!base && !(named.has(path.split('/')[0]) && STARTS_WORD.test(before))) continue;
    const language = (languageAt ??= fencedBlockFinder(text))(offset);
    const isInSpan = language === undefined && before.split('`').length % 2 === 0 && after.includes('`');
    const isRun = isInSpan ? /[^`]$/.test(before) && RUNS.test(before) : RUNS.test(before);
    // A block without a language is as often a listing or sample output, in which a path starts a line too.
    const isCommand =
      language !== undefined && SHELL.test(language) && (base || (isRun && (language || before.trim())));
    if (isInSpan || isCommand) found.push({ path, base, isRun, offset });
  }
  return found;
}

/** What stands on the line before and after a stretch of text. */
export function lineAround(text: string, start: number, end = start): [before: string, after: string] {
  const before = text.slice(Math.max(0, start - LINE_REACH), start);
  return [before.slice(before.lastIndexOf('\n') + 1), text.slice(end, end + LINE_REACH).split('\n', 1)[0]];
}
