// A source that was added to the library whole is followed: `update` installs the skills that it gains.
import { posix } from 'node:path';
import ignore from 'ignore';
import type { Identity } from '../../skills/identify.ts';
import type { Installation } from '../installation.ts';
import type { Followed, LockEntry } from '../lock.ts';
import type { Upstream } from '../upstream.ts';

/** Tells which skills the globs leave out. They are read as lines of a `.gitignore`, and tried on paths and ids. */
export function excludedBy(globs: readonly string[]): (skill: Pick<LockEntry, 'id' | 'location'>) => boolean {
  const rules = ignore({ allowRelativePaths: true }).add(globs.map((glob) => glob.replace(/^\.\//, '/')));
  const byName = ignore().add(globs.filter((glob) => !/^\.?\//.test(glob)));
  return ({ id, location }) =>
    (location !== undefined && rules.ignores(location)) || byName.ignores(posix.basename(id)) || globs.includes(id);
}

/** The glob that leaves out the skill at this location and no other. */
export function globFor(location: string): string {
  return `/${location.replace(/[*?[\\]/g, '\\$&')}`;
}

/** The source's new skills. A skill that has only moved, or is installed natively, is not new. */
export async function newSkillsOf(
  installation: Installation,
  upstream: Upstream,
  { exclude }: Followed,
): Promise<Identity[]> {
  const locked = installation.lockedFrom(upstream.name).map(([, entry]) => entry);
  const locations = new Set(locked.map(({ location }) => location));
  const movedIds = new Set(locked.filter(({ location }) => !upstream.skills.has(location)).map(({ id }) => id));
  const isExcluded = excludedBy(exclude);
  const all = await upstream.skills.all((location) => locations.has(location));
  return all.filter((skill) => !locations.has(skill.location) && !movedIds.has(skill.id) && !isExcluded(skill));
}
