import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FolderLock } from '../../disk/folder-lock.ts';
import { type Diagnostic, SkillwayError } from '../../errors.ts';
import { formatBytes, limits } from '../../limits.ts';
import { Pace } from '../../pace.ts';
import type { Download } from '../fetched/fetched-folder.ts';
import { follow, type Links, placeLinks } from '../fetched/links.ts';
import { PARTS, takeCopy } from './cache.ts';
import { runGit, type RunGitOptions } from './run-git.ts';
import { type GitSpec, withoutCredentials } from './spec.ts';
import { MODE, Tree, type TreeItem } from './tree.ts';
import { unfetched } from './unfetched.ts';

/** These outrank the repository's attributes and the user's `autocrlf`, so files come out as they were committed. */
const EXACT_BYTES = '* -text -eol -crlf -ident -filter -working-tree-encoding\n';

/** Git then streams a large file, where it would hold it whole, and maps only a part of a pack at a time. */
const LITTLE_MEMORY = ['core.bigFileThreshold=16m', 'core.packedGitWindowSize=16m', 'core.packedGitLimit=64m'].flatMap(
  (setting) => ['-c', setting],
);

/** Nothing crosses a network from a local repository, so packing it well is wasted work. */
const QUICK_PACKING = `--upload-pack=git ${LITTLE_MEMORY.join(' ')} -c pack.window=0 -c pack.compression=0 upload-pack`;

export const FULL_COMMIT = /^([0-9a-f]{40}|[0-9a-f]{64})$/i;
const ANY_COMMIT = /^[0-9a-f]{7,64}$/i;
const LATEST = 'refs/latest';
/** Git notes under this name that a partial copy lacks files. */
const REMOTE = 'skillway-source';
/** Git's words, in any language, for a remote whose objects have the other kind of id. */
const OTHER_HASH = /sha1\b.*sha256|sha256\b.*sha1|object format/;

interface Shown {
  download: Download;
  diagnostics: Diagnostic[];
}

/**
 * A shallow clone of a repository, with its files. This object has it exclusively until `close`, and it is then reused.
 */
export class Checkout {
  /** Named after the repository, since that names a skill at its root. */
  readonly files: string;
  /** The file for what the last scan of these files found. */
  readonly scanFile: string;
  readonly #url: string;
  readonly #home: string;
  readonly #lock: FolderLock | undefined;
  /** For one folder, a commit comes without its files, and those that are needed follow. */
  readonly #isPartial: boolean;

  constructor({ url, ref = '', folder, label }: GitSpec, cache: string | false) {
    const held = cache ? takeCopy(cache, `${withoutCredentials(url)}#${ref}${folder && `:${folder}`}`) : undefined;
    this.#url = url;
    this.#isPartial = folder !== '';
    this.#lock = held?.lock;
    this.#home = realpathSync.native(held?.folder ?? mkdtempSync(join(tmpdir(), 'skillway-git-')));
    const name = /(\w[\w.-]*?)(\.git)?$/.exec(label.split('#')[0])?.[1] ?? 'repository';
    this.files = join(this.#home, PARTS.files, name);
    this.scanFile = join(this.#home, PARTS.scan);
  }

  /** Resolves to the commit that `ref` names. A whole commit id that is here already needs no network. */
  async fetch(ref: string, options: RunGitOptions): Promise<string> {
    await this.#prepare(options);
    try {
      return await this.#fetchCommit(ref, options);
    } catch (error) {
      if (!SkillwayError.is(error, 'git-failed') || !OTHER_HASH.test(error.message)) throw error;
    }
    const config = readFileSync(join(this.#home, PARTS.git, 'config'), 'utf8');
    await this.#startOver(config.includes('sha256') ? 'sha1' : 'sha256', options);
    return this.#fetchCommit(ref, options);
  }

  async #fetchCommit(ref: string, options: RunGitOptions): Promise<string> {
    const resolve = (name: string): Promise<string> => this.#resolve(name, options);
    const known = FULL_COMMIT.test(ref) && (await resolve(ref).catch(() => undefined));
    if (known) return known;
    // A commit from a lock can be an old one, so it must not be stored as the remote's latest.
    const local = FULL_COMMIT.test(ref) ? 'refs/pinned' : LATEST;
    try {
      await this.#fetch(['--depth=1'], [`+${ref}:${local}`], options);
      return await resolve(local);
    } catch (error) {
      if (!SkillwayError.is(error, 'git-failed') || !ANY_COMMIT.test(ref)) throw error;
    }
    // No server gives a commit by a short id, and some not by a whole one. This depth is git's own for "all".
    await this.#fetch(
      [`--depth=${2 ** 31 - 1}`],
      ['+refs/heads/*:refs/all/heads/*', '+refs/tags/*:refs/all/tags/*'],
      options,
    );
    return resolve(ref).catch(() => {
      throw new SkillwayError('git-failed', `It has no commit ${ref}.`);
    });
  }

  /** The URL is passed on each fetch and never stored, as it may hold a password. */
  #fetch(flags: string[], refspecs: string[], options: RunGitOptions, settings: string[] = []): Promise<string> {
    const isLocal = this.#url.startsWith('file:');
    const remote = this.#isPartial ? [`remote.${REMOTE}.url=${this.#url}`] : [];
    const command = ['fetch', '--progress', '--no-tags', ...flags];
    if (isLocal) command.push(QUICK_PACKING);
    if (this.#isPartial) command.push('--filter=blob:none');
    const config = [...remote, ...settings].flatMap((setting) => ['-c', setting]);
    return this.#git([...config, ...command, '--', this.#isPartial ? REMOTE : this.#url, ...refspecs], options);
  }

  /** The names of the remote's branches and tags. */
  async remoteRefs(options: RunGitOptions): Promise<string[]> {
    const listing = await this.#git(['ls-remote', '--heads', '--tags', '--refs', '--', this.#url], options);
    return Array.from(listing.matchAll(/\trefs\/\w+\/(.+)/g), ([, name]) => name);
  }

  /** What `fetch` last gave for `ref`, in this run or an earlier one. */
  async lastFetched(ref: string, options: RunGitOptions): Promise<string | undefined> {
    const resolve = (name: string): Promise<string | undefined> => this.#resolve(name, options).catch(() => undefined);
    // A name such as 20260131 can be a tag's or the start of a commit's.
    const latest = FULL_COMMIT.test(ref) ? undefined : await resolve(LATEST);
    return latest ?? (ANY_COMMIT.test(ref) ? resolve(ref) : undefined);
  }

  async #resolve(name: string, options: RunGitOptions): Promise<string> {
    return (await this.#git(['rev-parse', '--verify', '--quiet', `${name}^{commit}`], options)).trim();
  }

  async list(commit: string, options: RunGitOptions): Promise<Tree> {
    const listing = await this.#gitOnCopy(['ls-tree', '-r', '-t', '-z', commit], options);
    return Tree.parse(commit, listing, new Pace(options.signal));
  }

  /** Fetches what one folder of a commit needs. The function that it gives then writes those files. */
  async gather(tree: Tree, folder: string, options: RunGitOptions): Promise<() => Promise<Shown>> {
    const linkItems = tree.leaves.filter(({ mode }) => mode === MODE.link);
    // Any link may be on the way, and they are small.
    let sizes = await this.#obtain([...tree.neededFor(folder, new Map()), ...linkItems], options);
    const readable = linkItems.filter(({ id }) => sizes.get(id)! <= limits.pathLength);
    const targets = await this.contentsOf(readable, options);
    const links: Links = new Map(readable.map(({ path }, at) => [path, targets[at]]));
    const { real } = follow(links, folder);
    if (real !== '..' && !(real !== undefined && tree.idOf(real)))
      throw new SkillwayError('source-not-found', `It has no folder ${JSON.stringify(folder)}.`);

    const needed = tree.neededFor(folder, links);
    sizes = await this.#obtain(needed, options, sizes);
    if (needed.reduce((bytes, { id }) => bytes + (sizes.get(id) ?? 0), 0) > limits.repositoryBytes)
      throw new SkillwayError(
        'source-too-large',
        `Its files are over the limit of ${formatBytes(limits.repositoryBytes)}.`,
      );

    return async () => {
      const plain = needed.filter(({ mode }) => mode !== MODE.link);
      await this.#write(
        plain.length === tree.leaves.length ? tree.commit : await this.#treeOf(plain, options),
        options,
      );
      const paths = needed.flatMap(({ path }) => (links.has(path) ? path : []));
      const leftOut = await placeLinks(this.files, paths, links, new Pace(options.signal));
      const executables = new Set(plain.flatMap(({ path, mode }) => (mode === MODE.executable ? path : [])));
      return {
        download: { top: this.files, links, executables, isTracked: true },
        diagnostics: [...leftOut, ...unfetched(needed, sizes, this.files)],
      };
    };
  }

  /** The text of files that have been fetched. */
  async contentsOf(items: TreeItem[], options: RunGitOptions): Promise<string[]> {
    if (items.length === 0) return [];
    const mark = randomUUID();
    const output = await this.#git(['cat-file', `--batch=${mark}`], { ...options, input: linesOf(items) });
    return output
      .split(`${mark}\n`)
      .slice(1)
      .map((text) => text.slice(0, -1));
  }

  /** Fetches the items that are not here, and gives the size of all that is, by id. */
  async #obtain(items: TreeItem[], options: RunGitOptions, known?: Map<string, number>): Promise<Map<string, number>> {
    const sizes = known ?? (await this.#sizes(options));
    const missing = items.filter(({ id, mode }) => mode !== MODE.submodule && !sizes.has(id));
    if (missing.length === 0) return sizes;
    // Otherwise git would tell the server that it has the commit, and so all of its files.
    await this.#fetch(['--stdin'], [], { ...options, input: linesOf(missing) }, ['fetch.negotiationAlgorithm=noop']);
    return this.#sizes(options);
  }

  async #sizes(options: RunGitOptions): Promise<Map<string, number>> {
    const listing = await this.#gitOnCopy(['cat-file', '--batch-all-objects', '--unordered', '--batch-check'], options);
    return new Map(Array.from(listing.matchAll(/^(\w+) blob (\d+)$/gm), ([, id, size]) => [id, Number(size)]));
  }

  /** The id of a new tree that holds these items alone. */
  async #treeOf(items: TreeItem[], options: RunGitOptions): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.#home, PARTS.git, 'wanted') };
    rmSync(env.GIT_INDEX_FILE, { force: true });
    const input = items.map(({ mode, id, path }) => `${mode} ${id}\t${path}\0`).join('');
    await this.#gitOnCopy(['update-index', '-z', '--add', '--index-info'], { ...options, env, input });
    return (await this.#gitOnCopy(['write-tree'], { ...options, env })).trim();
  }

  /**
   * Checks out a tree, touching only the files that differ. It cleans first, which removes the links that we placed.
   */
  async #write(tree: string, options: RunGitOptions): Promise<void> {
    rmSync(this.scanFile, { force: true });
    const isNew = mkdirSync(this.files, { recursive: true }) !== undefined;
    const inFiles = ['-C', this.files, '--work-tree', this.files];
    if (!isNew) await this.#gitOnCopy([...inFiles, 'clean', '-ffdxq'], options);
    await this.#gitOnCopy([...inFiles, 'read-tree', '--reset', '-u', '-v', tree], options);
  }

  close(): void {
    if (this.#lock) this.#lock.release();
    else rmSync(this.#home, { recursive: true, force: true, maxRetries: 3 });
  }

  /** A clone that may be damaged is recreated. An interrupted fetch does no damage, but can leave git's lock files. */
  async #prepare(options: RunGitOptions): Promise<void> {
    const folder = join(this.#home, PARTS.git);
    if (!existsSync(join(folder, 'info', 'attributes')) || existsSync(join(this.#home, PARTS.busy)))
      return this.#startOver('sha1', options);
    for (const path of readdirSync(folder, { recursive: true, encoding: 'utf8' }))
      if (path.endsWith('.lock')) rmSync(join(folder, path), { force: true });
  }

  async #startOver(hash: 'sha1' | 'sha256', options: RunGitOptions): Promise<void> {
    const folder = join(this.#home, PARTS.git);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    await runGit(['init', '--quiet', '--bare', '--template=', folder], { ...options, env: { GIT_DEFAULT_HASH: hash } });
    mkdirSync(join(folder, 'info'), { recursive: true });
    writeFileSync(join(folder, 'info', 'attributes'), EXACT_BYTES);
    rmSync(join(this.#home, PARTS.busy), { force: true });
  }

  #git(args: string[], options: RunGitOptions): Promise<string> {
    return runGit([...LITTLE_MEMORY, '--git-dir', join(this.#home, PARTS.git), ...args], options);
  }

  /** Runs git locally. If the command does not succeed, the clone counts as possibly damaged. */
  async #gitOnCopy(args: string[], options: RunGitOptions): Promise<string> {
    const busy = join(this.#home, PARTS.busy);
    writeFileSync(busy, '');
    const output = await this.#git(args, options);
    rmSync(busy, { force: true });
    return output;
  }
}

const linesOf = (items: TreeItem[]): string => items.map(({ id }) => `${id}\n`).join('');
