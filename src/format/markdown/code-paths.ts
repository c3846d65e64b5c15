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
/** How such a variable ends, and the characters that it can end with. */
const AFTER_VARIABLE = /(?:[}>]|_DIR|_ROOT|_PATH)"?$/;
const ENDS_VARIABLE = new Set(Array.from('}>"RTH', (character) => character.charCodeAt(0)));
/** A file has an ending. A pattern, or a blank to fill in, does not match. */
const FILE = /[\w.@/\xc0-\u1fff\u3040-\ud7ff-]{1,300}\.[a-z][a-z\d]{0,7}(?=[\s`"'#:;)|]|$)/y;
const STARTS_WORD = /(?:^|[\s`"'(])(?:\.\/)?$/;
const RUNS =
  /(?:(?:^|[\s`(])(?:python[\d.]*|(?:ba|z)?sh|node|deno run|bun(?: run)?|tsx|ts-node|uv run|ruby|perl|pwsh|Rscript|source)(?: +--?[\w-]+)* +|^\s*(?:\$ )?|(?:&&|\|) +)["']?(?:\.\/)?$/;
const SHELL = /^(?:(?:ba|z)?sh|shell|console|powershell|!)?$/i;

/** The files that start with one of `folders`, or with a variable for the skill's folder or the plugin's, in order. */
export function codePaths(text: string, folders: ReadonlySet<string>, isWanted: (path: string) => boolean): CodePath[] {
  const found: CodePath[] = [];
  let languageAt: ReturnType<typeof fencedBlockFinder> | undefined;
  for (const offset of startsIn(text, folders)) {
    FILE.lastIndex = offset;
    const path = FILE.exec(text)?.[0];
    if (!path || text.startsWith('](', offset - 2)) continue;
    const [before, after] = lineAround(text, offset, offset + path.length);
    const stem = before.endsWith('/') ? before.slice(0, -1).slice(-40) : '';
    const base = SKILL_FOLDER.test(stem) ? 'skill' : PLUGIN_FOLDER.test(stem) ? 'plugin' : undefined;
    if (!(base || STARTS_WORD.test(before.slice(-3))) || !isWanted(path)) continue;
    const language = (languageAt ??= fencedBlockFinder(text))(offset);
    const isInSpan = language === undefined && before.split('`').length % 2 === 0 && after.includes('`');
    const isRun = !before.endsWith('`') && RUNS.test(before);
    // A block without a language is as often a listing or sample output, in which a path starts a line too.
    const isCommand =
      language !== undefined && SHELL.test(language) && (base || (isRun && (language || before.trim())));
    if (isInSpan || isCommand) found.push({ path, base, isRun, offset });
  }
  return found;
}

/** Searching for slashes is several times as quick as searching for each folder's name. */
function startsIn(text: string, folders: ReadonlySet<string>): number[] {
  const starts: number[] = [];
  const names = [...folders];
  for (let slash = text.indexOf('/'); slash >= 0; slash = text.indexOf('/', slash + 1)) {
    const last = text.charCodeAt(slash - 1);
    for (const name of names)
      if (name.charCodeAt(name.length - 1) === last && text.endsWith(name, slash)) starts.push(slash - name.length);
    if (ENDS_VARIABLE.has(last) && AFTER_VARIABLE.test(text.slice(Math.max(0, slash - 6), slash)))
      starts.push(slash + 1);
  }
  return starts;
}

/** What stands on the line before and after a stretch of text. */
export function lineAround(text: string, start: number, end = start): [before: string, after: string] {
  const before = text.slice(Math.max(0, start - LINE_REACH), start);
  const after = text.slice(end, end + LINE_REACH);
  return [before.slice(before.lastIndexOf('\n') + 1), after.split('\n', 1)[0]];
}
