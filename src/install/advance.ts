// Brings a skill to what its source has now.
import type { Bundle } from '../catalog/bundle.ts';
import type { Diagnostic } from '../errors.ts';
import type { Identity } from '../skills/identify.ts';
import { hasImportedHash } from './imported-lock.ts';
import type { LockEntry } from './lock.ts';
import { mergeFolder } from './merge-folder.ts';
import type { Side } from './merge-text.ts';
import type { Outcome } from './outcome.ts';
import { newPowers } from './powers.ts';
import { type Step, stepOf, type Wanted } from './step.ts';
import type { Upstream } from './upstream.ts';
import type { Installed, Workspace } from './workspace.ts';

export interface Offer extends Wanted {
  warnings: Diagnostic[];
}

export async function offerOf(
  workspace: Workspace,
  upstream: Upstream,
  { id, location }: Identity,
  kept: Partial<Pick<LockEntry, 'hosts' | 'others' | 'files'>>,
): Promise<Offer> {
  const { files, leftOut: warnings } = await upstream.list(location, kept.files);
  const { name: source, commit } = upstream;
  const entry = { source, commit, id, location, hosts: kept.hosts, others: kept.others, files };
  return { ...workspace.version(entry, upstream), entry, warnings };
}

/** Finds a locked skill in its source as that now is: where it was, or else under its id. */
export async function findOffer(workspace: Workspace, name: string, locked: LockEntry): Promise<Offer | Outcome> {
  const upstream = await workspace.upstream({ source: locked.source });
  const skill = (await upstream.skills.at(locked.location)) ?? (await findMoved(workspace, upstream, locked));
  if (skill) return offerOf(workspace, upstream, skill, locked);
  const fault = await upstream.skills.faultOf(locked.location ?? locked.id);
  const message = fault
    ? `Kept, as it cannot be loaded from ${locked.source}: ${fault.message}`
    : `Kept, but ${locked.source} no longer has it. "skillway remove" removes it.`;
  return { name, status: 'gone', message };
}

/** An id passes to a namesake when its holder goes, and a namesake is another skill. */
async function findMoved(workspace: Workspace, { skills }: Upstream, locked: LockEntry): Promise<Identity | undefined> {
  const skill = skills.has(locked.location) ? undefined : await skills.find(locked.id);
  if (!skill || workspace.isLocked(locked.source, skill.location)) return undefined;
  const before = locked.commit ? await workspace.upstream(locked).catch(() => undefined) : undefined;
  return before?.skills.has(skill.location) ? undefined : skill;
}

/** Merges the offer into the folder. What the lock did not allow already needs consent. */
export async function advance(workspace: Workspace, found: Installed, offer: Offer, prefer?: Side): Promise<Step> {
  const isUnpinned = found.locked?.files.size === 0;
  const recorded = isUnpinned ? await importedVersion(found, offer) : found.locked;
  const installed = isUnpinned && found.local.files.size > 0 ? { ...found, base: found.base ?? recorded } : found;
  const { name, local, base } = installed;
  const merge = await mergeFolder({ base: workspace.version(base), local, wanted: offer, prefer });
  const step = stepOf(installed, offer, merge);
  if (!step.change) return step;
  if (step.outcome.changed?.length) step.outcome.warnings = offer.warnings;

  const allowed = recorded ?? base;
  const powers =
    allowed || isUnpinned ? await newPowers(withLocalFiles(workspace.version(allowed), installed), offer) : [];
  if (powers.length === 0) return step;
  step.outcome.powers = powers;
  return { ...step, unapproved: { name, status: 'needs-consent', powers } };
}

/** The version that another installer's lock recorded, if the source or the folder still is that one. */
export async function importedVersion({ local, locked }: Installed, offer: Offer): Promise<LockEntry | undefined> {
  const isRecorded = (version: Bundle): Promise<boolean> => hasImportedHash(version, locked!.importedHash);
  if (local.holdsAll(offer.files) || (await isRecorded(offer))) return offer.entry;
  const here = local.version();
  return (await isRecorded(here)) ? { ...offer.entry, commit: undefined, files: here.files } : undefined;
}

function withLocalFiles({ files, read }: Bundle, { local }: Installed): Bundle {
  return { files, read: async (path) => (local.holds(path, files.get(path)!.digest) ? local.read(path) : read(path)) };
}
