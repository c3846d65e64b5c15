import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { type Bundle, type BundleFile, openBundle, pinBundle } from '../catalog/bundle.ts';
import { digestOf } from '../catalog/digest.ts';
import { isMainFile } from '../catalog/layout.ts';
import { fileNotFound } from '../catalog/refusals.ts';
import { withoutUnnamedSkills } from '../catalog/root-skill.ts';
import { type Entry, type ListedFile, MAIN_FILE, type Scan, type Source } from '../catalog/source.ts';
import { isScript } from '../client/remote-files.ts';
import { checkFileList } from '../client/safe-paths.ts';
import { isPostgresUrl } from '../database/url.ts';
import { type Diagnostic, SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { isWithin } from '../paths.ts';
import { openSource } from '../skills/sources.ts';
import { FolderSource, folderSource } from '../sources/folder/index.ts';
import type { GitSource } from '../sources/git/index.ts';
import { packageAt } from '../sources/package/address.ts';
import { remoteSource } from '../sources/remote.ts';
import { statOf } from '../sources/folder/stamp.ts';
import type { Files, LockEntry } from './lock.ts';
import { nameIn, type Place, realPathOf } from './place.ts';
import { SourceSkills } from './source-skills.ts';
import { PARALLEL_FILES } from './step.ts';

/** A skill that has one of these lacks a file that its author meant it to have. */
const INCOMPLETE = new Set(['link-leaves-skill', 'lfs-pointer', 'submodule']);

/** Files over this size are read one at a time, so that the memory in use does not grow with their number. */
const PARALLEL_UP_TO_BYTES = 1 << 20;

/** A file is inspected, searched for the paths that it names, and written. Most need be read only once for all three. */
const RECENT_BYTES = 32 << 20;

/** The location from which a source's shared files are read, as if its root were one skill. */
export const SOURCE_ROOT = '.';

type SkillListing = Pick<Bundle, 'files' | 'withheld'> & { leftOut: Diagnostic[] };

/** A source, as it was when it was opened. */
export class Upstream {
  /** As a lock names it: without credentials, and a project's folder from the project's root. */
  readonly name: string;
  readonly commit: string | undefined;
  readonly skills: SourceSkills;
  readonly isFolder: boolean;
  readonly repository: GitSource | undefined;
  /** The real folder that locations start from, if the source's files are on this machine. */
  readonly root: string | undefined;
  readonly #listings = new Map<string, Promise<SkillListing>>();
  readonly #listed = new Map<string | undefined, ReadonlyMap<string, ListedFile>>();
  readonly #recent = new LRUCache<string, Uint8Array>({
    maxSize: RECENT_BYTES,
    maxEntrySize: PARALLEL_UP_TO_BYTES,
    sizeCalculation: (bytes) => bytes.length + 1,
  });
  readonly #source: Source;
  readonly #omissions: Diagnostic[];
  readonly #place: Place;
  #stall: SkillwayError | undefined;
  #lastLargeRead: Promise<unknown> = Promise.resolve();

  /** A source as the user typed it. */
  static async typed(place: Place, spec: string): Promise<Upstream> {
    // A database URL in a lock is never opened, because whoever wrote the lock could have PGPASSWORD sent to any host.
    if (isPostgresUrl(spec)) {
      throw new SkillwayError('bad-source', 'Skills are not installed from a database.', {
        hint: 'Give the URL of a server that serves it.',
      });
    }
    return Upstream.#open(place, await openSource(spec), spec);
  }

  /** A source as a lock names it. */
  static async locked(place: Place, { source, commit }: Pick<LockEntry, 'source' | 'commit'>): Promise<Upstream> {
    const path = resolve(place.root, source);
    const spec = source.startsWith('.') ? packageAt(path) && path : source;
    const remote = spec ? await remoteSource(spec, { commit }) : undefined;
    return Upstream.#open(place, remote ?? folderSource(path), source);
  }

  static async #open(place: Place, source: Source, spec: string): Promise<Upstream> {
    try {
      return new Upstream(place, source, spec, await source.scan());
    } catch (error) {
      await source.close?.();
      throw error;
    }
  }

  private constructor(place: Place, source: Source, spec: string, scan: Scan) {
    const isFolder = (this.isFolder = source instanceof FolderSource);
    this.skills = new SourceSkills(source, scan, isFolder ? isNotInstalledIn(place) : () => true);
    this.#omissions = scan.diagnostics.filter(({ code }) => INCOMPLETE.has(code) || code === 'key-file');
    const [first] = scan.entries;
    this.root = first?.file && realPathOf(first.file.slice(0, -first.location.length));
    this.#source = source;
    this.#place = place;
    this.repository = 'commit' in source ? (source as GitSource) : undefined;
    this.commit = this.repository?.commit;
    this.name = isAbsolute(source.label) ? folderName(place, source.label, spec) : source.label;
  }

  /** A skill's files, and what was left out, by its path in the skill. `known` is an earlier version's files. */
  list(location: string, known?: Files): Promise<SkillListing> {
    if (!this.#listings.has(location)) this.#listings.set(location, this.#list(location, known));
    return this.#listings.get(location)!;
  }

  async #list(location: string, known?: Files): Promise<SkillListing> {
    const entry = this.skills.entry(location)!;
    const folder = entry.file && realPathOf(dirname(entry.file));
    const home = isMainFile(basename(location)) ? folder : undefined;
    if (this.#source instanceof FolderSource && home && isWithin(home, this.#place.root)) {
      throw new SkillwayError('bad-source', 'A skill cannot be installed into its own folder.');
    }
    let listing = await this.#ask(() => openBundle(this.#source, entry));
    if (isMainFile(location)) {
      // Those that were installed as its supporting files stay so.
      const others = this.skills.locations().filter((each) => !known?.has(each));
      listing = await withoutUnnamedSkills(listing, others);
    }
    checkFileList([...listing.files.values()]);
    this.#listed.set(location, listing.files);
    // A small file on this machine is read once, for its digest and for what follows.
    for (const file of listing.files.values())
      if (file.read && file.size <= PARALLEL_UP_TO_BYTES)
        file.digest = async () => digestOf(await this.read(location, file.path));
    const files = new Map<string, BundleFile>((await pinBundle(listing)).files);
    if ('lacksModes' in this.#source && this.#source.lacksModes) {
      await this.#markScripts(location, files, known);
      if (files.size < listing.files.size) listing = await openBundle(this.#source, entry);
    }

    const omitted = this.#omissions.filter(({ path }) => home && isWithin(home, path));
    const inSkill = (path: string): string => (folder && isAbsolute(path) ? relative(folder, path) : path);
    const leftOut = [...(listing.diagnostics ?? []), ...omitted].map((each) => ({
      ...each,
      path: inSkill(each.path),
      severity: INCOMPLETE.has(each.code) ? 'error' : each.severity,
    }));
    return { files, withheld: listing.withheld, leftOut };
  }

  /**
   * Marks the files that start with `#!/` as executable, as a download does. An unchanged file is not fetched again for
   * this.
   */
  async #markScripts(location: string, files: Map<string, BundleFile>, known?: Files): Promise<void> {
    const mark = async ([path, file]: [string, BundleFile]): Promise<void> => {
      const before = known?.get(path);
      try {
        file.executable =
          before?.digest === file.digest ? before.executable : isScript(await this.read(location, path, file.size));
      } catch (error) {
        // A private key is recognized only when it is read. The source then lists it as left out.
        if (!SkillwayError.is(error, 'file-not-found')) throw error;
        files.delete(path);
      }
    };
    await pMap(files, mark, { concurrency: PARALLEL_FILES });
  }

  /** A file by its path from the source's root. Nothing, if the source withholds it. */
  async describe(path: string): Promise<BundleFile | undefined> {
    try {
      const bytes = await this.read(SOURCE_ROOT, path);
      const file = join(this.root!, path);
      const executable =
        this.repository?.isExecutable(file) ??
        (process.platform === 'win32' ? isScript(bytes) : Boolean(statOf(file)!.mode & 0o100));
      return { digest: digestOf(bytes), executable, size: bytes.length };
    } catch (error) {
      if (SkillwayError.is(error, 'file-not-found')) return undefined;
      throw error;
    }
  }

  #entryAt(location: string | undefined): Entry | undefined {
    if (location !== SOURCE_ROOT) return this.skills.entry(location);
    return this.root ? { location: MAIN_FILE, version: '', file: join(this.root, MAIN_FILE) } : undefined;
  }

  async read(location: string | undefined, path: string, size = 0): Promise<Uint8Array> {
    const key = `${location}\0${path}`;
    const bytes = this.#recent.get(key) ?? (await this.#read(location, path, size));
    this.#recent.set(key, bytes);
    return bytes;
  }

  async #read(location: string | undefined, path: string, size: number): Promise<Uint8Array> {
    const entry = this.#entryAt(location);
    if (!entry) throw fileNotFound(path);
    const listed = this.#listed.get(location)?.get(path);
    if (listed?.read && listed.size <= PARALLEL_UP_TO_BYTES) return listed.read();
    const read = () => this.#ask(() => this.#source.read(entry, path, { maxBytes: limits.skillBytes }));
    // Files on this machine gain nothing from being read together, and a lock does not give their sizes.
    if (!entry.file && size <= PARALLEL_UP_TO_BYTES) return (await read()).bytes;
    const reading = this.#lastLargeRead.then(read);
    this.#lastLargeRead = reading.then(
      () => {},
      () => {},
    );
    return (await reading).bytes;
  }

  /** The path of a file that is on this machine and too large to read whole. No server offers one of that size. */
  async largeFile(location: string | undefined, path: string): Promise<string | undefined> {
    const entry = this.skills.entry(location);
    const file = entry?.file && join(dirname(entry.file), path);
    if (!file || (statOf(file)?.size ?? 0) <= limits.fileBytes) return undefined;
    return (await openBundle(this.#source, entry)).files.has(path) ? file : undefined;
  }

  /** Once a server has timed out, the other skills fail at once. Otherwise each would wait for the timeout in turn. */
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

/** A project can be its own source. What was installed in it is then no part of that source. */
function isNotInstalledIn({ skills, library, hostFolders }: Place): (entry: Entry) => boolean {
  const installed = [skills, library, ...hostFolders.map(({ folder }) => folder)].map(realPathOf);
  const known = new Map<Entry, boolean>();
  return (entry) => {
    if (!known.has(entry)) {
      const real = realPathOf(entry.file!);
      known.set(entry, !installed.some((folder) => isWithin(folder, real)));
    }
    return known.get(entry)!;
  };
}

/**
 * A folder outside the project keeps the absolute path that the user gave, so any checkout on this machine finds it.
 */
function folderName(place: Place, folder: string, spec: string): string {
  const name = nameIn(place, folder);
  if (isAbsolute(name)) return name;
  if (!/^\.\.(\/|$)/.test(name)) return `./${name}`;
  return isAbsolute(spec) || /^(~|file:)/.test(spec) ? folder : name;
}
