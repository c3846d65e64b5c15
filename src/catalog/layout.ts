// Which files make a skill, in any source that is laid out as folders.
import { basename, dirname } from 'node:path';
import { type Entry, MAIN_FILE } from './source.ts';

const LONE_SUFFIX = '.skill.md';

/** Names the installed skills of a project or a user, and their files. */
export const LOCK_FILE = 'skillway-lock.json';

/** Holds the manifest of a Claude Code plugin or marketplace. */
export const PLUGIN_FOLDER = '.claude-plugin';

/** `SKILL.md` in any letter case. */
export function isMainFile(name: string): boolean {
  return name.length === MAIN_FILE.length && name.toLowerCase() === 'skill.md';
}

/** `*.skill.md`: a skill with no supporting files. */
export function isLoneFile(name: string): boolean {
  return name.toLowerCase().endsWith(LONE_SUFFIX) && !name.startsWith('.');
}

/** The main file among a folder's names, the exact spelling first. */
export function mainFileAmong(names: readonly string[]): string | undefined {
  return names.includes(MAIN_FILE) ? MAIN_FILE : names.filter(isMainFile).sort()[0];
}

/** The name that its place gives a skill: its folder's, or the stem of a lone file. */
export function folderNameOf({ file, location }: Pick<Entry, 'file' | 'location'>): string | undefined {
  const path = file ?? location;
  const name = basename(path);
  if (isLoneFile(name)) return name.slice(0, -LONE_SUFFIX.length);
  const folder = basename(dirname(path));
  return isMainFile(name) && folder !== '.' ? folder : undefined;
}

const sortKeyOf = (path: string): string => path.replaceAll('/', '\0');
const compareKeys = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** Orders paths segment by segment, the same on every machine. */
export function comparePaths(a: string, b: string): number {
  return compareKeys(sortKeyOf(a), sortKeyOf(b));
}

/** In the order of `comparePaths`, with each key made only once. */
export function sortedByPath<Item>(items: readonly Item[], pathOf: (item: Item) => string): Item[] {
  return items
    .map((item) => ({ item, key: sortKeyOf(pathOf(item)) }))
    .sort((a, b) => compareKeys(a.key, b.key))
    .map(({ item }) => item);
}
