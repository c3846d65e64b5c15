import { basename, dirname, join } from 'node:path';
import { cacheFolder } from '../../catalog/cache-folder.ts';
import type { Provenance } from '../../catalog/provenance.ts';
import { isMainFile } from '../../catalog/layout.ts';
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
import { type Diagnostic, explain, SkillwayError } from '../../errors.ts';
import { isWithin } from '../../paths.ts';
import { FetchedFolder } from '../fetched/fetched-folder.ts';
import { Poller, type PollOptions } from '../poller.ts';
import { Checkout, FULL_COMMIT } from './checkout.ts';
import { type LastScan, readLastScan, writeLastScan } from './last-scan.ts';
import { reread } from './page.ts';
import type { RunGitOptions } from './run-git.ts';
import { type GitSpec, parseGitSpec } from './spec.ts';
import type { Tree } from './tree.ts';

const SILENCE_MS = 60_000;
/** Long enough for a host's first requests to be answered before the fetch uses the CPU. */
const FETCH_LATER_MS = 1000;

export interface GitOptions extends PollOptions {
  /** Opens this commit, wherever the spec's ref now points. */
  commit?: string;
  /** Where copies are kept between runs, or false for a temporary one. Default: the user's cache folder. */
  cache?: string | false;
  /** If the first fetch fails, opens the cached copy, with a `source-down` diagnostic. Default: false. */
  allowStale?: boolean;
  /** The first scan returns the cached clone, if there is one, and `watch` soon triggers a fetch. Default: false. */
  fetchLater?: boolean;
  /** Milliseconds for which git may make no progress. Default: 60,000. */
  timeout?: number;
}

/** The skills in a git repository, fetched by the user's own git at each `scan`. Its files last until `close`. */
export function gitSource(spec: string, options: GitOptions = {}): GitSource {
  if (options.commit !== undefined && !FULL_COMMIT.test(options.commit)) {
    throw new SkillwayError('bad-source', `${JSON.stringify(options.commit)} is not the whole id of a commit.`);
  }
  return new GitSource(parseGitSpec(spec), options);
}

export class GitSource implements Source {
  #spec: GitSpec;
  readonly #options: GitOptions;
  readonly #poller: Poller;
  readonly #closing = new AbortController();
  #checkout: Checkout | undefined;
  #shown: { tree: Tree; folder: FetchedFolder; scan: Scan; versions: Map<string, string> } | undefined;
  /**
   * The cached result that the first scan returned without running git. Its files are checked against the commit before
   * one is read.
   */
  #resumed: { commit: string; versions: Map<string, string>; checked?: Promise<unknown> } | undefined;
  #firstFetch: NodeJS.Timeout | undefined;
  #scanning: Promise<unknown> = Promise.resolve();
  /** Reads wait while the files are between two commits. */
  #showing: Promise<unknown> | undefined;

  constructor(spec: GitSpec, options: GitOptions) {
    this.#spec = spec;
    this.#options = options;
    this.#poller = new Poller(options);
  }

  /** The address of a page is final only after a scan, which finds out where its branch's name ends. */
  get label(): string {
    return this.#spec.label;
  }

  provenance(): Provenance {
    return { source: this.label, commit: this.commit };
  }

  /** The commit that the last scan found. */
  get commit(): string | undefined {
    return this.#shown?.tree.commit ?? this.#resumed?.commit;
  }

  get download(): Source['download'] {
    return this.#shown && { top: this.#shown.folder.top, has: (path) => this.has(path) };
  }

  scan(options: ScanOptions = {}): Promise<Scan> {
    const scan = this.#scanning.then(() => this.#scan(options));
    this.#scanning = scan.catch(() => {});
    return scan.catch((error) => {
      if (!SkillwayError.is(error)) throw error;
      throw new SkillwayError(error.code, `Cannot fetch ${this.label}. ${error.message}`);
    });
  }

  async #scan({ onFound, signal: given }: ScanOptions): Promise<Scan> {
    const { cache = cacheFolder(), timeout = SILENCE_MS, commit: pinned } = this.#options;
    const signal = AbortSignal.any([this.#closing.signal, ...(given ? [given] : [])]);
    signal.throwIfAborted();
    const mayResume = this.#options.fetchLater && !this.#checkout && !pinned;
    const checkout = (this.#checkout ??= new Checkout(this.#spec, cache));
    const last = mayResume && readLastScan(checkout.scanFile, this.label);
    if (last) return this.#resume(last);
    await this.#checkResumed();
    const ref = pinned ?? this.#spec.ref ?? 'HEAD';
    const options = { timeout, signal, onFound };
    let commit: string;
    try {
      commit = await this.#fetch(checkout, ref, options);
    } catch (error) {
      const mayBeStale = this.#options.allowStale && !this.#shown && SkillwayError.is(error);
      const cached = mayBeStale && (await checkout.lastFetched(ref, options));
      if (!cached) throw error;
      const { entries, diagnostics } = await this.#open(checkout, cached, options);
      const message = `Serving the copy from an earlier run, as it cannot be fetched now: ${explain(error)}`;
      const outage: Diagnostic = { code: 'source-down', severity: 'warning', message, path: this.label };
      return { entries, diagnostics: [outage, ...diagnostics] };
    }
    return commit === this.#shown?.tree.commit ? this.#shown.scan : this.#open(checkout, commit, options);
  }

  #resume({ commit, scan }: LastScan): Scan {
    this.#resumed = { commit, versions: versionsOf(scan) };
    return scan;
  }

  /** It needs no network. If it fails, the next fetch starts the copy again. */
  async #checkResumed(): Promise<void> {
    if (!this.#resumed) return;
    const options = { timeout: this.#options.timeout ?? SILENCE_MS, signal: this.#closing.signal };
    await (this.#resumed.checked ??= this.#open(this.#checkout!, this.#resumed.commit, options).catch(() => {}));
  }

  /** Waits until the files are those of one commit. */
  async #settle(): Promise<void> {
    await this.#checkResumed();
    if (!this.#shown) await this.scan();
    await this.#showing;
  }

  async #fetch(checkout: Checkout, ref: string, options: RunGitOptions): Promise<string> {
    try {
      return await checkout.fetch(ref, options);
    } catch (error) {
      const mayBeMisread = !this.#shown && !this.#options.commit && SkillwayError.is(error, 'git-failed');
      const meant = mayBeMisread && (await reread(this.#spec, checkout, options).catch(() => undefined));
      if (!meant) throw error;
      this.#spec = meant;
      return checkout.fetch(meant.ref ?? 'HEAD', options);
    }
  }

  async #open(
    checkout: Checkout,
    commit: string,
    { timeout, signal, onFound }: RunGitOptions & ScanOptions,
  ): Promise<Scan> {
    const tree = await checkout.list(commit, { timeout, signal });
    const { folder: path } = this.#spec;
    const write = await checkout.gather(tree, path, { timeout, signal });
    const show = async (): Promise<Scan> => {
      const { download, diagnostics } = await write();
      const folder = new FetchedFolder(download, path);
      const found = await folder.scan({ onFound, signal });
      const entries = found.entries.map((entry) => ({ ...entry, version: versionOf(entry, folder, tree) }));
      const own = diagnostics.filter((each) =>
        isWithin(join(checkout.files, path.replace(/\/?SKILL\.md$/i, '')), each.path),
      );
      const scan = { ...found, entries, diagnostics: [...found.diagnostics, ...own] };
      this.#shown = { tree, folder, scan, versions: versionsOf(scan) };
      writeLastScan(checkout.scanFile, this.label, { commit, scan });
      return scan;
    };
    const showing = show();
    this.#showing = showing.catch(() => {});
    return showing;
  }

  /** The POSIX path in the repository of a skill's main file, at the end of any links. */
  pathOf({ file }: Entry): string {
    return this.#shown!.folder.realPathOf(file!);
  }

  /** By the commit, for a path in the checkout. */
  isExecutable(file: string): boolean {
    return this.#shown!.folder.isExecutable(file);
  }

  /** Whether the commit has a file or folder, fetched or not. */
  has(path: string): boolean {
    return this.#shown!.tree.idOf(path) !== undefined;
  }

  /** Tells which paths another commit had. It is fetched unless the copy still has it. */
  async pathsAt(commit: string): Promise<(path: string) => boolean> {
    if (commit === this.commit) return (path) => this.has(path);
    const options = { timeout: this.#options.timeout ?? SILENCE_MS, signal: this.#closing.signal };
    const tree = await this.#checkout!.list(await this.#checkout!.fetch(commit, options), options);
    return (path) => tree.idOf(path) !== undefined;
  }

  async files(entry: Entry, options?: ListOptions): Promise<Listing> {
    await this.#settle();
    const { folder, tree } = this.#shown!;
    const listing = await folder.files(entry, options);
    for (const { path } of listing.files) tree.checkHasNoTwin(folder.realPathOf(join(entry.file!, '..', path)));
    return listing;
  }

  async read(entry: Entry, path: string, options?: ReadOptions): Promise<FileContent> {
    await this.#settle();
    return this.#shown!.folder.read(entry, path, options);
  }

  isCurrent({ location, version }: Entry): boolean {
    return (this.#shown ?? this.#resumed)?.versions.get(location) === version;
  }

  watch(onChange: () => void): void {
    this.#poller.start(onChange);
    if (this.#resumed) this.#firstFetch = setTimeout(onChange, FETCH_LATER_MS).unref();
  }

  async close(): Promise<void> {
    this.#poller.stop();
    this.#closing.abort();
    clearTimeout(this.#firstFetch);
    await Promise.all([this.#scanning, this.#resumed?.checked]);
    this.#checkout?.close();
  }
}

const versionsOf = ({ entries }: Scan): Map<string, string> =>
  new Map(entries.map(({ location, version }) => [location, version]));

/** Git's ids of the main file and of its folder. What a link in the folder leads to can change with any commit. */
function versionOf(entry: Entry, folder: FetchedFolder, tree: Tree): string {
  if (folder.hasLinks(entry)) return tree.commit;
  const paths = isMainFile(basename(entry.file!)) ? [entry.file!, dirname(entry.file!)] : [entry.file!];
  return paths.map((path) => tree.idOf(folder.realPathOf(path)) ?? tree.commit).join();
}
