import { basename, dirname, isAbsolute, relative, resolve, sep } from 'node:path';
import pMap from 'p-map';
import { isMainFile } from '../catalog/layout.ts';
import { fileNotFound } from '../catalog/refusals.ts';
import type { Entry, Scan, Source } from '../catalog/source.ts';
import { isScript } from '../client/remote-files.ts';
import { checkFileList } from '../client/safe-paths.ts';
import { type Diagnostic, SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { openSource } from '../skills/sources.ts';
import { FolderSource, folderSource } from '../sources/folder/index.ts';
import { isWithin } from '../sources/folder/stamp.ts';
import { remoteSource } from '../sources/remote.ts';
import { identify, type Identities, type Identity } from './identify.ts';
import type { FileState, Files, LockEntry } from './lock.ts';
import { nameIn, type Place, realPathOf } from './place.ts';
import { PARALLEL_FILES } from './step.ts';

const MAY_HIDE_A_SKILL = new Set(['link-leaves-source', 'dead-link', 'too-deep', 'submodule', 'misnamed-main-file']);

/** A skill that has one of these lacks a file that its author meant it to have. */
const INCOMPLETE = new Set(['link-leaves-skill', 'lfs-pointer', 'submodule']);

/** A source, as it was when it was opened. */
export class Upstream {
  /** As a lock names it: without credentials, and a project's folder from the project's root. */
  readonly name: string;
  readonly commit: string | undefined;
  readonly #source: Source;
  readonly #scan: Scan;
  readonly #entries: Map<string, Entry>;
  readonly #place: Place;
  #stall: SkillwayError | undefined;
  #identities: Promise<Identities> | undefined;

  /** A source as the user typed it. */
  static async typed(place: Place, spec: string): Promise<Upstream> {
    return Upstream.#open(place, await openSource(spec), spec);
  }

  /** A source as a lock names it. */
  static async locked(place: Place, { source, commit }: Pick<LockEntry, 'source' | 'commit'>): Promise<Upstream> {
    const remote = source.startsWith('.') ? undefined : await remoteSource(source, { commit });
    return Upstream.#open(place, remote ?? folderSource(resolve(place.root, source)), source);
  }

  static async #open(place: Place, source: Source, spec: string): Promise<Upstream> {
    try {
      return new Upstream(place, source, spec, await source.scan());
    } catch (error) {
      await source.close?.();
      throw error;
    }
  }

  private constructor(place: Place, source: Source, spec: string, { entries, diagnostics }: Scan) {
    const isFolder = source instanceof FolderSource;
    // A project can be its own source. What was installed in it is then no part of that source.
    const installed = [place.skills, ...place.hostFolders.map(({ folder }) => folder)].map(realPathOf);
    const isInstalled = ({ file }: Entry): boolean => installed.some((folder) => isWithin(folder, realPathOf(file!)));
    this.#scan = { entries: isFolder ? entries.filter((entry) => !isInstalled(entry)) : entries, diagnostics };
    this.#entries = new Map(this.#scan.entries.map((entry) => [entry.location, entry]));
    this.#source = source;
    this.#place = place;
    this.commit = 'commit' in source ? (source.commit as string) : undefined;
    this.name = isFolder ? folderName(place, source.label, spec) : source.label;
  }

  /** The skills that load, by location. The first call reads every main file. */
  async skills(): Promise<ReadonlyMap<string, Identity>> {
    return (await this.#identify()).byLocation;
  }

  /** By its id, or else by its name as written. */
  async find(id: string): Promise<Identity | undefined> {
    const skills = [...(await this.skills()).values()];
    return skills.find((skill) => skill.id === id) ?? skills.find(({ name }) => name.normalize() === id.normalize());
  }

  #identify(): Promise<Identities> {
    return (this.#identities ??= identify(this.#source, this.#scan.entries));
  }

  has(location: string | undefined): boolean {
    return location !== undefined && this.#entries.has(location);
  }

  /** Why skills of the source do not load. A path in the source is given as a location. */
  async faults(): Promise<Diagnostic[]> {
    const [{ file, location } = { file: '', location: '' }] = this.#scan.entries;
    const root = file?.slice(0, -location.length) ?? '';
    return [...(await this.#identify()).faults, ...this.#scan.diagnostics]
      .filter(({ severity, code }) => severity === 'error' || MAY_HIDE_A_SKILL.has(code))
      .map((fault) =>
        fault.path.startsWith(root) ? { ...fault, path: fault.path.slice(root.length).replaceAll(sep, '/') } : fault,
      );
  }

  /** The fault of the skill at a location, or in a folder of this name. A server names the skill in its message. */
  async faultOf(place: string): Promise<Diagnostic | undefined> {
    const folder = isMainFile(basename(place)) ? dirname(place) : place;
    return (await this.faults()).find(
      ({ path, message }) =>
        path === place || `/${dirname(path)}`.endsWith(`/${folder}`) || message.startsWith(JSON.stringify(folder)),
    );
  }

  /** A skill's files, and what was left out, by its path in the skill. `known` is an earlier version's files. */
  async list(location: string, known?: Files): Promise<{ files: Files; leftOut: Diagnostic[] }> {
    const entry = this.#entries.get(location)!;
    const home = (): string => realPathOf(dirname(entry.file!));
    if (this.#source instanceof FolderSource && isMainFile(basename(location)) && isWithin(home(), this.#place.root)) {
      throw new SkillwayError('bad-source', 'A skill cannot be installed into its own folder.');
    }
    const listing = await this.#ask(() => this.#source.files(entry));
    checkFileList(listing.files);
    const files = new Map<string, FileState>();
    for (const { path, digest, executable = false } of listing.files)
      files.set(path, { digest: await digest(), executable });
    if ('lacksModes' in this.#source && this.#source.lacksModes) await this.#markScripts(location, files, known);

    const isInFolder = ({ code, path }: Diagnostic): boolean =>
      INCOMPLETE.has(code) && isMainFile(basename(location)) && isWithin(home(), path);
    const inSkill = (path: string): string => (entry.file && isAbsolute(path) ? relative(home(), path) : path);
    const leftOut = [...listing.diagnostics, ...this.#scan.diagnostics.filter(isInFolder)].map((each) => ({
      ...each,
      path: inSkill(each.path),
      severity: INCOMPLETE.has(each.code) ? 'error' : each.severity,
    }));
    return { files, leftOut };
  }

  /** As a download does. A file that has not changed is not fetched to find out again. */
  async #markScripts(location: string, files: Files, known?: Files): Promise<void> {
    const mark = async ([path, file]: [string, FileState]): Promise<void> => {
      const before = known?.get(path);
      file.executable = before?.digest === file.digest ? before.executable : isScript(await this.read(location, path));
    };
    await pMap(files, mark, { concurrency: PARALLEL_FILES });
  }

  async read(location: string | undefined, path: string): Promise<Uint8Array> {
    const entry = this.#entries.get(location ?? '');
    if (!entry) throw fileNotFound(path);
    return (await this.#ask(() => this.#source.read(entry, path, { maxBytes: limits.skillBytes }))).bytes;
  }

  /** Once a server has stalled, the other skills fail at once, where each would wait out the timeout in turn. */
  async #ask<Reply>(request: () => Promise<Reply>): Promise<Reply> {
    if (this.#stall) throw this.#stall;
    return request().catch((error) => {
      if (SkillwayError.is(error, 'timeout')) this.#stall = error;
      throw error;
    });
  }

  async close(): Promise<void> {
    await this.#source.close?.();
  }
}

/** A folder outside the project that was named in full stays so, and is then found from any checkout on the machine. */
function folderName(place: Place, folder: string, spec: string): string {
  const name = nameIn(place, folder);
  if (isAbsolute(name)) return name;
  if (!/^\.\.(\/|$)/.test(name)) return `./${name}`;
  return isAbsolute(spec) || /^(~|file:)/.test(spec) ? folder : name;
}
