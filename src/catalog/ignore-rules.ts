import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import ignore, { type Ignore } from 'ignore';
import { LRUCache } from 'lru-cache';
import { MAIN_FILE } from './source.ts';

/** Consecutive lines from one of git's files of ignore rules. */
interface RuleGroup {
  /** Where its patterns start: empty, or a POSIX path that ends in a slash. */
  folder: string;
  text: string;
  ignoreCase: boolean;
  patterns: Ignore;
  /** A path that this does not match is matched by none of the patterns. */
  fixedParts: RegExp;
}

/** The rules that apply in one folder, the weakest first. */
export type IgnoreRules = readonly RuleGroup[];

export const IGNORE_FILE = '.gitignore';

/** The library tries every rule on every path, so a long file is cut into groups that can be skipped with one test. */
const GROUP_OF_LINES = /(?:[^\n]*\n?){1,64}/g;

/** Compiled patterns cache every path that they have tested, so none is kept for long. */
const compiled = new LRUCache<string, Pick<RuleGroup, 'patterns' | 'fixedParts'>>({ max: 256, ttl: 60_000 });

function compile({ folder, text, ignoreCase }: Pick<RuleGroup, 'folder' | 'text' | 'ignoreCase'>): RuleGroup {
  const key = `${ignoreCase}${text}`;
  const known = compiled.get(key);
  if (known) return { folder, text, ignoreCase, ...known };
  const patterns = ignore({ allowRelativePaths: true, ignoreCase }).add(text);
  const lines = text.split('\n').filter((line) => line && line[0] !== '#');
  const fixedParts = new RegExp(lines.map((line) => fixedPartOf(line).replaceAll('.', '\\.')).join('|'), 'i');
  compiled.set(key, { patterns, fixedParts });
  return { folder, text, ignoreCase, patterns, fixedParts };
}

/** The longest run of plain characters that a pattern asks for, before any class or escape. It may be empty. */
function fixedPartOf(pattern: string): string {
  const runs = pattern.replace(/[[\\].*/s, '').split(/[^\w.-]/);
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest)).slice(0, 100);
}

export function ruleFile(folder: string, bytes: Uint8Array, ignoreCase = true): IgnoreRules {
  // Not `fatal`, because one bad byte in a comment must not expose what the other lines hide.
  const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8').decode(bytes);
  const groups = text.normalize().replaceAll('\r\n', '\n').match(GROUP_OF_LINES)!;
  return groups.filter(Boolean).map((lines) => compile({ folder, text: lines, ignoreCase }));
}

/** Each folder on the way to a path, the outermost first. */
const foldersOf = (path: string): string[] =>
  [...path.matchAll(/\/(?=.)/g)].map(({ index }) => path.slice(0, index + 1));

/** As in git, the last matching rule decides. */
function hidingRule(rules: IgnoreRules, path: string): { group: RuleGroup; pattern: string } | undefined {
  for (const group of rules.toReversed()) {
    if (path === group.folder || !path.startsWith(group.folder)) continue;
    const inside = path.slice(group.folder.length).normalize();
    if (!group.fixedParts.test(inside)) continue;
    let verdict = group.patterns.test(inside);
    const folders = verdict.ignored ? foldersOf(inside) : [];
    if (folders.length > 0 && group.patterns.ignores(folders.at(-1)!)) {
      // Another group has un-ignored the folder, which the library cannot know.
      const exceptions = folders.map((folder) => `\n!/${folder.replace(/[*?[\\]/g, '\\$&')}`);
      verdict = compile({ ...group, text: group.text + exceptions.join('') }).patterns.test(inside);
    }
    if (verdict.ignored) return { group, pattern: verdict.rule!.pattern };
    if (verdict.unignored) return undefined;
  }
  return undefined;
}

/** For a path in a folder that is not ignored itself. A folder's path ends in a slash. */
export function isIgnored(rules: IgnoreRules, path: string): boolean {
  return hidingRule(rules, path) !== undefined;
}

/** Drops each rule that hides the skill in `folder` as a whole, such as `.agents/` or `*`. */
export function sparingSkill(rules: IgnoreRules, folder: string): IgnoreRules {
  const main = folder + MAIN_FILE;
  const hidingAll = (): ReturnType<typeof hidingRule> => {
    for (const above of foldersOf(main)) {
      const rule = hidingRule(rules, above);
      if (rule) return rule;
    }
    // `*.md` hides the main file, but not its neighbour of another name.
    return hidingRule(rules, main) && hidingRule(rules, `${folder}any.neighbour`);
  };
  for (let rule; (rule = hidingAll());) {
    const { group, pattern } = rule;
    const text = group.text
      .split('\n')
      .filter((line) => line !== pattern)
      .join('\n');
    if (text === group.text) break;
    rules = rules.map((each) => (each === group ? compile({ ...group, text }) : each));
  }
  return rules;
}

function rulesAmong(files: ReadonlyMap<string, Uint8Array>): IgnoreRules {
  return [...files.keys()]
    .filter((path) => `/${path}`.endsWith(`/${IGNORE_FILE}`))
    .sort((a, b) => a.length - b.length)
    .flatMap((path) => ruleFile(path.slice(0, -IGNORE_FILE.length), files.get(path)!));
}

const ignoredBy = (rules: IgnoreRules) => (path: string) =>
  rules.length > 0 && [...foldersOf(path), path].some((step) => isIgnored(rules, step));

/** Tells which of a skill's files git ignores, given the content of at least its `.gitignore` files, by path. */
export function isIgnoredAmong(files: ReadonlyMap<string, Uint8Array>): (path: string) => boolean {
  return ignoredBy(rulesAmong(files));
}

/** Tells which of them are withheld for that reason. A rule that ignores the whole skill withholds nothing. */
export function isWithheldAmong(files: ReadonlyMap<string, Uint8Array>): (path: string) => boolean {
  return ignoredBy(sparingSkill(rulesAmong(files), ''));
}
