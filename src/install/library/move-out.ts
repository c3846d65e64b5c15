import { mkdirSync, symlinkSync, unlinkSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { flatId } from '../../catalog/ids.ts';
import { LocalFolder } from '../local-folder.ts';
import { installedNames } from '../names.ts';
import { failure, type Outcome, type Report } from '../outcome.ts';
import { nameIn, type Place, placeOf, realPathOf } from '../place.ts';
import { exists, moveFolder, obstacleToMoving, planMove, removeEmptyFolders } from '../relocate.ts';
import { run } from '../run.ts';
import { firstFree, isInLibrary, isShared } from './layout.ts';
import type { MoveOptions } from './move-in.ts';
import { type FormerPlace, type MoveRecord, posixPath, readMoveRecord, writeMoveRecord } from './move-record.ts';
import { findPlacedSkills } from './placed-skills.ts';

/**
 * Moves skills from the library to the hosts' folders, each to where it was before. With no names it undoes the moves
 * to the library, and if there were none, it moves every skill.
 */
export function moveToNative(options: MoveOptions = {}): Promise<Report> {
  const place = placeOf(options);
  let record: MoveRecord;
  let byHand: string[];
  let others = 0;
  const newNames = new Map<string, string>();
  return run(place, options, {
    names({ lock }) {
      record = readMoveRecord(place);
      const all = new Map<string, { id: string }>();
      for (const { root, path, header } of findPlacedSkills([realPathOf(place.library)]))
        all.set(posixPath(root, path), { id: header?.name ?? basename(path) });
      // A run that was killed may have moved the folder, and not yet made its links.
      for (const [name, { folder }] of record)
        if (!all.has(name) && folder && exists(folder)) all.set(name, { id: name });
      for (const [name, entry] of lock.skills) if (isInLibrary(name) && !isShared(name)) all.set(name, entry);

      const moved = [...all.keys()].filter((name) => record.has(name));
      const names = options.skills?.length
        ? installedNames(options.skills, all)
        : moved.length > 0
          ? moved
          : [...all.keys()];
      if (!options.skills?.length) others = all.size - names.length;
      byHand = [...new Set(names)].filter((name) => !lock.skills.has(name));
      const taken = new Set<string>();
      for (const name of new Set(names.filter((each) => lock.skills.has(each)))) {
        const wanted = basename(record.get(name)?.folder ?? flatId(all.get(name)!.id));
        newNames.set(
          name,
          firstFree(wanted, (each) => taken.has(each)),
        );
        taken.add(newNames.get(name)!);
      }
      return newNames.keys();
    },
    plan: async (installed, installation) => planMove(installation, installed, newNames.get(installed.name)!),
    finish({ skills: outcomes, notices }) {
      for (const name of byHand) outcomes.push(moveByHand(place, name, record.get(name), options));
      if (others > 0)
        notices.push(`The library keeps ${others} more that no move put there. Name them, or run this again.`);
      if (options.dryRun) return;
      for (const { name } of outcomes.filter(({ status }) => status === 'moved')) {
        if (newNames.has(name) && record.has(name)) restoreLinks(record.get(name)!);
        record.delete(name);
      }
      for (const [name, { folder }] of record) if (!folder && !exists(join(place.library, name))) record.delete(name);
      writeMoveRecord(place, record);
    },
  });
}

function moveByHand(place: Place, name: string, former: FormerPlace | undefined, { dryRun }: MoveOptions): Outcome {
  const from = join(place.library, name);
  try {
    const { folder, links } = former ?? usualPlace(place, from);
    const taken = [...links.keys()].find(exists);
    const obstacle = folder
      ? obstacleToMoving(place, new LocalFolder(from), folder)
      : taken && realPathOf(taken) !== realPathOf(from) && `${nameIn(place, taken)} is there already.`;
    if (obstacle) return { name, status: 'refused', message: `Not moved. ${obstacle}` };
    if (!dryRun) {
      if (folder) moveFolder(place, from, folder);
      restoreLinks({ links });
      if (!folder) unlinkSync(from);
      removeEmptyFolders(place, from);
    }
    return { name, status: 'moved', movedTo: nameIn(place, folder ?? [...links.keys()][0]) };
  } catch (error) {
    return failure(name, error);
  }
}

/** For a skill that was put into the library by hand. A link would lead elsewhere if it moved, so it is made anew. */
function usualPlace({ skills, hostFolders }: Place, from: string): FormerPlace {
  const folder = join(skills, basename(from));
  const links = new Map(
    hostFolders
      .filter(({ isDefault }) => isDefault)
      .map((host) => [join(host.folder, basename(from)), relative(realPathOf(host.folder), folder)]),
  );
  return new LocalFolder(from).isObstacle
    ? { links: new Map([[folder, realPathOf(from)], ...links]) }
    : { folder, links };
}

function restoreLinks({ links }: FormerPlace): void {
  for (const [path, target] of [...links].filter(([each]) => !exists(each))) {
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(target, path, 'dir');
  }
}
