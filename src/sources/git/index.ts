import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { cacheFolder } from '../../catalog/cache-folder.ts';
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
import { folderSource } from '../folder/index.ts';
import { Poller, type PollOptions } from '../poller.ts';
import { Checkout, FULL_COMMIT } from './checkout.ts';
import type { RunOptions } from './run-git.ts';
import { type GitSpec, parseGitSpec } from './spec.ts';
import type { Tree } from './tree.ts';
import { unfetched } from './unfetched.ts';

const SILENCE_MS = 60_000;

export interface GitOptions extends PollOptions {
  /** Opens this commit, wherever the spec's ref now points. */
  commit?: string;
  /** Where copies are kept between runs, or false for a temporary one. Default: the user's cache folder. */
  cache?: string | false;
  /** If the first fetch fails, opens the cached copy, with a `source-down` diagnostic. Default: false. */
  allowStale?: boolean;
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
  readonly label: string;
  readonly #spec: GitSpec;
  readonly #options: GitOptions;
  readonly #poller: Poller;
  readonly #closing = new AbortController();
  #checkout: Checkout | undefined;
  #shown: { tree: Tree; folder: Source; scan: Scan; versions: Map<string, string> } | undefined;
  #scanning: Promise<unknown> = Promise.resolve();
  /** Reads wait while the files are between two commits. */
  #showing: Promise<unknown> | undefined;

  constructor(spec: GitSpec, options: GitOptions) {
    this.label = spec.label;
    this.#spec = spec;
    this.#options = options;
    this.#poller = new Poller(options);
  }

  /** The commit that the last scan found. */
  get commit(): string | undefined {
    return this.#shown?.tree.commit;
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
    const checkout = (this.#checkout ??= new Checkout(this.#spec, cache));
    const ref = pinned ?? this.#spec.ref ?? 'HEAD';
    const options = { timeout, signal, onFound };
    let commit: string;
    try {
      commit = await checkout.fetch(ref, options);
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

  async #open(
    checkout: Checkout,
    commit: string,
    { timeout, signal, onFound }: RunOptions & ScanOptions,
  ): Promise<Scan> {
    const tree = await checkout.list(commit, { timeout, signal });
    const { folder: path } = this.#spec;
    if (!tree.idOf(path)) throw new SkillwayError('source-not-found', `It has no folder ${JSON.stringify(path)}.`);
    const show = async (): Promise<Scan> => {
      await checkout.show(commit, { timeout, signal });
      const folder = folderSource(join(checkout.files, path), { within: checkout.files, isTracked: true });
      const found = await folder.scan({ onFound, signal });
      const entries = found.entries.map((entry) => ({ ...entry, version: this.#versionOf(entry, tree) }));
      const scan = { entries, diagnostics: [...found.diagnostics, ...unfetched(tree, checkout.files, path)] };
      this.#shown = { tree, folder, scan, versions: new Map(entries.map((entry) => [entry.location, entry.version])) };
      return scan;
    };
    const showing = show();
    this.#showing = showing.catch(() => {});
    return showing;
  }

  /** Git's ids of the main file and of its folder, at the end of any links. */
  #versionOf({ file }: Entry, tree: Tree): string {
    const paths = isMainFile(basename(file!)) ? [file!, dirname(file!)] : [file!];
    return paths.map((path) => tree.idOf(this.#inRepository(path)) ?? tree.commit).join();
  }

  #inRepository(path: string): string {
    return relative(this.#checkout!.files, realpathSync.native(path)).replaceAll(sep, '/');
  }

  async files(entry: Entry, options?: ListOptions): Promise<Listing> {
    await this.#showing;
    const { folder, tree } = this.#shown!;
    const listing = await folder.files(entry, options);
    const home = this.#inRepository(dirname(entry.file!));
    for (const { path } of listing.files) tree.checkHasNoTwin(home ? `${home}/${path}` : path);
    return listing;
  }

  async read(entry: Entry, path: string, options?: ReadOptions): Promise<FileContent> {
    await this.#showing;
    return this.#shown!.folder.read(entry, path, options);
  }

  isCurrent({ location, version }: Entry): boolean {
    return this.#shown?.versions.get(location) === version;
  }

  watch(onChange: () => void): void {
    this.#poller.start(onChange);
  }

  async close(): Promise<void> {
    this.#poller.stop();
    this.#closing.abort();
    await this.#scanning;
    this.#checkout?.close();
  }
}
