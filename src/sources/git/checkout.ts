import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FolderLock } from '../../disk/folder-lock.ts';
import { SkillwayError } from '../../errors.ts';
import { Pace } from '../../pace.ts';
import { PARTS, takeCopy } from './cache.ts';
import { runGit, type RunOptions } from './run-git.ts';
import { type GitSpec, withoutCredentials } from './spec.ts';
import { Tree } from './tree.ts';

/** These outrank the repository's attributes and the user's `autocrlf`, so files come out as they were committed. */
const EXACT_BYTES = '* -text -eol -crlf -ident -filter -working-tree-encoding\n';

/** Nothing crosses a network from a local repository, so packing it well is wasted work. */
const QUICK_PACKING = '--upload-pack=git -c pack.window=0 -c pack.compression=0 upload-pack';

export const FULL_COMMIT = /^[0-9a-f]{40}$/i;
const ANY_COMMIT = /^[0-9a-f]{7,40}$/i;
const LATEST = 'refs/latest';

/** A shallow copy of a repository, with its files. It is this object's alone until `close`, and is then used again. */
export class Checkout {
  /** Named after the repository, since that names a skill at its root. */
  readonly files: string;
  readonly #url: string;
  readonly #home: string;
  readonly #lock: FolderLock | undefined;

  constructor({ url, ref = '', label }: GitSpec, cache: string | false) {
    const held = cache ? takeCopy(cache, `${withoutCredentials(url)}#${ref}`) : undefined;
    this.#url = url;
    this.#lock = held?.lock;
    this.#home = realpathSync.native(held?.folder ?? mkdtempSync(join(tmpdir(), 'skillway-git-')));
    const name = /(\w[\w.-]*?)(\.git)?$/.exec(label.split('#')[0])?.[1] ?? 'repository';
    this.files = join(this.#home, PARTS.files, name);
  }

  /** Resolves to the commit that `ref` names. A whole commit id that is here already needs no network. */
  async fetch(ref: string, options: RunOptions): Promise<string> {
    await this.#prepare(options);
    const resolve = (name: string): Promise<string> => this.#resolve(name, options);
    const flags = ['--progress', '--no-tags', ...(this.#url.startsWith('file:') ? [QUICK_PACKING] : [])];
    const fetch = (depth: number, ...refspecs: string[]): Promise<string> =>
      this.#git(['fetch', ...flags, `--depth=${depth}`, '--', this.#url, ...refspecs], options);

    const known = FULL_COMMIT.test(ref) && (await resolve(ref).catch(() => undefined));
    if (known) return known;
    // A commit from a lock can be an old one, so it must not pass for what the remote last had.
    const local = FULL_COMMIT.test(ref) ? 'refs/pinned' : LATEST;
    try {
      await fetch(1, `+${ref}:${local}`);
      return await resolve(local);
    } catch (error) {
      if (!SkillwayError.is(error, 'git-failed') || !ANY_COMMIT.test(ref)) throw error;
    }
    // No server gives a commit by a short id, and some not by a whole one. This depth is git's own for "all".
    await fetch(2 ** 31 - 1, '+refs/heads/*:refs/all/heads/*', '+refs/tags/*:refs/all/tags/*');
    return resolve(ref).catch(() => {
      throw new SkillwayError('git-failed', `It has no commit ${ref}.`);
    });
  }

  /** What `fetch` last gave for `ref`, in this run or an earlier one. */
  async lastFetched(ref: string, options: RunOptions): Promise<string | undefined> {
    const resolve = (name: string): Promise<string | undefined> => this.#resolve(name, options).catch(() => undefined);
    // A name such as 20260131 can be a tag's or the start of a commit's.
    const latest = FULL_COMMIT.test(ref) ? undefined : await resolve(LATEST);
    return latest ?? (ANY_COMMIT.test(ref) ? resolve(ref) : undefined);
  }

  async #resolve(name: string, options: RunOptions): Promise<string> {
    return (await this.#git(['rev-parse', '--verify', '--quiet', `${name}^{commit}`], options)).trim();
  }

  async list(commit: string, options: RunOptions): Promise<Tree> {
    const listing = await this.#gitOnCopy(['ls-tree', '-r', '-t', '-l', '-z', commit], options);
    return Tree.parse(commit, listing, new Pace(options.signal));
  }

  /** Makes the files those of the commit, and touches only the ones that differ. */
  async show(commit: string, options: RunOptions): Promise<void> {
    const isNew = mkdirSync(this.files, { recursive: true }) !== undefined;
    const inFiles = ['-C', this.files, '--work-tree', this.files];
    await this.#gitOnCopy([...inFiles, 'read-tree', '--reset', '-u', '-v', commit], options);
    if (!isNew) await this.#gitOnCopy([...inFiles, 'clean', '-ffdxq'], options);
  }

  close(): void {
    if (this.#lock) this.#lock.release();
    else rmSync(this.#home, { recursive: true, force: true, maxRetries: 3 });
  }

  /** A copy that may be damaged is started again. A fetch that was cut short damages none, but can leave its locks. */
  async #prepare(options: RunOptions): Promise<void> {
    const [folder, busy] = [join(this.#home, PARTS.git), join(this.#home, PARTS.busy)];
    const attributes = join(folder, 'info', 'attributes');
    if (existsSync(attributes) && !existsSync(busy)) {
      for (const path of readdirSync(folder, { recursive: true, encoding: 'utf8' }))
        if (path.endsWith('.lock')) rmSync(join(folder, path), { force: true });
      return;
    }
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    await runGit(['init', '--quiet', '--bare', '--template=', folder], options);
    mkdirSync(join(folder, 'info'), { recursive: true });
    writeFileSync(attributes, EXACT_BYTES);
    rmSync(busy, { force: true });
  }

  #git(args: string[], options: RunOptions): Promise<string> {
    return runGit(['--git-dir', join(this.#home, PARTS.git), ...args], options);
  }

  /** For work that needs no remote: unless it ends well, the copy may be damaged. */
  async #gitOnCopy(args: string[], options: RunOptions): Promise<string> {
    const busy = join(this.#home, PARTS.busy);
    writeFileSync(busy, '');
    const output = await this.#git(args, options);
    rmSync(busy, { force: true });
    return output;
  }
}
