import { WITHHELD_BECAUSE, type WithheldFile } from '../catalog/withheld.ts';
import type { Diagnostic } from '../errors.ts';
import type { Installed, Installation } from './installation.ts';
import { areSameFiles, type LockEntry } from './lock.ts';
import { mergeFolder } from './merge-folder.ts';
import type { Side } from './merge-text.ts';
import type { Outcome, Report } from './outcome.ts';
import { placeOf } from './place.ts';
import { planRemoval } from './remove.ts';
import { requireLock, run, type JobOptions } from './run.ts';
import { refusalOf, type Step, stepOf } from './step.ts';

export interface InstallOptions extends JobOptions {
  /** Never write the lock, and report each skill that differs from it as `drifted`. */
  frozen?: boolean;
  /** Discard edits to the locked files. Added files stay. */
  force?: boolean;
  /** The side that wins where local edits conflict with a lock that has moved on. Default: none. */
  prefer?: Side;
}

const LEFT_BEHIND =
  'Git has the earlier files with the new lock, which counts as an edit. If it is none, run "skillway install --force".';

/** Makes the installed skills those of the lock, keeping local edits. */
export async function installSkills(options: InstallOptions = {}): Promise<Report> {
  const place = placeOf(options);
  requireLock(place);
  const report = await run(place, options, {
    isFrozen: options.frozen,
    names: ({ lock, ledger }) => [...lock.skills.keys(), ...ledger.keys()],
    async plan(installed, installation) {
      if (!installed.locked) return planPruning(installation, installed, options);
      const refusal = refusalOf(installed, options);
      if (refusal) return refusal;
      if (installed.locked.files.size > 0) return planLocked(installation, installed, installed.locked, options);
      if (!options.frozen) return planPinning(installation, installed, options);
      return drift(installed, { message: 'It is not pinned yet. Run "skillway install", and commit the lock.' });
    },
  });
  // It also counts as drift if a host sees another skill in this one's place.
  if (options.frozen)
    for (const warning of report.skills.flatMap(({ warnings = [] }) => warnings))
      if (warning.code !== 'withheld-file') warning.severity = 'error';
  return report;
}

async function planLocked(
  installation: Installation,
  installed: Installed,
  entry: LockEntry,
  { frozen, force, prefer }: InstallOptions,
): Promise<Step> {
  const { name, local, base } = installed;
  const withheld = await installation.withheldFrom(entry, local);
  const isWanted = (path: string): boolean => !withheld.some((each) => each.path === path);
  const wanted = {
    ...installation.version(entry),
    entry,
    files: new Map([...entry.files].filter(([path]) => isWanted(path))),
  };
  const edits = local.editsTo(base?.files ?? new Map()).filter(({ path }) => isWanted(path));
  const isCurrent = base !== undefined && areSameFiles(base.files, entry.files);
  if (isCurrent && edits.length === 0)
    return { outcome: { name, status: 'unchanged' }, change: { installed, wanted, writes: [], removals: [] } };
  if (frozen && !force && edits.length > 0) return drift(installed, { edits });

  // A file that is dropped from the merge base counts as new in the lock, and so is written again.
  const from = installation.version(base);
  const redone = edits.filter(({ path, kind }) => kind === 'deleted' || (force && entry.files.has(path)));
  const files = new Map(from.files);
  for (const { path } of redone) files.delete(path);
  const merge = await mergeFolder({ base: { ...from, files }, local, wanted, prefer: force ? 'source' : prefer });
  const step = stepOf(installed, wanted, merge);
  if (isCurrent && step.outcome.status === 'updated') step.outcome.status = 'restored';
  if (withheld.length > 0) step.outcome.warnings = withheld.map(leftOut);
  if (installed.isLeftBehind && step.outcome.status === 'modified') step.outcome.message = LEFT_BEHIND;
  return frozen && step.outcome.edits?.length ? drift(installed, { edits: step.outcome.edits }) : step;
}

/** A skill that was installed here, and that the lock no longer names. */
async function planPruning(
  installation: Installation,
  installed: Installed,
  options: InstallOptions,
): Promise<Step | undefined> {
  const { name, base, isKnown } = installed;
  if (!isKnown) return undefined;
  if (base && (await installation.isTracked(name))) {
    const message = 'It has left the lock but is committed, so it is now yours.';
    return { outcome: { name, status: 'unchanged', message }, change: { installed, writes: [], removals: [] } };
  }
  const { unapproved, ...removal } = planRemoval(installed);
  if (!unapproved || options.force) return removal;
  const message = 'It has left the lock, and is kept for its edits. "skillway remove" removes it.';
  return { outcome: { ...unapproved, status: options.frozen ? 'drifted' : 'modified', message } };
}

/** Pins a skill from another installer's lock. A folder that matches that lock is not changed. */
async function planPinning(installation: Installation, installed: Installed, options: InstallOptions): Promise<Step> {
  const { advance, findOffer, importedVersion } = await import('./advance.ts');
  const { name, local, locked } = installed;
  const offer = await findOffer(installation, name, locked!);
  if ('status' in offer) return { outcome: offer };
  const recorded = await importedVersion(installed, offer);
  if (recorded === offer.entry || !recorded) {
    const step = await advance(installation, installed, offer, { prefer: options.force ? 'source' : options.prefer });
    if (!recorded) step.outcome.message = 'Its source is not at the version that the imported lock recorded.';
    return step;
  }
  const message = 'Its source has moved on, so there is no commit to pin. "skillway update" takes the new version.';
  const change = { installed, wanted: { ...local.version(), entry: recorded }, writes: [], removals: [] };
  return { outcome: { name, status: 'unchanged', message }, change };
}

function leftOut({ path, reason }: WithheldFile): Diagnostic {
  const message = `Not installed, as ${WITHHELD_BECAUSE[reason]}. "skillway update" takes it out of the lock.`;
  return { code: 'withheld-file', severity: 'warning', message, path };
}

function drift({ name }: Installed, details: Partial<Outcome>): Step {
  return { outcome: { name, status: 'drifted', ...details } };
}
