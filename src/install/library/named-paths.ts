import { posix } from 'node:path';
import { unescape } from 'node:querystring';

const LONGEST_TEXT_BYTES = 1 << 20;
// Each pattern starts with fixed text and looks back from there. One that starts by looking back is many times slower.
const UPWARD_PATH = /\.\.\/(?<![\w.]\.\.\/)[\p{L}\p{N}_.@%+/-]*/gu;
/** Folders that a repository or a plugin shares among its skills. Others, such as `src`, are the user's project's. */
const ROOTED_PATH =
  /\/(?<=(?:^|[\s(`"'<])(?:\.?\/)?(skills|plugins|scripts|references?|_?shared|_?common|assets|templates)\/)[\w./-]+\.\w+/g;
/** A Markdown link in angle brackets may hold spaces. */
const BRACKETED_PATH = /\.\.\/(?<=\]\(<\.\.\/)[^<>\n#]+/g;
const UPWARDS = ['../', '../../', '../../../', '../../../../'];

/** Instructions and scripts name the files that they need. Data does not. */
export function isReadForPaths(path: string, size = 0): boolean {
  return size <= LONGEST_TEXT_BYTES && /\.(md|(ba|z)?sh|py|[cm]?[jt]s|rb)$/i.test(path);
}

/**
 * The paths that a skill's file at `path` names outside the skill, each from the skill's folder. An author may count
 * from the file or from that folder, so both readings are given.
 */
export function pathsNamedAbove(text: string, path: string): string[] {
  const found = [UPWARD_PATH, BRACKETED_PATH].flatMap((pattern) => text.match(pattern) ?? []);
  const typed = new Set(found.map((each) => unescape(each).replace(/(?<=\w)\.+$/, '')));
  const readings = [...typed].flatMap((each) => [posix.normalize(each), posix.join(posix.dirname(path), each)]);
  return [...new Set(readings.map((each) => each.replace(/\/$/, '')))].filter((each) => each.startsWith('../'));
}

/**
 * The files above a skill that its instructions name from the root of its plugin or repository, as `scripts/run.py`.
 * Each is given from the skill's folder, and so is the path that `exists` is asked about.
 */
export function pathsNamedFromRoot(text: string, path: string, exists: (path: string) => boolean): string[] {
  if (!/\.md$/i.test(path)) return [];
  const typed = new Set(Array.from(text.matchAll(ROOTED_PATH), ([rest, folder]) => folder + rest));
  return [...typed]
    .filter((each) => !exists(each) && !exists(posix.join(posix.dirname(path), each)))
    .flatMap((each) => UPWARDS.map((up) => up + each).find(exists) ?? []);
}
