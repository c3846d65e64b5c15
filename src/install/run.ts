import { existsSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pMap from 'p-map';
import { LOCK_FILE } from '../catalog/layout.ts';
import { changeFolders } from '../client/replace-folder.ts';
import { ifPossible } from '../disk/salvage.ts';
import { SkillwayError } from '../errors.ts';
import { apply, type ApplyOptions, type Writer, type Writers } from './apply.ts';
import { importLock } from './imported-lock.ts';
import { type Installed, Installation } from './installation.ts';
import { originalsIn } from './ledger.ts';
import { isInLibrary } from './library/layout.ts';
import { checkLinks } from './links.ts';
import { type Lock, readLock } from './lock.ts';
import { failure, type Outcome, type Report } from './outcome.ts';
import { type Place, type PlaceOptions, realPathOf } from './place.ts';
import { checkMoves } from './relocate.ts';
import { abandon, type Content, fetchWrites, PARALLEL_SKILLS, type Step } from './step.ts';

export interface JobOptions extends PlaceOptions, Pick<ApplyOptions, 'onProgress'> {
  /** Report what would happen, and write nothing. */
  dryRun?: boolean;
  /** Asked about each change that needs consent. It gets the outcome that a no would lead to. Default: no. */
  approve?: (question: Outcome) => boolean | Promise<boolean>;
}

/** A command: the skills that it is about, and what to do with each. */
export interface Job {
  names: (installation: Installation) => Iterable<string> | Promise<Iterable<string>>;
  /** Gives undefined for a skill that need not be reported. */
  plan: (installed: Installed, installation: Installation) => Promise<Step | undefined>;
  /** Whether the lock must stay as it is, also where it would be imported. */
  isFrozen?: boolean;
  /** Whether it may write to a library that does not exist yet. */
  usesLibrary?: boolean;
  /** Runs last, while the lock is still held. */
  finish?: (report: Report) => void;
}

/** The place's lock, or else the one of another installer. */
export function findLock(place: Place): (Lock & { file?: string }) | undefined {
  return readLock(place.lockFile) ?? importLock(place);
}

export function requireLock(place: Place): Lock {
  const lock = findLock(place);
  if (lock) return lock;
  let above = place.root;
  while (!existsSync(join(above, LOCK_FILE)) && above !== dirname(above)) above = dirname(above);
  const hint = existsSync(join(above, LOCK_FILE))
    ? `There is one in ${above}: run the command there.`
    : '"skillway add SOURCE" starts one.';
  throw new SkillwayError('no-lock', `There is no ${place.lockFile}.`, { hint });
}

/** Plans a job, asks what must be asked, and carries it out. One skill's failure does not stop the others. */
export function run(place: Place, options: JobOptions, job: Job): Promise<Report> {
  const notices: string[] = [];
  const work = async (writers?: Writers): Promise<Report> => {
    const { file: imported, ...lock } = findLock(place) ?? { skills: new Map(), followed: new Map() };
    const installation = new Installation(place, lock);
    try {
      const steps = await planAll(installation, job);
      for (const step of steps) {
        if (step.unapproved && !(await options.approve?.(step.unapproved))) abandon(step, step.unapproved);
      }
      checkMoves(installation, steps);
      const isImported = imported !== undefined && !job.isFrozen;
      if (writers) await apply(installation, steps, { writers, isImported, onProgress: options.onProgress });
      else await rehearse(installation, steps);
      const skills = steps.map(({ outcome }) => outcome);
      const report = {
        lockFile: place.lockFile,
        imported: isImported ? imported : undefined,
        skills,
        diagnostics: [],
        notices,
      };
      job.finish?.(report);
      return report;
    } finally {
      await installation.close();
    }
  };
  if (options.dryRun) return work();

  const isOriginal = originalsIn(place.ledgerFile);
  async function inTurn(root: string, go: (writer: Writer) => Promise<Report>): Promise<Report> {
    const isNew = !existsSync(realPathOf(root));
    const onKept = (message: string): void => void notices.push(message);
    try {
      return await changeFolders(realPathOf(root), (replace, reserve) => go({ replace, reserve }), {
        isOriginal,
        onKept,
      });
    } finally {
      // Remove the folder if it is empty, or it would count as one of the project's sources.
      if (isNew || root === place.library) ifPossible(() => rmdirSync(root));
    }
  }
  return inTurn(place.skills, (native) => {
    const lockedNames = () => [...(findLock(place)?.skills.keys() ?? [])];
    if (!job.usesLibrary && !existsSync(place.library) && !lockedNames().some(isInLibrary)) return work({ native });
    return inTurn(place.library, (library) => work({ native, library }));
  });
}

/** Finds what would go wrong, short of writing. */
async function rehearse(installation: Installation, steps: Step[]): Promise<void> {
  const verify = async (_: unknown, content: Content) => (content instanceof Uint8Array ? undefined : content());
  const fetch = (step: Step) =>
    fetchWrites(step, verify).catch((error) => abandon(step, failure(step.outcome.name, error)));
  await pMap(
    steps.filter(({ change }) => change),
    fetch,
    { concurrency: PARALLEL_SKILLS },
  );
  checkLinks(installation, steps);
}

async function planAll(installation: Installation, { names, plan }: Job): Promise<Step[]> {
  const planOne = async (name: string): Promise<Step | undefined> => {
    try {
      return await plan(await installation.inspect(name), installation);
    } catch (error) {
      return { outcome: failure(name, error) };
    }
  };
  const steps = await pMap([...new Set(await names(installation))].sort(), planOne, { concurrency: PARALLEL_SKILLS });
  return steps.filter((step) => step !== undefined);
}
