import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import ignore, { type Ignore } from 'ignore';

/** The `.gitignore` files that apply in one folder of a skill, the outermost first. */
export type IgnoreRules = readonly { folder: string; patterns: Ignore }[];

export const IGNORE_FILE = '.gitignore';

/** `folder` is the file's place in the skill: empty, or a POSIX path that ends in a slash. */
export function withIgnoreFile(rules: IgnoreRules, folder: string, bytes: Uint8Array): IgnoreRules {
  // Not `fatal`: one bad byte in a comment must not let out what the other lines hide.
  const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8').decode(bytes);
  return [...rules, { folder, patterns: ignore({ allowRelativePaths: true }).add(text.normalize()) }];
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
