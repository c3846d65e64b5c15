import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pMap from 'p-map';
import { changeFolders } from '../client/replace-folder.ts';
import { SkillwayError } from '../errors.ts';
import { apply, type ApplyOptions } from './apply.ts';
import { importLock } from './imported-lock.ts';
import { originalsIn } from './ledger.ts';
import { checkLinks } from './links.ts';
import { type Lock, readLock } from './lock.ts';
import { failure, type Outcome, type Report } from './outcome.ts';
import { LOCK_FILE, type Place, type PlaceOptions, realPathOf } from './place.ts';
import { abandon, type Content, fetchWrites, PARALLEL_SKILLS, type Step } from './step.ts';
import { type Installed, Workspace } from './workspace.ts';

export interface RunOptions extends PlaceOptions, Pick<ApplyOptions, 'onProgress'> {
  /** Report what would happen, and write nothing. */
  dryRun?: boolean;
  /** Asked about each change that needs the user's word, with its outcome if the answer is no. Default: no. */
  approve?: (question: Outcome) => boolean | Promise<boolean>;
}

/** A command: the skills that it is about, and what to do with each. */
export interface Job {
  names: (workspace: Workspace) => Iterable<string>;
  /** Nothing, for a skill that is not worth a word. */
  plan: (installed: Installed, workspace: Workspace) => Promise<Step | undefined>;
  /** Whether the lock must stay as it is, also where it would be imported. */
  isFrozen?: boolean;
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
export function run(place: Place, options: RunOptions, job: Job): Promise<Report> {
  const notices: string[] = [];
  const work = async (writer?: Pick<ApplyOptions, 'replace' | 'reserve'>): Promise<Report> => {
    const { file: imported, ...lock } = findLock(place) ?? { skills: new Map() };
    const workspace = new Workspace(place, lock);
    try {
      const steps = await planAll(workspace, job);
      for (const step of steps) {
        if (step.unapproved && !(await options.approve?.(step.unapproved))) abandon(step, step.unapproved);
      }
      const isImported = imported !== undefined && !job.isFrozen;
      if (writer) await apply(workspace, steps, { ...writer, isImported, onProgress: options.onProgress });
      else await rehearse(workspace, steps);
      const skills = steps.map(({ outcome }) => outcome);
      return {
        lockFile: place.lockFile,
        imported: isImported ? imported : undefined,
        skills,
        diagnostics: [],
        notices,
      };
    } finally {
      await workspace.close();
    }
  };
  if (options.dryRun) return work();
  return changeFolders(realPathOf(place.skills), (replace, reserve) => work({ replace, reserve }), {
    isOriginal: originalsIn(place.ledgerFile),
    onKept: (message) => notices.push(message),
  });
}

/** Finds what would go wrong, short of writing. */
async function rehearse(workspace: Workspace, steps: Step[]): Promise<void> {
  const verify = async (_: unknown, content: Content) => (content instanceof Uint8Array ? undefined : content());
  const fetch = (step: Step) =>
    fetchWrites(step, verify).catch((error) => abandon(step, failure(step.outcome.name, error)));
  await pMap(
    steps.filter(({ change }) => change),
    fetch,
    { concurrency: PARALLEL_SKILLS },
  );
  checkLinks(workspace, steps);
}

async function planAll(workspace: Workspace, { names, plan }: Job): Promise<Step[]> {
  const planOne = async (name: string): Promise<Step | undefined> => {
    try {
      return await plan(await workspace.inspect(name), workspace);
    } catch (error) {
      return { outcome: failure(name, error) };
    }
  };
  const steps = await pMap([...new Set(names(workspace))].sort(), planOne, { concurrency: PARALLEL_SKILLS });
  return steps.filter((step) => step !== undefined);
}
