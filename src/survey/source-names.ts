import { sep } from 'node:path';
import { publicProvenance } from '../catalog/provenance.ts';
import type { Skill } from '../catalog/skill.ts';
import { listOf, perRevision } from '../skills/per-revision.ts';
import { rootsOf } from '../catalog/source-roots.ts';

/** What to call each skill's source, without giving away a path on this machine. */
export const sourceNamesIn = perRevision((view): ((skill: Skill) => string) => {
  const names = new Map<string, string>();
  for (const root of rootsOf(listOf(view)).sort()) {
    const [name = 'skills', parent] = root.split(sep).filter(Boolean).reverse();
    // ".claude/skills" says more than "skills".
    const short = parent?.startsWith('.') ? `${parent}/${name}` : name;
    const taken = new Set(names.values());
    let unique = short;
    for (let nth = 2; taken.has(unique); nth++) unique = `${short} (${nth})`;
    names.set(root, unique);
  }
  const nameOf = ({ id, origin, path, location }: Skill): string =>
    (view.get(id) && publicProvenance(view.provenance(id))?.source) ??
    origin ??
    names.get(path.slice(0, -location.length)) ??
    'this server';
  // A skill's provenance costs a look at its lock file.
  const known = new Map<Skill, string>();
  return (skill) => known.get(skill) ?? known.set(skill, nameOf(skill)).get(skill)!;
});
