import {
  closeSync,
  constants,
  type Dirent,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  type Stats,
} from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { holdsCredentials, isCredentialName } from '../../catalog/credentials.ts';
import {
  credentialsWarning,
  isExcludedName,
  isExcludedPath,
  keyFileWarning,
  VIRTUAL_ENVIRONMENT_MARK,
} from '../../catalog/exclusions.ts';
import { IGNORE_FILE, type IgnoreRules, isIgnored, ruleFile, sparingSkill } from '../../catalog/ignore-rules.ts';
import { isMainFile } from '../../catalog/layout.ts';
import { checkFileSize, checkSkillSize, fileNotFound, reasonOf } from '../../catalog/refusals.ts';
import { type ListOptions, MAIN_FILE } from '../../catalog/source.ts';
import type { WithheldFile } from '../../catalog/withheld.ts';
import { type Diagnostic, SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { Pace } from '../../pace.ts';
import { isWithin } from '../../paths.ts';
import { stampOf, statOf } from './stamp.ts';
import { type Above, Surroundings } from './surroundings.ts';

export interface FoundFile {
  /** POSIX, in the skill. A folder's ends in a slash. */
  path: string;
  real: string;
  stats: Stats;
}

interface Folder {
  path: string;
  real: string;
  rules: IgnoreRules;
  /** Git ignores this folder. It is entered only for files in it that are tracked or locked. */
  isIgnored?: boolean;
  parent?: Folder;
}

interface SkillSetting {
  /** The real folder of the skill's source. */
  root?: string;
  /** The real folder of the download that the skill is in. */
  within?: string;
  isTracked?: boolean;
  /** A cache that a source's skills share. It is set only when nobody will ask whether an answer is still current. */
  above?: Map<string, Above>;
}

/** One look at a skill's files. Listing and reading take the same steps, so only what is listed can be read. */
export class SkillFolder {
  readonly diagnostics: Diagnostic[] = [];
  /** By path. */
  readonly withheld = new Map<string, WithheldFile>();
  /** The stamp of each path that an answer depends on. */
  readonly stamps = new Map<string, string>();
  readonly #mainFile: string;
  readonly #setting: SkillSetting;
  /** The entries that a listing found in each real folder. They answer many questions without a system call. */
  readonly #children = new Map<string, Dirent[]>();
  #realHome: string | undefined;
  #opened: Folder | undefined;
  /** A fetched repository has none, as each of its files is tracked. */
  #surroundings: Surroundings | undefined;

  constructor(mainFile: string, setting: SkillSetting) {
    this.#mainFile = mainFile;
    this.#setting = setting;
  }

  find(path: string): FoundFile | undefined {
    const main = this.#main();
    if (path === MAIN_FILE) return main?.stats.isFile() ? main : undefined;
    const file = path.length > limits.pathLength ? undefined : this.#descend(path.split('/'));
    if (!file?.stats.isFile()) return undefined;
    // On macOS and Windows, another spelling of a path can lead to a file that is left out.
    const real = realpathSync.native(file.real);
    return real === file.real || this.#mayFollow(file.real, real, this.#root()!) ? file : undefined;
  }

  /** Whether a file, existing or not, is left out by its name or by git's rules. False if that cannot be determined. */
  hides(names: string[]): boolean {
    try {
      let folder = this.#root()!;
      for (const [depth, name] of names.entries()) {
        const real = join(folder.real, name);
        const isFolder = depth < names.length - 1 || statOf(real)?.isDirectory();
        const path = folder.path + name + (isFolder ? '/' : '');
        if (name === IGNORE_FILE) return false;
        if (isExcludedName(name, isFolder ? 'folder' : 'file', basename(folder.path))) return true;
        if (this.#isWithheld(folder, path)) return true;
        if (isFolder) folder = this.#open({ path, real }, folder);
      }
    } catch {
      // The skill is changing, or cannot be read.
    }
    return false;
  }

  /** Returns a function that tells whether the result is still current: no link on the way and no rule has changed. */
  freshness(): () => boolean {
    const stamps = [...this.stamps];
    return () => stamps.every(([path, stamp]) => stampOf(statOf(path)) === stamp);
  }

  async list({ skipUnreadable = false }: ListOptions = {}): Promise<FoundFile[]> {
    const attempt = <Result>(path: string, work: () => Result): Result | undefined => {
      try {
        return work();
      } catch (error) {
        const failure = readFailure(path, error);
        if (failure.code === 'file-not-found') return undefined;
        if (!skipUnreadable) throw failure;
        return this.#leaveOut(warning(failure.code, join(this.#mainFile, '..', path), `Left out. ${failure.message}`));
      }
    };
    const main = this.find(MAIN_FILE);
    const files = main ? [main] : [];
    const home = attempt('.', () => this.#home());
    // A file that comes or goes changes the stamp of its folder.
    if (home && !this.#setting.above) this.#look(dirname(this.#mainFile));
    const top = (home && attempt('.', () => this.#childrenOf(home))) || [];
    // Most skills are a main file alone, and need no rules.
    const root = top.some(({ name }) => name !== basename(this.#mainFile)) && attempt('.', () => this.#root());
    const folders = root ? [root] : [];
    const enter = (child: FoundFile, parent: Folder): void => {
      this.#childrenOf(child.real);
      folders.push(this.#open(child, parent));
    };
    const pace = new Pace();
    let bytes = main?.stats.size ?? 0;
    for (const folder of folders) {
      for (const entry of this.#childrenOf(folder.real)) {
        const child = attempt(folder.path + entry.name, () => this.#step(folder, entry.name, true, entry));
        if (child?.stats.isDirectory()) attempt(child.path, () => enter(child, folder));
        else if (child?.stats.isFile()) {
          files.push(child);
          bytes += child.stats.size;
        }
        // Links can multiply folders without adding a file.
        checkSkillSize(Math.max(files.length, folders.length / 2), bytes);
        if (pace.due) await pace.rest();
      }
    }
    return files;
  }

  #main(): FoundFile | undefined {
    const stats = this.#look(this.#mainFile);
    return stats && { path: MAIN_FILE, real: this.#mainFile, stats };
  }

  /** A lone file has no folder. */
  #home(): string | undefined {
    if (!isMainFile(basename(this.#mainFile))) return undefined;
    return (this.#realHome ??= realpathSync.native(dirname(this.#mainFile)));
  }

  #root(): Folder | undefined {
    const real = this.#home();
    if (!real || this.#opened) return this.#opened;
    if (this.#setting.isTracked) return (this.#opened = { path: '', real, rules: [] });
    const home = { path: dirname(this.#mainFile), real, root: this.#setting.root };
    const shared = this.#lacks(real, '.git') ? this.#setting.above : undefined;
    const { prefix, rules } = (this.#surroundings = new Surroundings(home, (path) => this.#look(path), shared));
    return (this.#opened = { path: '', real, rules: sparingSkill([...rules, ...this.#rulesIn('', real)], prefix) });
  }

  #descend(names: string[], followsLinks = true): FoundFile | undefined {
    let folder = this.#root();
    let child: FoundFile | undefined;
    for (const name of names) {
      if (child) folder = child.stats.isDirectory() ? this.#open(child, folder!) : undefined;
      if (!folder || /^\.{0,2}$/.test(name) || name.includes(sep)) return undefined;
      child = this.#step(folder, name, followsLinks);
      if (!child) return undefined;
    }
    return child;
  }

  #step(folder: Folder, name: string, followsLinks = true, listed?: Dirent): FoundFile | undefined {
    if (!folder.parent && name === basename(this.#mainFile)) return undefined;
    const place = join(folder.real, name);
    const stats = this.#look(place);
    if (!stats && !statOf(place, lstatSync) && !name.includes('\ufffd')) return undefined;
    const kind = stats?.isDirectory() ? 'folder' : 'file';
    const path = folder.path + name + (kind === 'folder' ? '/' : '');
    const parent = basename(folder.real);
    if (isCredentialName(name, kind, parent)) {
      this.withheld.set(path, { path, reason: 'credentials', isExposed: !this.#isWithheld(folder, path) });
      return this.#leaveOut(this.#isIgnored(folder, path) ? undefined : keyFileWarning(name, place));
    }
    if (isExcludedName(name, kind, parent)) return undefined;
    if (this.#isWithheld(folder, path)) return void this.withheld.set(path, { path, reason: 'ignored' });
    if (!stats) return this.#leaveOut(whyAbsent(place));
    if (listed?.isDirectory()) this.#childrenOf(place);
    if (kind === 'folder' && this.#isEnvironment(place)) return undefined;
    if (path.length > limits.pathLength) throw pathTooLong(path);
    // Resolving a path costs the square of its depth.
    const real = (listed ?? lstatSync(place)).isSymbolicLink() ? realpathSync.native(place) : place;
    if (real !== place && !(followsLinks && this.#mayFollow(place, real, folder))) return undefined;
    if (!stats.isFile()) return { path, real, stats };
    // Fails now, and not when a digest is asked for, if the file may not be read.
    if (!(stats.mode & constants.S_IROTH)) closeSync(openSync(real, 'r'));
    if (!holdsCredentials(name, stats.size, () => readFileSync(real))) return { path, real, stats };
    this.withheld.set(path, { path, reason: 'credentials', isExposed: true });
    return this.#leaveOut(credentialsWarning(place));
  }

  #childrenOf(real: string): Dirent[] {
    let children = this.#children.get(real);
    if (!children) this.#children.set(real, (children = readdirSync(real, { withFileTypes: true })));
    return children;
  }

  /** Whether an earlier listing shows that the folder has no entry of this name, in any letter case. */
  #lacks(real: string, name: string): boolean {
    return this.#children.get(real)?.every((child) => child.name.toLowerCase() !== name) ?? false;
  }

  #isEnvironment(real: string): boolean {
    return !this.#lacks(real, VIRTUAL_ENVIRONMENT_MARK) && existsSync(join(real, VIRTUAL_ENVIRONMENT_MARK));
  }

  #isIgnored(folder: Folder, path: string): boolean {
    return folder.isIgnored || (folder.rules.length > 0 && isIgnored(folder.rules, this.#surroundings!.prefix + path));
  }

  #isWithheld(folder: Folder, path: string): boolean {
    return this.#isIgnored(folder, path) && !this.#surroundings!.wants(path);
  }

  /**
   * A link may lead only to a file that could be read without it, or to another file of the same download. It may not
   * lead back to a folder on its own path.
   */
  #mayFollow(link: string, target: string, from: Folder): boolean {
    const root = this.#root()!.real;
    const { within } = this.#setting;
    const isInSkill = isWithin(root, target);
    if (!isInSkill && !(within && isWithin(within, target) && !isWithin(target, root))) {
      this.#leaveOut(warning('link-leaves-skill', link, "Left out, as the link leads out of the skill's folder."));
      return false;
    }
    for (let above: Folder | undefined = from; above; above = above.parent) if (above.real === target) return false;
    const ending = statOf(target)?.isDirectory() ? '/' : '';
    if (!isInSkill) return !isExcludedPath(relative(within!, target).replaceAll(sep, '/') + ending);
    const path = relative(root, target);
    return path === basename(this.#mainFile) || this.#descend(path.split(sep), false) !== undefined;
  }

  #open({ path, real }: Pick<Folder, 'path' | 'real'>, parent: Folder): Folder {
    const rules = [...parent.rules, ...this.#rulesIn(path, real)];
    return { path, real, parent, rules, isIgnored: this.#isIgnored(parent, path) };
  }

  /** Fails where the `.gitignore` cannot be read, since any file here might be one that it hides. */
  #rulesIn(path: string, real: string): IgnoreRules {
    if (!this.#surroundings || this.#lacks(real, IGNORE_FILE)) return [];
    const ignoreFile = join(real, IGNORE_FILE);
    const stats = this.#look(ignoreFile);
    if (!stats?.isFile()) return [];
    checkFileSize(path + IGNORE_FILE, stats.size, { maxBytes: limits.ignoreFileBytes });
    try {
      return ruleFile(this.#surroundings.prefix + path, readFileSync(ignoreFile));
    } catch (error) {
      throw readFailure(path + IGNORE_FILE, error);
    }
  }

  #look(path: string): Stats | undefined {
    const stats = statOf(path);
    if (!this.#setting.above && !this.stamps.has(path)) this.stamps.set(path, stampOf(stats));
    return stats;
  }

  #leaveOut(diagnostic: Diagnostic | undefined): undefined {
    if (diagnostic) this.diagnostics.push(diagnostic);
  }
}

export function readFound({ path, real }: FoundFile): Uint8Array {
  try {
    return readFileSync(real);
  } catch (error) {
    throw readFailure(path, error);
  }
}

/** Names the file by its path in the skill: a remote caller must learn none on this machine. */
export function readFailure(path: string, error: unknown): SkillwayError {
  if (SkillwayError.is(error)) return error;
  if (/^(ENOENT|ENAMETOOLONG|ERR_INVALID_ARG_VALUE)$/.test((error as NodeJS.ErrnoException).code ?? ''))
    return fileNotFound(path);
  const message = `The skill's ${JSON.stringify(path.slice(0, 200))} cannot be read: ${reasonOf(error)}.`;
  return new SkillwayError('unreadable', message, { cause: error });
}

function pathTooLong(path: string): SkillwayError {
  const shown = JSON.stringify(path.slice(0, 200));
  return new SkillwayError('unreadable', `The path ${shown} is over the limit of ${limits.pathLength} characters.`);
}

/** Fails for a file that is there but out of reach. One that has just been removed needs no warning. */
function whyAbsent(place: string): Diagnostic | undefined {
  if (lstatSync(place, { throwIfNoEntry: false }))
    return warning('dead-link', place, 'Left out, as the link leads nowhere.');
  return basename(place).includes('\ufffd')
    ? warning('unreadable', place, 'Left out, as its name is not UTF-8.')
    : undefined;
}

function warning(code: string, path: string, message: string): Diagnostic {
  return { code, severity: 'warning', message, path };
}
