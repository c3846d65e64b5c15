import { basename, dirname, isAbsolute, sep } from 'node:path';
import { isMainFile } from '../catalog/layout.ts';
import type { SkillView } from '../skills/api.ts';
import { listOf, perRevision } from '../skills/per-revision.ts';
import { rootsOf } from '../catalog/source-roots.ts';

/** How Node's errors quote a path. */
const QUOTED_PATH = /(?<=')(?:\/|[A-Z]:\\|\\\\).*(?=')/s;

const rootsIn = perRevision((view) => rootsOf(listOf(view)));

/** Turns a path on this machine into a POSIX path in its source. */
export function pathInSource(view: SkillView, path: string): string {
  if (path.includes('://')) return '';
  if (!isAbsolute(path)) return path;
  const root = rootsIn(view).find((each) => (path + sep).startsWith(each));
  if (root) return path.slice(root.length).replaceAll(sep, '/');
  // No skill of this source has loaded, so there is no telling where the source begins.
  return isMainFile(basename(path)) ? `${basename(dirname(path))}/${basename(path)}` : basename(path);
}

/** Replaces the local paths in a text with paths in the sources. */
export function withPlaces(view: SkillView, text: string): string {
  const unquoted = text.replace(QUOTED_PATH, (path) => pathInSource(view, path));
  return rootsIn(view).reduce((rest, root) => (root === sep ? rest : rest.replaceAll(root, '')), unquoted);
}
