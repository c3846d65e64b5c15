import { isAbsolute, join, posix } from 'node:path';
import type { Skill } from '../catalog/skill.ts';
import { type Neighbourhood, neighbourhoodOf } from '../check/neighbourhood.ts';
import { isWithin, upwardsFrom } from '../paths.ts';
import type { SkillView } from '../skills/api.ts';
import { listOf, perRevision } from '../skills/per-revision.ts';

const byFolder = perRevision((view) => new Map(listOf(view).map((skill) => [posix.dirname(skill.location), skill])));

/** Runs `work` with a function that tells which files exist near a served skill. `work` may be run twice. */
export async function withNeighbourhood<Result>(
  skills: SkillView,
  skill: Skill,
  work: (isAround: Neighbourhood) => Promise<Result>,
): Promise<Result> {
  if (isAbsolute(skill.path)) return work(onDisk(skill));
  // Listing another skill's files is asynchronous, so the first run only collects the paths that are asked about.
  const answers = new Map<string, boolean | undefined>();
  const first = await work((path) => void answers.set(path, undefined));
  for (const path of answers.keys())
    answers.set(path, await isInCatalog(skills, posix.join(skill.location, '..', path)));
  return [...answers.values()].some((answer) => answer !== undefined) ? work((path) => answers.get(path)) : first;
}

/** A skill's text must not be able to ask about the rest of the server's disk, so only its source and plugin count. */
function onDisk({ path: mainFile, location, plugin }: Skill): Neighbourhood {
  const roots = [join(mainFile, ...location.split('/').map(() => '..')), ...(plugin ? [plugin.root] : [])];
  const isAround = neighbourhoodOf(mainFile);
  return (path) => (roots.some((root) => isWithin(root, join(mainFile, '..', path))) ? isAround(path) : undefined);
}

/** A database or a server holds only skills, so nothing is known of a path that lies in none. */
async function isInCatalog(skills: SkillView, location: string): Promise<boolean | undefined> {
  const folder = [...upwardsFrom(location)].find((each) => byFolder(skills).has(each));
  if (!folder) return undefined;
  const path = posix.relative(folder, location);
  const files = await skills.paths(byFolder(skills).get(folder)!.id).catch(() => undefined);
  return files?.some((file) => !path || file === path || file.startsWith(`${path}/`));
}
