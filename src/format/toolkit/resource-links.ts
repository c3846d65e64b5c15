import { pathOf, relativeLinks } from '../markdown/links.ts';
import type { SkillBody } from './types.ts';

export interface ResourceLink {
  name: string;
  path: string;
}

/** Outside a link, only a path under one of the customary folders is taken for a file of the skill. */
const BARE_PATH =
  /(?<![\p{L}\p{N}_./\\~$@-])(?:\.\/)?(?:scripts|references?|assets|lib|templates|shared|curl|examples|rules|agents|eval-viewer)\/[^\s`'"<>()[\]{}|，。、；：）]+/gu;

function isSafe(path: string): boolean {
  return !/[\\\0]/.test(path) && path.split('/').every((step) => step !== '' && step !== '.' && step !== '..');
}

/**
 * The files that a body refers to: its links and images in order, then bare paths such as `scripts/run.sh`.
 *
 * @example
 * extractResourceLinks('See [ports](ports.md).'); // [{ name: 'ports', path: 'ports.md' }]
 */
export function extractResourceLinks(body: SkillBody): ResourceLink[] {
  const links = relativeLinks(body);
  const linked = new Set(links.map((link) => link.path));
  // A bare path stops at a space or a bracket, where a link's destination goes on.
  const cutShort = new Set(links.map((link) => link.path.split(/[\s()[\]]/, 1)[0]));
  const bare = Array.from(body.matchAll(BARE_PATH), ([typed]) => pathOf(typed).replace(/(?<![.,;:!*])[.,;:!*]+$/, ''))
    .filter((path) => !linked.has(path) && !cutShort.has(path))
    .map((path) => ({ name: path, path }));
  const found = [...links, ...bare].filter(({ name, path }) => name && isSafe(path));
  return [...new Map(found.map(({ name, path }) => [`${name}\0${path}`, { name, path }])).values()];
}
