import { isAbsolute, sep } from 'node:path';
import { OF_A_WHOLE_SOURCE } from '../../catalog/source.ts';
import type { Diagnostic } from '../../errors.ts';
import { sift } from '../../pace.ts';
import type { Skills } from '../../skills/api.ts';
import { listOf, perRevision } from '../../skills/per-revision.ts';
import { rootsOf } from '../../catalog/source-roots.ts';
import type { Grant } from './policy.ts';

/** These diagnostics reveal that a second skill exists. */
const OF_A_NAMESAKE = new Set(['duplicate-name', 'shadowed']);

const rootsIn = perRevision((skills) => rootsOf(listOf(skills)));

/**
 * The diagnostics that a caller with this grant may see. They are those at a path that the grant covers, whether or not
 * a skill loaded there, and those about a whole source, which `/healthz` reveals anyway. A diagnostic whose path is
 * unknown is left out.
 */
export async function visibleDiagnostics(skills: Skills, grant: Grant): Promise<Diagnostic[]> {
  const [roots, all] = [rootsIn(skills), listOf(skills)];

  /** A path has several locations if one source lies inside another. */
  function locationsOf(path: string): string[] {
    if (!isAbsolute(path)) return [path];
    return roots.flatMap((root) => ((path + sep).startsWith(root) ? path.slice(root.length).replaceAll(sep, '/') : []));
  }
  const covered = await sift(skills.diagnostics, ({ code, path }) => {
    if (OF_A_WHOLE_SOURCE.has(code)) return true;
    const locations = locationsOf(path);
    return locations.length > 0 && locations.every(grant.covers);
  });
  const discreet = covered.filter(({ code }) => !OF_A_NAMESAKE.has(code));
  if (discreet.length === covered.length) return covered;
  return (await sift(all, (skill) => !grant.sees(skill))).length > 0 ? discreet : covered;
}
