// The lock file. docs/installing.md describes its format, which every later release must go on reading.
import type { Bundle, BundleFile } from '../catalog/bundle.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { checkFolderName } from '../client/replace-folder.ts';
import { checkPath } from '../client/safe-paths.ts';
import { isMapping } from '../format/yaml.ts';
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

export interface Lock {
  /** By the name of the installed folder. */
  skills: ReadonlyMap<string, LockEntry>;
  others?: Fields;
}

export function readLock(file: string): Lock | undefined {
  return readStored(file, VERSION, ({ skills, ...others }) => ({
    skills: entriesOf(skills, (json) => {
      const entry = entryFrom(json);
      if (entry.files.size > 0 && !entry.files.has(MAIN_FILE)) throw new Error(`Its files lack ${MAIN_FILE}.`);
      return entry;
    }),
    others,
  }));
}

export function writeLock(file: string, { skills, others }: Lock): void {
  writeStored(file, { ...others, version: VERSION, skills: sortedFields(skills, entryToJson) });
}

/** Reads the entries of a stored file, each of which is named after a folder. */
export function entriesOf<T>(skills: Fields, read: (json: Fields) => T): Map<string, T> {
  const entries = new Map<string, T>();
  for (const [name, json] of Object.entries(skills)) {
    try {
      checkFolderName(name);
      if (!isMapping(json)) throw new Error('It is not an object.');
      entries.set(name, read(json));
    } catch (error) {
      throw new Error(`The entry ${JSON.stringify(name)} is wrong. ${(error as Error).message}`, { cause: error });
    }
  }
  return entries;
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
