// What `update` says of the skills that a source has and the lock has not. A followed source's are installed instead.
import pMap from 'p-map';
import { newSkillsOf } from './library/followed.ts';
import { someOf, typedForShell } from './names.ts';
import { PARALLEL_SKILLS } from './step.ts';
import type { InstallState } from './workspace.ts';

/** A source with no history that has many more skills than were installed was picked from, and is not mentioned. */
const MOST_WITHOUT_HISTORY = 20;

export async function mentionNewSkills(workspace: InstallState): Promise<string[]> {
  const sources = new Set(Array.from(workspace.lock.skills.values(), ({ source }) => source));
  for (const { source } of workspace.lock.followed.values()) sources.delete(source);
  // A source that is down fails each of its skills.
  const mention = (source: string): Promise<string[]> => mentionOf(workspace, source).catch(() => []);
  return (await pMap(sources, mention, { concurrency: PARALLEL_SKILLS })).flat();
}

async function mentionOf(workspace: InstallState, source: string): Promise<string[]> {
  const upstream = await workspace.upstream({ source });
  const locked = workspace.lockedFrom(source).map(([, entry]) => entry);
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
  const all = await newSkillsOf(workspace, upstream, { source, exclude: [] });
  const ids = all
    .filter(({ location }) => unlocked.has(location))
    .map(({ id }) => id)
    .sort();
  if (ids.length === 0) return [];
  const lead = repository ? `New in ${source}` : `Also in ${source}, but not installed`;
  return [`${lead}: ${someOf(ids)}. To install one: skillway add ${typedForShell(source)} ${ids[0]}`];
}
