// A skill changes its place by one rename of its folder, so edits and added files go with it.
import { lstatSync, mkdirSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isIgnored, isIgnoredAmong } from '../catalog/ignore-rules.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { writing } from '../client/replace-folder.ts';
import { rename } from '../disk/rename.ts';
import { ifPossible } from '../disk/salvage.ts';
import { isWithin, upwardsFrom } from '../paths.ts';
import { statOf } from '../sources/folder/stamp.ts';
import { Surroundings } from '../sources/folder/surroundings.ts';
import type { Installed, Installation } from './installation.ts';
import { syncLinks } from './links.ts';
import type { LocalFolder } from './local-folder.ts';
import { areSameFiles, type Files } from './lock.ts';
import { failure } from './outcome.ts';
import { folderOf, nameIn, type Place, realPathOf } from './place.ts';
import { refusalOf, type Step } from './step.ts';

/**
 * Why the folder cannot move to `to`, if it cannot. The files in `shipped` came from a source, so they need no hiding.
 */
export function obstacleToMoving(place: Place, local: LocalFolder, to: string, shipped?: Files): string | undefined {
  // A run that was killed has moved it already.
  if (!exists(local.path)) return undefined;
  if (exists(to)) return `${nameIn(place, to)} is there already.`;
  const [wasHidden, isHidden] = [local.path, to].map(hiddenByGit);
  const isHiddenWithin = isIgnoredAmong(local.ignoreFiles());
  const exposed = [...local.files.keys()].find(
    (path) => !shipped?.has(path) && wasHidden(path) && !isHidden(path) && !isHiddenWithin(path),
  );
  return exposed && `Git ignores its ${exposed}, and would not in ${nameIn(place, to)}. Ignore it there first.`;
}

/** Whether git would ignore a skill in `to` that it does not ignore in `from`. */
export function leavesGit(from: string, to: string): boolean {
  return hiddenByGit(to)(MAIN_FILE) && !hiddenByGit(from)(MAIN_FILE);
}

/** Tells which files in a folder, existing or not, are ignored by git rules from outside that folder. */
function hiddenByGit(folder: string): (path: string) => boolean {
  const surroundings = new Surroundings({ path: folder, real: realPathOf(folder) }, statOf);
  return (path) => {
    const full = surroundings.prefix + path;
    const steps = Array.from(full.matchAll(/\/|$/g), ({ index }) => full.slice(0, index + 1));
    return steps.some((step) => isIgnored(surroundings.rules, step)) && !surroundings.wants(path);
  };
}

/** The step that moves a locked skill as it is. */
export function planMove(installation: Installation, installed: Installed, newName: string): Step {
  const { name, base, locked } = installed;
  if (base && !areSameFiles(base.files, locked!.files))
    return { outcome: { name, status: 'refused', message: 'It is behind the lock. Run "skillway install" first.' } };
  const wanted = { ...installation.version(locked), entry: locked! };
  const change = { installed, wanted, writes: [], removals: [], newName };
  return refusalOf(installed) ?? { outcome: { name, status: 'unchanged' }, change };
}

/** A step that may not move its skill still does the rest of its work. */
export function checkMoves({ place, lock }: Installation, steps: Step[]): void {
  for (const { change, outcome } of steps) {
    if (!change?.newName) continue;
    const to = folderOf(place, change.newName);
    const obstacle = lock.skills.has(change.newName)
      ? `Another skill is installed as ${nameIn(place, to)}.`
      : obstacleToMoving(place, change.installed.local, to, change.wanted!.files);
    if (obstacle) {
      change.newName = undefined;
      Object.assign(outcome, { status: 'refused', message: `Not moved. ${obstacle}` });
    } else {
      outcome.movedTo = nameIn(place, to);
      if (outcome.status === 'unchanged' || outcome.status === 'modified') outcome.status = 'moved';
    }
  }
}

/** Moves each skill that has a new name, with its links and its entry in the ledger. Returns the lock's new names. */
export async function moveInstalled(installation: Installation, steps: Step[]): Promise<Map<string, string>> {
  const { place, ledger } = installation;
  const moving = steps.filter(({ change }) => change?.newName);
  const relink = (some: Step[], name: (step: Step) => string, isThere: boolean): Promise<boolean> => {
    const standIns = some.map((step): Step => {
      const change = step.change!;
      const warnings = (step.outcome.warnings ??= []);
      return {
        outcome: { name: name(step), status: isThere ? 'added' : 'removed', warnings },
        change: {
          ...change,
          installed: { ...change.installed, name: name(step) },
          wanted: isThere ? change.wanted : undefined,
          newName: undefined,
        },
      };
    });
    return syncLinks(installation, standIns);
  };
  await relink(moving, ({ outcome }) => outcome.name, false);
  const names = new Map<string, string>();
  for (const step of moving) {
    const { installed, wanted, newName } = step.change!;
    try {
      moveFolder(place, installed.local.path, folderOf(place, newName!));
      ledger.delete(installed.name);
      ledger.set(newName!, { entry: wanted!.entry });
      names.set(installed.name, newName!);
    } catch (error) {
      step.outcome = failure(installed.name, error);
    }
  }
  await relink(moving, ({ outcome }) => names.get(outcome.name) ?? outcome.name, true);
  return names;
}

export function moveFolder(place: Place, from: string, to: string): void {
  if (!exists(from)) return;
  writing(to, () => {
    mkdirSync(dirname(to), { recursive: true });
    rename(from, to);
  });
  removeEmptyFolders(place, from);
}

/** Removes the library's folders above a skill that has left, as far as they are empty. */
export function removeEmptyFolders({ library }: Place, skillFolder: string): void {
  const above = [...upwardsFrom(join(skillFolder, '..'))].filter((each) => each !== library && isWithin(library, each));
  ifPossible(() => above.forEach((folder) => rmdirSync(folder)));
}

export const exists = (path: string): boolean => statOf(path, lstatSync) !== undefined;
