import { isAbsolute, sep } from 'node:path';
import type { Diagnostic } from '../../errors.ts';
import type { Skills } from '../../skills/api.ts';
import type { Grant } from './policy.ts';

/** These tell of a second skill. */
const OF_A_NAMESAKE = new Set(['duplicate-name', 'shadowed']);

/** Those at a place that the grant covers, whether or not a skill has loaded there. One of unknown place is left out. */
export function visibleDiagnostics(skills: Skills, grant: Grant): Diagnostic[] {
  const all = skills.list();
  const seesAll = all.every(grant.sees);
  const onDisk = all.filter(({ path, location }) => path !== location);
  const roots = [...new Set(onDisk.map(({ path, location }) => path.slice(0, -location.length)))];

  /** Several, where one source lies inside another. */
  function locationsOf(path: string): string[] {
    if (!isAbsolute(path)) return [path];
    return roots.flatMap((root) => ((path + sep).startsWith(root) ? path.slice(root.length).replaceAll(sep, '/') : []));
  }
  return skills.diagnostics.filter(({ code, path }) => {
    const locations = locationsOf(path);
    return locations.length > 0 && locations.every(grant.covers) && (seesAll || !OF_A_NAMESAKE.has(code));
  });
}
