// What `update` says of the skills that a source has and the lock has not. A followed source's are installed instead.
import pMap from 'p-map';
import type { Installation } from './installation.ts';
import { newSkillsOf } from './library/followed.ts';
import { someOf, typedForShell } from './names.ts';
import { PARALLEL_SKILLS } from './step.ts';

/**
 * A source with no history cannot show which skills are new. If its uninstalled skills outnumber both this and the
 * installed ones, the user probably picked from it, so they are not mentioned.
 */
const MOST_WITHOUT_HISTORY = 20;

export async function mentionNewSkills(installation: Installation): Promise<string[]> {
  const sources = new Set(Array.from(installation.lock.skills.values(), ({ source }) => source));
  for (const { source } of installation.lock.followed.values()) sources.delete(source);
  // A source that is down fails each of its skills.
  const mention = (source: string): Promise<string[]> => mentionOf(installation, source).catch(() => []);
  return (await pMap(sources, mention, { concurrency: PARALLEL_SKILLS })).flat();
}

async function mentionOf(installation: Installation, source: string): Promise<string[]> {
  const upstream = await installation.upstream({ source });
  const locked = installation.lockedFrom(source).map(([, entry]) => entry);
  const unlocked = new Set(upstream.skills.locations());
  for (const { location } of locked) unlocked.delete(location!);
  const { repository } = upstream;
  if (!repository && unlocked.size > Math.max(MOST_WITHOUT_HISTORY, locked.length)) return [];
  for (const commit of new Set(locked.map((entry) => entry.commit))) {
    if (!repository || !commit || unlocked.size === 0) continue;
    const had = await repository.pathsAt(commit);
    for (const location of unlocked)
      if (had(repository.pathOf(upstream.skills.entry(location)!))) unlocked.delete(location);
  }
  if (unlocked.size === 0) return [];
  const all = await newSkillsOf(installation, upstream, { source, exclude: [] });
  const ids = all
    .filter(({ location }) => unlocked.has(location))
    .map(({ id }) => id)
    .sort();
  if (ids.length === 0) return [];
  const lead = repository ? `New in ${source}` : `Also in ${source}, but not installed`;
  return [`${lead}: ${someOf(ids)}. To install one: skillway add ${typedForShell(source)} ${ids[0]}`];
}
