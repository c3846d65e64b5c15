// Where each skill was before `move --library`. The record is in the library, so that it is committed with the skills.
import { rmSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { hasOnlyFoldersAbove } from '../../disk/folder-contents.ts';
import { isMapping } from '../../format/yaml.ts';
import { isWithin } from '../../paths.ts';
import { entriesOf } from '../lock.ts';
import type { Place } from '../place.ts';
import { readStored, sortedFields, writeStored } from '../stored-file.ts';
import { hostFoldersOf } from './placed-skills.ts';

const VERSION = 1;

/** Paths are absolute here, and stored from the place's root. */
export interface FormerPlace {
  /** Undefined for a skill that was only linked to. The library then has a link too. */
  folder?: string;
  /** The target of each link, as it was written. */
  links: Map<string, string>;
}

/** By the skill's name in the library. */
export type MoveRecord = Map<string, FormerPlace>;

const fileOf = ({ library }: Place): string => join(library, 'moved.json');

export function readMoveRecord(place: Place): MoveRecord {
  const roots = hostFoldersOf(place);
  // The record may have come with a repository.
  const inHostFolder = (stored: unknown): string => {
    const path = resolve(place.root, String(stored));
    const root = roots.find((each) => each !== path && isWithin(each, path));
    if (root && hasOnlyFoldersAbove(root, posixPath(root, path))) return path;
    throw new Error(`${JSON.stringify(stored)} is not in a host's folder.`);
  };
  const record = readStored(fileOf(place), VERSION, ({ skills }) =>
    entriesOf({ skills: {}, library: skills }, ({ folder, links }) => ({
      folder: folder === undefined ? undefined : inHostFolder(folder),
      links: new Map(
        Object.entries(isMapping(links) ? links : {}).map(([path, to]) => [inHostFolder(path), String(to)]),
      ),
    })),
  );
  return record ?? new Map();
}

export function writeMoveRecord(place: Place, record: MoveRecord): void {
  if (record.size === 0) return rmSync(fileOf(place), { force: true });
  const skills = sortedFields(record, ({ folder, links }) => ({
    folder: folder && posixPath(place.root, folder),
    links:
      links.size > 0
        ? Object.fromEntries([...links].map(([path, to]) => [posixPath(place.root, path), to]))
        : undefined,
  }));
  writeStored(fileOf(place), { version: VERSION, skills });
}

export function posixPath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, '/');
}
