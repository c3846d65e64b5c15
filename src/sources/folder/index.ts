import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { IGNORE_FILE } from '../../catalog/ignore-rules.ts';
import { isMainFile, PLUGIN_FOLDER } from '../../catalog/layout.ts';
import type { Provenance } from '../../catalog/provenance.ts';
import { checkFileSize, fileNotFound } from '../../catalog/refusals.ts';
import type {
  Entry,
  FileContent,
  Listing,
  ListOptions,
  ReadOptions,
  Scan,
  ScanOptions,
  Source,
} from '../../catalog/source.ts';
import { isWithin, upwardsFrom } from '../../paths.ts';
import { digestOfFile } from './file-digests.ts';
import { provenanceOf } from './locked-skills.ts';
import { readFailure, readFound, SkillFolder } from './skill-folder.ts';
import { stampOf, statOf, stillStamped } from './stamp.ts';
import type { Above } from './surroundings.ts';
import type { FileEvent } from './tree-watch.ts';
import { walkAgain } from './walk-again.ts';
import { nothingWalked, walk, type Walked } from './walk.ts';
import { outOfWatches, Watcher } from './watcher.ts';

export interface FolderOptions {
  /** The real folder of a download. A link may lead to any file in it, and to none outside it. Default: none. */
  within?: string;
  /** The files came from a git commit, so no ignore rule hides any. Default: false. */
  isTracked?: boolean;
  /** While the folder does not exist, it has no skills, and that is no error. Default: false. */
  optional?: boolean;
  /** The skills will be read only once, so changes to git's rules need not be noticed. Default: false. */
  once?: boolean;
}

/**
 * The skills in a tree of folders, in one skill's folder, or in one main file.
 *
 * @example
 * const skills = await openSkills(folderSource('./drafts', { optional: true }));
 */
export function folderSource(path: string, options: FolderOptions = {}): FolderSource {
  return new FolderSource(resolve(path), options);
}

export class FolderSource implements Source {
  readonly label: string;
  readonly #options: FolderOptions;
  /** How often the watcher has seen supporting files change, by the real path of the skill's folder. */
  readonly #edits = new Map<string, number>();
  readonly #above: Map<string, Above> | undefined;
  #last: Walked | undefined;
  /** How long the last walk of the whole source took. */
  #walkMs = 0;
  /**
   * The real paths at which the watcher has seen changes since the last scan began. Undefined if it may have missed
   * some.
   */
  #heard: Set<string> | undefined;
  #watcher: Watcher | undefined;

  constructor(root: string, options: FolderOptions) {
    this.label = root;
    this.#options = options;
    this.#above = options.once ? new Map() : undefined;
  }

  async scan(options: ScanOptions = {}): Promise<Scan> {
    const changed = this.#changedPaths(options);
    this.#heard = this.#watcher && new Set();
    try {
      this.#last = (changed && (await walkAgain(this.#last!, changed, options))) ?? (await this.#walk(options));
    } catch (error) {
      this.#heard = undefined;
      throw error;
    }
    const { skills, links, plugins, diagnostics } = this.#last;
    this.#watcher?.follow(links, this.#walkMs);
    for (const home of this.#edits.keys()) if (!skills.has(home)) this.#edits.delete(home);
    const entries: Entry[] = [];
    skills.forEach((entry, home) => {
      const edits = this.#edits.get(home);
      const plugin = plugins.of(home);
      entries.push(edits || plugin ? { ...entry, version: entry.version + (edits ?? ''), plugin } : entry);
    });
    const notices = this.#watcher?.isOutOfWatches ? [outOfWatches(this.label)] : [];
    return { entries, diagnostics: diagnostics.concat(notices), remotePlugins: plugins.remote };
  }

  /** The paths to scan, or undefined to scan everything. */
  #changedPaths({ outdated }: ScanOptions): string[] | undefined {
    if (!outdated || !this.#heard) return undefined;
    try {
      return [...this.#heard, ...outdated.map(({ file }) => realpathSync.native(file!))];
    } catch {
      // A skill that is gone may have moved, and the watcher has not yet reported where.
      return undefined;
    }
  }

  async #walk(options: ScanOptions): Promise<Walked> {
    const { within, optional } = this.#options;
    // A folder that was there and is gone has no skills. It is not a source that is down.
    if ((optional || this.#last) && !statOf(this.label)) {
      const message = 'The folder is gone. Its skills will return with it.';
      const gone = { code: 'source-not-found', severity: 'error' as const, message, path: this.label };
      return { ...nothingWalked(), links: new Map([[this.label, undefined]]), diagnostics: optional ? [] : [gone] };
    }
    const start = performance.now();
    const walked = await walk(this.label, { ...options, within: within && realpathSync.native(within) });
    this.#walkMs = performance.now() - start;
    return walked;
  }

  async files(entry: Entry, options?: ListOptions): Promise<Listing> {
    const folder = this.#folderOf(entry.file!);
    const files = (await folder.list(options)).map((file) => ({
      path: file.path,
      size: file.stats.size,
      ...(file.stats.mode & 0o100 ? { executable: true } : {}),
      digest: () => digestOfFile(file).catch((error) => Promise.reject(readFailure(file.path, error))),
      read: () => readFound(file),
    }));
    const isUnchanged = this.#options.once ? undefined : stillStamped(folder.stamps);
    const withheld = [...folder.withheld.values()];
    return { files, diagnostics: folder.diagnostics, withheld, isUnchanged };
  }

  async read(entry: Entry, path: string, options?: ReadOptions): Promise<FileContent> {
    try {
      const folder = this.#folderOf(entry.file!);
      const file = folder.find(path);
      if (!file) throw fileNotFound(path);
      checkFileSize(path, file.stats.size, options);
      return { bytes: readFileSync(file.real), isCurrent: folder.freshness() };
    } catch (error) {
      throw readFailure(path, error);
    }
  }

  provenance({ file }: Entry): Provenance | undefined {
    return provenanceOf(file!);
  }

  isCurrent(entry: Entry): boolean {
    return entry.version.startsWith(stampOf(statOf(entry.file!)));
  }

  watch(onChange: () => void): void {
    this.#watcher = new Watcher((events) => {
      const relevant = events?.filter((event) => this.#note(event));
      if (!relevant) this.#heard = undefined;
      for (const { path } of relevant ?? []) this.#heard?.add(path);
      if (relevant?.length !== 0) onChange();
    });
    if (this.#last) this.#watcher.follow(this.#last.links, this.#walkMs);
  }

  #folderOf(mainFile: string): SkillFolder {
    return new SkillFolder(mainFile, { ...this.#options, above: this.#above, root: this.#last?.links.get(this.label) });
  }

  #countEdit(home: string): void {
    this.#edits.set(home, (this.#edits.get(home) ?? 0) + 1);
  }

  /** Counts a change to a supporting file, and tells whether a scan could find anything new. */
  #note({ path, isEdit }: FileEvent): boolean {
    const name = basename(path);
    // The skills under a root skill's `skills` folder are its supporting files too.
    const homes = [...upwardsFrom(dirname(path))].filter((folder) => this.#last?.skills.has(folder));
    const isOfASkill = homes.filter((home) => this.#noteIn(home, path)).length > 0;
    if (isOfASkill || path.includes(PLUGIN_FOLDER)) return true;
    if (homes.length > 0) return isMainFile(name);
    if (name === IGNORE_FILE) {
      for (const home of this.#last?.skills.keys() ?? []) if (isWithin(dirname(path), home)) this.#countEdit(home);
      return true;
    }
    return !isEdit || /\.md$/i.test(name) || !statOf(path)?.isFile();
  }

  #noteIn(home: string, path: string): boolean {
    // An edit to a main file shows in its own stamp, so it need not be counted.
    if (isMainFile(basename(path)) && dirname(path) === home) return true;
    const folder = this.#folderOf(this.#last!.skills.get(home)!.file);
    if (folder.hides(relative(home, path).split(sep))) return false;
    this.#countEdit(home);
    return true;
  }

  async close(): Promise<void> {
    const watcher = this.#watcher;
    this.#watcher = undefined;
    await watcher?.close();
  }
}
