import { posix } from 'node:path';
import { unescape } from 'node:querystring';

const LONGEST_TEXT_BYTES = 1 << 20;
const UPWARD_PATH = /(?<![\w.])(?:\.\.\/)+[\p{L}\p{N}_.@%+/-]*/gu;

/** Instructions and scripts name the files that they need. Data does not. */
export function isReadForPaths(path: string, size = 0): boolean {
  return size <= LONGEST_TEXT_BYTES && /\.(md|(ba|z)?sh|py|[cm]?[jt]s|rb)$/i.test(path);
}

/**
 * The paths that a skill's file at `path` names outside the skill, each from the skill's folder. An author may count
 * from the file or from that folder, so both readings are given.
 */
export function pathsNamedAbove(text: string, path: string): string[] {
  const typed = new Set(Array.from(text.matchAll(UPWARD_PATH), ([each]) => unescape(each).replace(/(?<=\w)\.+$/, '')));
  const readings = [...typed].flatMap((each) => [posix.normalize(each), posix.join(posix.dirname(path), each)]);
  return [...new Set(readings.map((each) => each.replace(/\/$/, '')))].filter((each) => each.startsWith('../'));
}
