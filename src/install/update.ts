import type { Identity } from '../skills/identify.ts';
import { planAddition } from './add.ts';
import { advance, type AdvanceOptions, findOffer } from './advance.ts';
import type { Installed, Installation } from './installation.ts';
import { newSkillsOf } from './library/followed.ts';
import { firstFree, isInLibrary, isShared, sourceFolderOf } from './library/layout.ts';
import { planSharedFiles } from './library/shared-files.ts';
import { installedNames } from './names.ts';
import { withNeeds } from './needs.ts';
import { mentionNewSkills } from './new-skills.ts';
import type { Report } from './outcome.ts';
import { placeOf } from './place.ts';
import { requireLock, run, type JobOptions } from './run.ts';
import { refusalOf, type Step } from './step.ts';
import type { Upstream } from './upstream.ts';

export interface UpdateOptions extends JobOptions, Pick<AdvanceOptions, 'prefer' | 'diff'> {
  /** Skills, or the library's folders for their sources. Default: all. */
  skills?: readonly string[];
}

/** The skills that followed sources have gained, by the names that they are to have. */
type Gains = Map<string, { upstream: Upstream; skill: Identity }>;

/** Merges what the sources have now into the installed skills, and adds the new skills of the followed sources. */
export async function updateSkills(options: UpdateOptions = {}): Promise<Report> {
  const place = placeOf(options);
  requireLock(place);
  const { skills: typed = [] } = options;
  let gains: Gains;
  let mentions: string[] = [];
  return run(place, options, {
    async names(installation) {
      const { skills, followed } = installation.lock;
      const names = typed.length > 0 ? installedNames(typed, skills) : [...skills.keys()];
      const isAsked = (folder: string): boolean =>
        typed.length === 0 || typed.some((text) => text.replace(/\/$/, '') === folder);
      gains = await findGains(installation, [...followed.keys()].filter(isAsked));
      if (typed.length === 0) mentions = await mentionNewSkills(installation);
      return [...names, ...gains.keys(), ...names.filter(isInLibrary).map((name) => `${sourceFolderOf(name)}/`)];
    },
    finish: ({ notices }) => void notices.push(...mentions),
    plan(installed, installation) {
      // The user has not chosen these new skills, so everything that they can run needs consent.
      const unasked = { ...options, isUnasked: true };
      if (isShared(installed.name)) return updateSharedFiles(installation, installed, gains, unasked);
      const gain = gains.get(installed.name);
      return gain
        ? planAddition(installation, installed, gain, unasked)
        : updateSkill(installation, installed, options);
    },
  });
}

async function findGains(installation: Installation, folders: string[]): Promise<Gains> {
  const gains: Gains = new Map();
  const findIn = async (folder: string): Promise<void> => {
    const followed = installation.lock.followed.get(folder)!;
    // A source that is down fails each of its skills.
    const upstream = await installation.upstream(followed).catch(() => undefined);
    for (const skill of upstream ? await newSkillsOf(installation, upstream, followed) : []) {
      const wanted = installation.layout.nameFor(followed.source, skill);
      const name = firstFree(wanted, (each) => gains.has(each) || installation.lock.skills.has(each));
      gains.set(name, { upstream: upstream!, skill });
    }
  };
  await Promise.all(folders.map(findIn));
  return gains;
}

async function updateSkill(installation: Installation, installed: Installed, options: UpdateOptions): Promise<Step> {
  const { name, locked } = installed;
  const refusal = refusalOf(installed);
  if (refusal) return refusal;
  const offer = await findOffer(installation, name, locked!);
  if ('status' in offer) return { outcome: offer };
  const step = await advance(installation, installed, offer, options);
  if (step.change && isInLibrary(name) && offer.entry.location !== locked!.location) {
    const newName = installation.layout.nameFor(locked!.source, offer.entry);
    if (newName !== name) step.change.newName = newName;
  }
  if (isInLibrary(name)) return step;
  const upstream = await installation.upstream({ source: locked!.source });
  return withNeeds(step, upstream, offer.entry.location!, installed, (other) => installation.lock.skills.has(other));
}

async function updateSharedFiles(
  installation: Installation,
  installed: Installed,
  gains: Gains,
  options: AdvanceOptions,
): Promise<Step | undefined> {
  const locked = installation.lockedIn(installed.name).map(([, entry]) => entry);
  const source = (installed.locked ?? locked[0]).source;
  const opening = installation.upstream({ source });
  const upstream = installed.locked ? await opening : await opening.catch(() => undefined);
  if (!upstream) return undefined;
  const locations = [...gains].flatMap(([name, { skill }]) => (name.startsWith(installed.name) ? skill.location : []));
  for (const { id, location } of locked) {
    const now = upstream.skills.has(location) ? location : (await upstream.skills.find(id))?.location;
    if (now) locations.push(now);
  }
  return locations.length > 0 ? planSharedFiles(installation, installed, upstream, locations, options) : undefined;
}
