// The links of a download come from its own list of files, never from the disk, so they mean the same on every system.
import { copyFileSync, existsSync, lstatSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { holdsCredentials } from '../../catalog/credentials.ts';
import { isExcludedPath } from '../../catalog/exclusions.ts';
import type { Diagnostic } from '../../errors.ts';
import { SkillwayError } from '../../errors.ts';
import { formatBytes, limits } from '../../limits.ts';
import type { Pace } from '../../pace.ts';

/** As on Linux. */
const MOST_HOPS = 40;

/** The target of each link as it is written, by the link's POSIX path in the download. */
export type Links = ReadonlyMap<string, string>;

/** Where a path leads once its links are followed, and the links on the way. `..` stands for any place outside. */
export function follow(links: Links, path: string): { real: string | undefined; via: string[] } {
  const via: string[] = [];
  const ahead = path.split('/');
  let real = '';
  for (let name; (name = ahead.shift()) !== undefined;) {
    const next = posix.join(real, name).replace(/^\.$/, '');
    const target = links.get(next);
    if (next === '..') return { real: '..', via };
    if (target === undefined) real = next;
    else if (via.push(next) > MOST_HOPS) return { real: undefined, via };
    else if (/^(\/|[a-z]:)|[\\\0]/i.test(target)) return { real: '..', via };
    else ahead.unshift(...target.split('/'));
  }
  return { real, via };
}

/**
 * Puts these links among the plain files under `top`. One to a file becomes a copy, and any other a junction, since
 * Windows lets everyone make those. Gives a warning for each that is left out, as its target is excluded.
 */
export async function placeLinks(top: string, paths: string[], links: Links, pace: Pace): Promise<Diagnostic[]> {
  const diagnostics: Diagnostic[] = [];
  let copied = 0;
  for (const path of paths) {
    const place = join(top, path);
    const { real } = follow(links, path);
    // Never write a link through another link, nor over a path that differs only in letter case.
    if (follow(links, posix.dirname(path)).via.length > 0 || lstatSync(place, { throwIfNoEntry: false })) continue;
    mkdirSync(dirname(place), { recursive: true });
    const target = real === undefined ? join(top, '.git', 'nowhere') : join(top, real);
    const stats = existsSync(target) ? lstatSync(target) : undefined;
    if (!stats?.isFile()) symlinkSync(target, place, 'junction');
    else if (isExcludedPath(real!) || holdsCredentials(real!, stats.size, () => readFileSync(target))) {
      const message = 'Left out, as the link leads to a file that is withheld.';
      diagnostics.push({ code: 'key-file', severity: 'warning', message, path: place });
    } else if ((copied += stats.size) <= limits.repositoryBytes) copyFileSync(target, place);
    else
      throw new SkillwayError(
        'source-too-large',
        `Its linked files are over the limit of ${formatBytes(limits.repositoryBytes)}.`,
      );
    if (pace.due) await pace.rest();
  }
  return diagnostics;
}
