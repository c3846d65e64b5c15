import { existsSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { isLoneFile } from '../catalog/layout.ts';
import type { Entry } from '../catalog/source.ts';
import { locator } from '../format/fault.ts';
import { relativeLinks } from '../format/markdown/links.ts';
import type { Reading } from '../format/read-skill.ts';
import type { Observation } from './finding.ts';

/** `[text](url)` and `[text]({path})` are blanks for the model to fill in. A file has an ending or a folder. */
const isPlaceholder = (path: string): boolean => /[{}<>$*…]|\.{3}|^www\./.test(path) || !/\.\w|\//.test(path);

/** Links in the body that lead to nothing that goes with the skill. `paths` are the skill's files. */
export function missingFiles({ text, body }: Reading, paths: readonly string[], { file }: Entry): Observation[] {
  const files = paths.map((path) => path.normalize());
  const known = new Set(files);
  const isMissing = (typed: string): boolean => {
    const path = posix.normalize(typed).normalize().replace(/\/$/, '');
    if (isPlaceholder(typed) || path === '.' || known.has(path)) return false;
    // A link may lead to a neighbour, which is not among the skill's own files.
    if (file && (path.startsWith('..') || isLoneFile(posix.basename(file))))
      return !existsSync(join(dirname(file), path));
    return !files.some((each) => each.startsWith(`${path}/`));
  };
  const locate = locator(text);
  const firstLinks = new Map(
    relativeLinks(body, isMissing)
      .toReversed()
      .map((link) => [link.path, link]),
  );
  return [...firstLinks.values()]
    .sort((a, b) => a.offset - b.offset)
    .map(({ path, offset }) => ({
      code: 'missing-file',
      message: `The link to "${path}" leads to no file of the skill.`,
      hint: hintFor(path, files, file),
      ...locate(text.length - body.length + offset),
    }));
}

function hintFor(path: string, files: string[], mainFile?: string): string {
  const name = posix.basename(path.replaceAll('\\', '/')).toLowerCase();
  const near = files.find((each) => posix.basename(each).toLowerCase() === name && !path.startsWith('..'));
  if (near) return `Did you mean "${near}"?`;
  const isLeftOut = mainFile && existsSync(join(dirname(mainFile), path));
  return isLeftOut ? 'The file is there, but is ignored or never served.' : 'Add the file, or correct the link.';
}
