// Brings a skill to what its source has now.
import type { Bundle } from '../catalog/bundle.ts';
import type { Diagnostic } from '../errors.ts';
import type { Identity } from '../skills/identify.ts';
import { hasImportedHash } from './imported-lock.ts';
import type { Installed, Installation } from './installation.ts';
import type { LockEntry } from './lock.ts';
import { mergeFolder } from './merge-folder.ts';
import type { Side } from './merge-text.ts';
import type { Outcome } from './outcome.ts';
import { reviewChange, reviewNew } from './review.ts';
import { diffOfBundles, diffOfMerge } from './show-changes.ts';
import { type Step, stepOf, type Wanted } from './step.ts';
import type { Upstream } from './upstream.ts';

export interface UpstreamVersion extends Wanted {
  warnings: Diagnostic[];
}

export async function offerOf(
  installation: Installation,
  upstream: Upstream,
  { id, location }: Identity,
  kept: Partial<Pick<LockEntry, 'hosts' | 'others' | 'files'>>,
): Promise<UpstreamVersion> {
  const { files, withheld, leftOut: warnings } = await upstream.list(location, kept.files);
  const { name: source, commit } = upstream;
  const entry = { source, commit, id, location, hosts: kept.hosts, others: kept.others, files };
  return { ...installation.version(entry, upstream), withheld, entry, warnings };
}

/** Finds a locked skill in its source as that now is: where it was, or else under its id. */
export async function findOffer(
  installation: Installation,
  name: string,
  locked: LockEntry,
): Promise<UpstreamVersion | Outcome> {
  const upstream = await installation.upstream({ source: locked.source });
  const skill = (await upstream.skills.at(locked.location)) ?? (await findMoved(installation, upstream, locked));
  if (skill) return offerOf(installation, upstream, skill, locked);
  const fault = await upstream.skills.faultOf(locked.location ?? locked.id);
  const message = fault
    ? `Kept, as it cannot be loaded from ${locked.source}: ${fault.message}`
    : `Kept, but ${locked.source} no longer has it. "skillway remove" removes it.`;
  return { name, status: 'gone', message };
}

/**
 * Finds a locked skill that has moved within its source. When a skill is deleted, its id can pass to another skill of
 * the same name, and that one must not be taken for it.
 */
async function findMoved(
  installation: Installation,
  { skills }: Upstream,
  locked: LockEntry,
): Promise<Identity | undefined> {
  const skill = skills.has(locked.location) ? undefined : await skills.find(locked.id);
  if (!skill || installation.isLocked(locked.source, skill.location)) return undefined;
  const before = locked.commit ? await installation.upstream(locked).catch(() => undefined) : undefined;
  return before?.skills.has(skill.location) ? undefined : skill;
}

export interface AdvanceOptions {
  /** The side that wins a conflict. What does not conflict is merged all the same. Default: none. */
  prefer?: Side;
  /** Put each skill's changes in its outcome. */
  diff?: boolean;
  /** The user did not ask for this skill, so even its first version needs consent. */
  isUnasked?: boolean;
  /** Whether a file can need consent. Default: any can. */
  isReviewed?: (path: string) => boolean;
}

/** Merges the source's version into the folder. Any capability that the locked version did not have needs consent. */
export async function advance(
  installation: Installation,
  found: Installed,
  offer: UpstreamVersion,
  { prefer, diff, isUnasked, isReviewed }: AdvanceOptions,
): Promise<Step> {
  const isUnpinned = found.locked?.files.size === 0;
  const recorded = isUnpinned ? await importedVersion(found, offer) : found.locked;
  const installed = isUnpinned && found.local.files.size > 0 ? { ...found, base: found.base ?? recorded } : found;
  const { name, local, base } = installed;
  const merge = await mergeFolder({ base: installation.version(base), local, wanted: offer, prefer });
  const step = stepOf(installed, offer, merge);
  const { outcome } = step;
  if (diff) {
    const showing = step.change
      ? diffOfMerge(name, local, merge, offer)
      : diffOfBundles(name, asFarAsKnown(installation.version(base), installed), offer);
    outcome.diff = (await showing) || undefined;
  }
  if (!step.change) return step;
  if (outcome.changed?.length) outcome.warnings = offer.warnings;

  const allowed = recorded ?? base;
  const reviewed = isReviewed
    ? { ...offer, files: new Map([...offer.files].filter(([path]) => isReviewed(path))) }
    : offer;
  if (!found.locked) Object.assign(outcome, await reviewNew(reviewed, outcome));
  if (!allowed && !isUnpinned && !isUnasked) return step;
  const news = await reviewChange(asFarAsKnown(installation.version(allowed), installed), reviewed);
  if (news.powers.length + news.concerns.length === 0) return step;
  Object.assign(outcome, news);
  return { ...step, unapproved: { name, status: 'needs-consent', ...news, diff: outcome.diff } };
}

/** The version that another installer's lock recorded, if the source or the folder still matches it. */
export async function importedVersion(
  { local, locked }: Installed,
  offer: UpstreamVersion,
): Promise<LockEntry | undefined> {
  const isRecorded = (version: Bundle): Promise<boolean> => hasImportedHash(version, locked!.importedHash);
  if (local.holdsAll(offer.files) || (await isRecorded(offer))) return offer.entry;
  const here = local.version();
  return (await isRecorded(here)) ? { ...offer.entry, commit: undefined, files: here.files } : undefined;
}

/** An earlier version, read from the folder where possible. A file that is no longer available counts as empty. */
function asFarAsKnown({ files, read }: Bundle, { local }: Installed): Bundle {
  const readEarlier = async (path: string): Promise<Uint8Array> =>
    local.holds(path, files.get(path)!.digest) ? local.read(path) : read(path);
  return { files, read: (path) => readEarlier(path).catch(() => new Uint8Array()) };
}
