import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import ignore, { type Ignore } from 'ignore';
import { LRUCache } from 'lru-cache';

/** The `.gitignore` files that apply in one folder of a skill, the outermost first. */
export type IgnoreRules = readonly { folder: string; patterns: Ignore }[];

export const IGNORE_FILE = '.gitignore';

/** `folder` is the file's place in the skill: empty, or a POSIX path that ends in a slash. */
function withIgnoreFile(rules: IgnoreRules, folder: string, bytes: Uint8Array): IgnoreRules {
  // Not `fatal`: one bad byte in a comment must not let out what the other lines hide.
  const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8').decode(bytes);
  return [...rules, { folder, patterns: ignore({ allowRelativePaths: true }).add(text.normalize()) }];
}

/** By place and content. Compiled patterns remember every path that they were asked of, so none stays long. */
const compiled = new LRUCache<string, IgnoreRules>({ max: 32, ttl: 60_000 });

/** The rules of one `.gitignore` that is read again at every request. */
export function rulesIn(folder: string, bytes: Buffer): IgnoreRules {
  const key = `${folder}\0${bytes.toString('latin1')}`;
  let rules = compiled.get(key);
  if (!rules) compiled.set(key, (rules = withIgnoreFile([], folder, bytes)));
  return rules;
}

/** A folder's path ends in a slash. As in git, the innermost file that has a say decides. */
export function isIgnored(rules: IgnoreRules, path: string): boolean {
  for (const { folder, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(path.slice(folder.length).normalize());
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Tells which of a skill's files are ignored, given the content of at least its `.gitignore` files, by path. */
export function isIgnoredAmong(files: ReadonlyMap<string, Uint8Array>): (path: string) => boolean {
  let all: IgnoreRules = [];
  for (const path of [...files.keys()]
    .filter((each) => `/${each}`.endsWith(`/${IGNORE_FILE}`))
    .sort((a, b) => a.length - b.length)) {
    all = withIgnoreFile(all, path.slice(0, -IGNORE_FILE.length), files.get(path)!);
  }
  const isHidden = (path: string): boolean =>
    isIgnored(
      all.filter(({ folder }) => path !== folder && path.startsWith(folder)),
      path,
    );
  return (path) => [...path.matchAll(/\/|$/g)].some(({ index }) => isHidden(path.slice(0, index + 1)));
}
