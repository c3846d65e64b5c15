import { existsSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import type { Bundle } from '../catalog/bundle.ts';
import { isLoneFile } from '../catalog/layout.ts';
import { namedIn } from '../catalog/withheld.ts';
import { locator } from '../format/fault.ts';
import { relativeLinks } from '../format/markdown/links.ts';
import type { Reading } from '../format/read-skill.ts';
import type { Observation } from './finding.ts';

/** `[text](url)` and `[text]({path})` are blanks for the model to fill in. A file has an ending or a folder. */
const isPlaceholder = (path: string): boolean => /[{}<>$*…]|\.{3}|^www\./.test(path) || !/\.\w|\//.test(path);

/** Links in the body that lead to nothing that goes with the skill. `file` is the main file, if it is on this machine. */
export function missingFiles({ text, body }: Reading, bundle: Bundle<unknown>, file?: string): Observation[] {
  const files = Array.from(bundle.files.keys(), (path) => path.normalize());
  let known: Set<string> | undefined;
  const isMissing = (typed: string): boolean => {
    const path = posix.normalize(typed).normalize().replace(/\/$/, '');
    known ??= new Set(files.flatMap(withFolders));
    if (isPlaceholder(typed) || path === '.' || known.has(path)) return false;
    // Another rule says why.
    if (namedIn(typed, bundle.withheld).length > 0 && body.includes(typed)) return false;
    // A link may lead to a neighbour, which is not among the skill's own files.
    const isOutside = file && (path.startsWith('..') || isLoneFile(basename(file)));
    return !isOutside || !existsSync(join(dirname(file), path));
  };
  const links = relativeLinks(body, isMissing);
  if (links.length === 0) return [];
  const byName = new Map(files.map((path) => [nameOf(path), path]));
  const firstLinks = new Map(links.toReversed().map((link) => [link.path, link]));
  const locate = locator(text);
  return [...firstLinks.values()]
    .sort((a, b) => a.offset - b.offset)
    .map(({ path, offset }) => ({
      code: 'missing-file',
      message: `The link to "${path}" leads to no file of the skill.`,
      hint: hintFor(path, byName.get(nameOf(path))),
      ...locate(text.length - body.length + offset),
    }));
}

const nameOf = (path: string): string => path.split(/[\\/]/).at(-1)!.toLowerCase();
const withFolders = (path: string): string[] =>
  path.split('/').map((_, depth, steps) => steps.slice(0, depth + 1).join('/'));

function hintFor(path: string, near?: string): string {
  return near && !path.startsWith('..') ? `Did you mean "${near}"?` : 'Add the file, or correct the link.';
}
