// The lock file. docs/reference.md describes its format, which every later release must go on reading.
import type { Bundle, BundleFile } from '../catalog/bundle.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { checkFolderName, checkFolderPath } from '../client/replace-folder.ts';
import { checkPath } from '../client/safe-paths.ts';
import { isMapping } from '../format/yaml.ts';
import { isInLibrary, isShared } from './library/layout.ts';
import { type Fields, readStored, sortedFields, writeStored } from './stored-file.ts';

const VERSION = 1;

export type Files = Bundle['files'];

/** One version of a skill, as its source has it. Local edits are no part of it. */
export interface LockEntry {
  source: string;
  commit?: string;
  /** Its id and its main file's path, in the source. */
  id: string;
  location?: string;
  /** The hosts that the user named. */
  hosts?: string[];
  /** What another installer's lock recorded, until the skill is pinned. */
  importedHash?: string;
  /** Empty until the skill is pinned. */
  files: Files;
  /** Fields of a later release. */
  others?: Fields;
}

/** A source that is in the library whole. */
export interface Followed {
  source: string;
  /** Globs for the skills that are not to be added. */
  exclude: readonly string[];
}

export interface Lock {
  /** Native and library skills, by their names: see `library/layout.ts`. */
  skills: ReadonlyMap<string, LockEntry>;
  /** By the source's folder in the library. */
  followed: ReadonlyMap<string, Followed>;
  others?: Fields;
}

export function readLock(file: string): Lock | undefined {
  return readStored(file, VERSION, ({ skills, library, followed = {}, ...others }) => ({
    skills: entriesOf({ skills, library }, (json, name) => {
      const entry = entryFrom(json);
      if (entry.files.size > 0 && !entry.files.has(MAIN_FILE) && !isShared(name))
        throw new Error(`Its files lack ${MAIN_FILE}.`);
      return entry;
    }),
    followed: entriesOf({ skills: followed }, ({ source, exclude = [] }) => ({
      source: text('source', source),
      exclude: textList('exclude', exclude),
    })),
    others,
  }));
}

export function writeLock(file: string, { skills, followed, others }: Lock): void {
  const { skills: native, library } = entriesToJson(skills, entryToJson);
  const sources = followed.size > 0 ? sortedFields(followed, (each) => each) : undefined;
  writeStored(file, { ...others, version: VERSION, skills: native, followed: sources, library });
}

/** Reads the entries of a stored file, each of which is named after a folder. */
export function entriesOf<T>(
  { skills, library = {} }: Fields,
  read: (json: Fields, name: string) => T,
): Map<string, T> {
  const entries = new Map<string, T>();
  for (const fields of [skills, library]) {
    if (!isMapping(fields)) throw new Error('Its "library" or "followed" is not an object.');
    for (const [name, json] of Object.entries(fields)) {
      try {
        if (fields === skills) checkFolderName(name);
        else if (isInLibrary(name)) checkFolderPath(name.replace(/^([^/]*)\/$/, '$1'));
        else throw new Error("It does not start with a source's folder.");
        if (!isMapping(json)) throw new Error('It is not an object.');
        entries.set(name, read(json, name));
      } catch (error) {
        throw new Error(`The entry ${JSON.stringify(name)} is wrong. ${(error as Error).message}`, { cause: error });
      }
    }
  }
  return entries;
}

/** The library has a field of its own, which releases from before the library ignore. */
export function entriesToJson<T>(
  entries: ReadonlyMap<string, T>,
  toJson: (entry: T) => unknown,
): { skills: Fields; library?: Fields } {
  const [skills, library] = [false, true].map(
    (wanted) => new Map([...entries].filter(([name]) => isInLibrary(name) === wanted)),
  );
  return {
    skills: sortedFields(skills, toJson),
    library: library.size > 0 ? sortedFields(library, toJson) : undefined,
  };
}

export function entryFrom(json: Fields): LockEntry {
  const { source, commit, id, location, hosts, importedHash, files = {}, executable, ...others } = json;
  if (!isMapping(files)) throw new Error('Its "files" is not an object.');
  const executables = new Set(executable === undefined ? [] : textList('executable', executable));
  const states = new Map<string, BundleFile>();
  for (const [path, digest] of Object.entries(files)) {
    checkPath(path);
    states.set(path, { digest: text(path, digest, /^sha256:[0-9a-f]{64}$/), executable: executables.has(path) });
  }
  return {
    source: text('source', source),
    commit: commit === undefined ? undefined : text('commit', commit, /^[0-9a-f]{40,64}$/),
    id: text('id', id),
    location: location === undefined ? undefined : text('location', location),
    hosts: hosts === undefined ? undefined : textList('hosts', hosts),
    importedHash: importedHash === undefined ? undefined : text('importedHash', importedHash),
    files: states,
    others,
  };
}

export function entryToJson({ source, commit, id, location, hosts, importedHash, files, others }: LockEntry): Fields {
  const executable = [...files.keys()].filter((path) => files.get(path)!.executable).sort();
  return {
    source,
    commit,
    id,
    location,
    hosts,
    importedHash,
    ...others,
    files: files.size > 0 ? sortedFields(files, ({ digest }) => digest) : undefined,
    executable: executable.length > 0 ? executable : undefined,
  };
}

export function isSameLock(a: Lock, b: Lock): boolean {
  const [first, second] = [a, b].map(({ followed }) => JSON.stringify(sortedFields(followed, (each) => each)));
  if (first !== second || a.skills.size !== b.skills.size) return false;
  return [...a.skills].every(([name, entry]) => isSameEntry(entry, b.skills.get(name)));
}

export function isSameFile(a: BundleFile | undefined, b: BundleFile | undefined): boolean {
  return a?.digest === b?.digest && a?.executable === b?.executable;
}

export function areSameFiles(a: Files, b: Files): boolean {
  return a === b || (a.size === b.size && [...a].every(([path, file]) => isSameFile(file, b.get(path))));
}

export function isSameEntry(a: LockEntry | undefined, b: LockEntry | undefined): boolean {
  if (!a || !b) return a === b;
  const isAt = a.source === b.source && a.commit === b.commit && a.id === b.id && a.location === b.location;
  return isAt && a.hosts?.join() === b.hosts?.join() && areSameFiles(a.files, b.files);
}

function text(field: string, value: unknown, pattern = /./): string {
  if (typeof value === 'string' && pattern.test(value)) return value;
  throw new Error(`The value of ${JSON.stringify(field)} is missing or malformed.`);
}

function textList(field: string, value: unknown): string[] {
  if (!Array.isArray(value)) throw new Error(`Its "${field}" is not a list.`);
  return value.map((item) => text(field, item));
}
