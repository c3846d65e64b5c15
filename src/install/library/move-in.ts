import { existsSync, lstatSync, mkdirSync, readlinkSync, symlinkSync, unlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { slugOf } from '../../catalog/ids.ts';
import { isPointerName } from '../../hosts/index.ts';
import { isWithin } from '../../paths.ts';
import { LocalFolder } from '../local-folder.ts';
import type { Lock } from '../lock.ts';
import { pickByName } from '../names.ts';
import { failure, type Outcome, type Report } from '../outcome.ts';
import { folderOf, nameIn, type Place, placeOf, type PlaceOptions, realPathOf } from '../place.ts';
import { exists, leavesGit, moveFolder, obstacleToMoving, planMove } from '../relocate.ts';
import { findLock, run, type JobOptions } from '../run.ts';
import { firstFree, LibraryLayout } from './layout.ts';
import { type MoveRecord, posixPath, readMoveRecord, writeMoveRecord } from './move-record.ts';
import { findPlacedSkills, hostFoldersOf, type PlacedSkill } from './placed-skills.ts';
import { reasonsToStay } from './staying.ts';

export interface MoveOptions extends JobOptions {
  /** Default: all that can move without loss. */
  skills?: readonly string[];
}

interface Candidate extends PlacedSkill {
  /** Its name in the lock, if it was installed. */
  locked?: string;
  /** Its name in the library. */
  newName: string;
  staysBecause?: string;
}

const IGNORED_NOTICE =
  'Git ignores the library, so a commit would drop the moved skills from the repository. ' +
  'Stop ignoring it, or undo the move with "skillway move --native".';

/** Moves skills from the hosts' folders to the library, whether they were installed or placed by hand. */
export function moveToLibrary(options: MoveOptions = {}): Promise<Report> {
  const place = placeOf(options);
  let candidates: Candidate[];
  let record: MoveRecord;
  const newNames = new Map<string, string>();
  return run(place, options, {
    usesLibrary: true,
    names({ lock }) {
      candidates = findCandidates(place, lock, options.skills);
      record = readMoveRecord(place);
      // A killed run has already moved these skills, but did not update the lock.
      for (const [newName, { folder = '' }] of record) {
        const isHalfDone =
          dirname(folder) === realPathOf(place.skills) && !exists(folder) && exists(folderOf(place, newName));
        if (isHalfDone && lock.skills.has(basename(folder))) newNames.set(basename(folder), newName);
      }
      for (const { locked, newName, path, real, links } of candidates.filter(({ staysBecause }) => !staysBecause)) {
        if (locked) newNames.set(locked, newName);
        if (path === real && exists(folderOf(place, newName))) continue;
        const targets = links.map((link) => [link, readlinkSync(link)] as const);
        record.set(newName, {
          folder: path === real ? path : undefined,
          links: new Map([...(record.get(newName)?.links ?? []), ...targets]),
        });
      }
      if (!options.dryRun) writeMoveRecord(place, record);
      return newNames.keys();
    },
    plan: async (installed, installation) => planMove(installation, installed, newNames.get(installed.name)!),
    finish({ skills: outcomes, notices }) {
      // The lock can bring back an installed skill. One that was placed by hand may have no other copy.
      const byHand = candidates.filter(({ locked, staysBecause }) => !locked && !staysBecause);
      if (byHand.some(({ path, newName }) => leavesGit(path, folderOf(place, newName)))) notices.push(IGNORED_NOTICE);
      for (const skill of candidates) {
        const name = skill.locked ?? nameIn(place, skill.path);
        if (skill.staysBecause)
          outcomes.push({ name, status: 'unchanged', message: `Stays native, as ${skill.staysBecause}.` });
        else if (!skill.locked) outcomes.push(moveByHand(place, skill, options));
      }
      if (options.dryRun) return;
      for (const { folder, links } of record.values()) {
        const dangling = [...links.keys()].filter((link) => folder && isLink(link) && !existsSync(link));
        for (const link of dangling) unlinkSync(link);
      }
      writeMoveRecord(place, new Map([...record].filter(([name]) => exists(folderOf(place, name)))));
    },
  });
}

/** The real folders of the skills that a move with no names takes. */
export function movableSkills(options: PlaceOptions): string[] {
  const place = placeOf(options);
  const candidates = findCandidates(place, findLock(place) ?? { skills: new Map(), followed: new Map() });
  return candidates.flatMap(({ real, staysBecause }) => (staysBecause ? [] : real));
}

function findCandidates(place: Place, lock: Lock, typed: readonly string[] = []): Candidate[] {
  const [shared, library] = [place.skills, place.library].map(realPathOf);
  const layout = new LibraryLayout(place, lock);
  const linkFolders = new Map(place.hostFolders.map((each) => [realPathOf(each.folder), each]));
  /** Whether `install` keeps this link or copy up to date. */
  const isOurs = (path: string): boolean => {
    const [host, entry] = [linkFolders.get(dirname(path)), lock.skills.get(basename(path))];
    return Boolean(
      host && entry && exists(join(shared, basename(path))) && (entry.hosts?.includes(host.host) ?? host.isDefault),
    );
  };
  const taken = new Set<string>();
  const all = findPlacedSkills(hostFoldersOf(place))
    .filter(({ path, real }) => !isPointerName(basename(path)) && !isOurs(path) && !isWithin(library, real))
    .map((skill): Candidate => {
      const entry = dirname(skill.real) === shared ? lock.skills.get(basename(skill.real)) : undefined;
      const wanted = entry ? layout.nameFor(entry.source, entry) : localName(place, skill);
      const newName = firstFree(wanted, (name) => taken.has(name));
      taken.add(newName);
      const links = entry ? skill.links.filter((link) => !isOurs(link)) : skill.links;
      return { ...skill, links, newName, locked: entry && basename(skill.real) };
    });
  if (typed.length > 0)
    return pickByName(typed, all, ({ path, header }) => [basename(path), header?.name, nameIn(place, path)]);
  const reasons = reasonsToStay(all, (skill) => folderOf(place, (skill as Candidate).newName));
  return all.map((skill) => ({ ...skill, staysBecause: reasons.get(skill) }));
}

/** A skill in `.claude/skills` goes to `local-claude`, and keeps its place among its neighbours. */
function localName(place: Place, { root, path }: PlacedSkill): string {
  const host = slugOf(posixPath(place.root, root).replace(/\/skills$/, '')) ?? 'skills';
  return `local-${host}/${posixPath(root, path)}`;
}

function moveByHand(place: Place, { path, real, links, newName }: Candidate, { dryRun }: MoveOptions): Outcome {
  const [name, to] = [nameIn(place, path), folderOf(place, newName)];
  try {
    const isLinkedAlready = path !== real && realPathOf(to) === real;
    const obstacle = isLinkedAlready ? undefined : obstacleToMoving(place, new LocalFolder(path), to);
    if (obstacle) return { name, status: 'refused', message: `Not moved. ${obstacle}` };
    if (!dryRun) {
      if (path === real) moveFolder(place, path, to);
      else if (!isLinkedAlready) {
        mkdirSync(dirname(to), { recursive: true });
        symlinkSync(isAbsolute(readlinkSync(path)) ? real : relative(realPathOf(dirname(to)), real), to, 'dir');
      }
      for (const link of links.filter(isLink)) unlinkSync(link);
    }
    return { name, status: 'moved', movedTo: nameIn(place, to) };
  } catch (error) {
    return failure(name, error);
  }
}

const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
