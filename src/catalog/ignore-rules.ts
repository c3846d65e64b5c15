import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import ignore, { type Ignore } from 'ignore';
import { LRUCache } from 'lru-cache';
import { MAIN_FILE } from './source.ts';

/** One of git's files of ignore rules. */
export interface RuleFile {
  /** Where its patterns start: empty, or a POSIX path that ends in a slash. */
  folder: string;
  text: string;
  ignoreCase: boolean;
  patterns: Ignore;
}

/** The files that apply in one folder, the weakest first. */
export type IgnoreRules = readonly RuleFile[];

export const IGNORE_FILE = '.gitignore';

/** Compiled patterns remember every path that they were asked of, so none stays long. */
const compiled = new LRUCache<string, Ignore>({ max: 64, ttl: 60_000 });

function compile({ folder, text, ignoreCase }: Omit<RuleFile, 'patterns'>): RuleFile {
  const key = `${ignoreCase}${text}`;
  let patterns = compiled.get(key);
  if (!patterns) compiled.set(key, (patterns = ignore({ allowRelativePaths: true, ignoreCase }).add(text)));
  return { folder, text, ignoreCase, patterns };
}

export function ruleFile(folder: string, bytes: Uint8Array, ignoreCase = true): RuleFile {
  // Not `fatal`: one bad byte in a comment must not let out what the other lines hide.
  const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8').decode(bytes);
  return compile({ folder, text: text.normalize().replaceAll('\r\n', '\n'), ignoreCase });
}

/** Each folder on the way to a path, the outermost first. */
const foldersOf = (path: string): string[] =>
  [...path.matchAll(/\/(?=.)/g)].map(({ index }) => path.slice(0, index + 1));

/** As in git, the innermost file that has a say decides. */
function hidingRule(rules: IgnoreRules, path: string): { file: RuleFile; pattern: string } | undefined {
  for (const file of rules.toReversed()) {
    if (path === file.folder || !path.startsWith(file.folder)) continue;
    const inside = path.slice(file.folder.length).normalize();
    let verdict = file.patterns.test(inside);
    const folders = verdict.ignored ? foldersOf(inside) : [];
    if (folders.length > 0 && file.patterns.ignores(folders.at(-1)!)) {
      // Another file has let the folder in again, which the library cannot know.
      const exceptions = folders.map((folder) => `\n!/${folder.replace(/[*?[\\]/g, '\\$&')}`);
      verdict = compile({ ...file, text: file.text + exceptions.join('') }).patterns.test(inside);
    }
    if (verdict.ignored) return { file, pattern: verdict.rule!.pattern };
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
    const { file, pattern } = rule;
    const text = file.text
      .split('\n')
      .filter((line) => line !== pattern)
      .join('\n');
    if (text === file.text) break;
    rules = rules.map((each) => (each === file ? compile({ ...file, text }) : each));
  }
  return rules;
}

function rulesAmong(files: ReadonlyMap<string, Uint8Array>): IgnoreRules {
  return [...files.keys()]
    .filter((path) => `/${path}`.endsWith(`/${IGNORE_FILE}`))
    .sort((a, b) => a.length - b.length)
    .map((path) => ruleFile(path.slice(0, -IGNORE_FILE.length), files.get(path)!));
}

const ignoredBy = (rules: IgnoreRules) => (path: string) =>
  rules.length > 0 && [...foldersOf(path), path].some((step) => isIgnored(rules, step));

/** Tells which of a skill's files git ignores, given the content of at least its `.gitignore` files, by path. */
export function isIgnoredAmong(files: ReadonlyMap<string, Uint8Array>): (path: string) => boolean {
  return ignoredBy(rulesAmong(files));
}

/** Tells which of them are withheld for that: the same, but for a rule that hides the whole skill. */
export function isWithheldAmong(files: ReadonlyMap<string, Uint8Array>): (path: string) => boolean {
  return ignoredBy(sparingSkill(rulesAmong(files), ''));
}
