// After a run that leaves many skills exactly as the lock has them, their sizes and times are noted, so that the next
// `install` need read none of them. A seal only ever lets a run do nothing: no write relies on it.
import { existsSync, lstatSync, type Stats } from 'node:fs';
import { join, sep } from 'node:path';
import { digestOf } from '../catalog/digest.ts';
import { stampOf, statOf } from '../sources/folder/stamp.ts';
import { version } from '../version.ts';
import type { LocalFolder } from './local-folder.ts';
import type { Place } from './place.ts';
import { readStored, writeStored } from './stored-file.ts';

const VERSION = 1;

/** Fewer skills are read about as fast as their seal. */
export const SEALED_FROM = 100;

const fileOf = ({ state }: Place): string => join(state, 'seal.json');

/** All that decides what an install does, but the skills' own folders. */
export function surroundingsOf({ lockFile, ledgerFile, hostFolders }: Place): string {
  const paths = [lockFile, ledgerFile, ...hostFolders.map(({ folder }) => folder)];
  return JSON.stringify([version, hostFolders, paths.map((path) => stampOf(statOf(path)))]);
}

/** The stats of each folder, and the surroundings, must be from before they were last read. */
export function writeSeal(place: Place, surroundings: string, folders: ReadonlyMap<string, LocalFolder>): void {
  const contents = Array.from(folders, ([name, { folders: inner, files }]) => [name, [...inner, ...files]] as const);
  const skills = Object.fromEntries(contents.map(([name, found]) => [name, found.map(([path]) => path)]));
  const statsBy = new Map(contents.map(([name, found]) => [name, found.map(([, stats]) => stats)]));
  const stats = Object.keys(skills).flatMap((name) => statsBy.get(name)!);
  writeStored(fileOf(place), { version: VERSION, digest: digestOfAll(surroundings, stats), skills });
}

export function hasSeal(place: Place): boolean {
  return existsSync(fileOf(place));
}

/** The names of the skills, if nothing has been touched since they were sealed. */
export function sealedSkills(place: Place): string[] | undefined {
  try {
    const { digest, skills } = readStored(fileOf(place), VERSION, (stored) => stored)!;
    const stats = Object.entries(skills).flatMap(([name, paths]) =>
      (paths as string[]).map((path) => lstatSync(place.skills + sep + name + (path && sep + path))),
    );
    // Within the tick of the clock in which the seal was made, a second change would not show.
    const sealedAt = lstatSync(fileOf(place)).mtimeMs;
    const isIntact =
      stats.every(({ ctimeMs }) => ctimeMs < sealedAt) && digestOfAll(surroundingsOf(place), stats) === digest;
    return isIntact ? Object.keys(skills).sort() : undefined;
  } catch {
    return undefined;
  }
}

function digestOfAll(surroundings: string, all: Stats[]): string {
  const numbers = new Float64Array(all.length * 4);
  for (const [at, { size, mtimeMs, ctimeMs, ino }] of all.entries()) numbers.set([size, mtimeMs, ctimeMs, ino], at * 4);
  return digestOf(surroundings + digestOf(new Uint8Array(numbers.buffer)));
}
