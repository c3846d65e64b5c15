import { type Dirent, lstatSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, relative, sep } from 'node:path';
import { isToolFolder, VIRTUAL_ENVIRONMENT_MARK } from '../../catalog/exclusions.ts';
import { isLoneFile, isMainFile, mainFileAmong, PLUGIN_FOLDER } from '../../catalog/layout.ts';
import { reasonOf } from '../../catalog/refusals.ts';
import { type Entry, MAIN_FILE, type ScanOptions } from '../../catalog/source.ts';
import { isLibraryFolder } from '../../catalog/usual-folders.ts';
import { type Diagnostic, SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { Pace } from '../../pace.ts';
import { isWithin, upwardsFrom } from '../../paths.ts';
import { holdsBuiltInSkills, isEnteredWhole, skillFoldersOfTool, someMainFileIn } from './dot-folders.ts';
import { Plugins } from './plugins.ts';
import { childOf, childrenOf, type SourcePath } from './source-path.ts';
import { stampOf, statOf } from './stamp.ts';
import { withPolicy } from './with-policy.ts';

export interface Walked {
  /** By the real path of the skill's folder, or of a lone file. */
  skills: Map<string, Entry & { file: string }>;
  /** The root and every link that was met, with the real folder that each leads to, if any. */
  links: Map<string, string | undefined>;
  /** The real files and folders that they lead to, or that only a manifest does. */
  targets: Set<string>;
  /** The folders that were searched for skills, by their real path. */
  groups: Map<string, SourcePath>;
  plugins: Plugins;
  diagnostics: Diagnostic[];
}

export function nothingWalked(): Walked {
  return {
    skills: new Map(),
    links: new Map(),
    targets: new Set(),
    groups: new Map(),
    plugins: new Plugins(),
    diagnostics: [],
  };
}

export interface WalkOptions extends ScanOptions {
  /** A real path that no link may leave. */
  within?: string;
}

/** Finds the skills at `root`: a tree, one skill's folder or a main file. */
export function walk(root: string, options: WalkOptions): Promise<Walked> {
  return new Walk(options).from(root);
}

/** Children of group folders that are no links. */
type Children = Iterable<[SourcePath, 'folder' | 'file']>;

/** Finds the skills at these places alone. Gives nothing if it meets a link or a manifest. */
export function walkChildren(children: Children, options: WalkOptions): Promise<Walked | undefined> {
  return new Walk(options).among(children);
}

class Walk {
  readonly #found = nothingWalked();
  readonly #seen = new Set<string>();
  readonly #folders: SourcePath[] = [];
  /** Links are followed last, so that a skill which is reached twice keeps its own path. */
  readonly #links: (() => void)[] = [];
  /** The devices on which `SKILL.md` is known not to mean `skill.md`. */
  readonly #exactDevices = new Set<number>();
  /** Dot-folders that are not entered, or of which only the folders of skills are. */
  readonly #passedOver: { folder: SourcePath; entered: string[] }[] = [];
  #hasMetManifest = false;
  readonly #options: WalkOptions;
  readonly #pace: Pace;

  constructor(options: WalkOptions) {
    this.#options = options;
    this.#pace = new Pace(options.signal);
  }

  async from(root: string): Promise<Walked> {
    const top = this.#start(root);
    // A source may be a part of a plugin, such as its `skills` folder.
    const { within } = this.#options;
    for (const folder of [...upwardsFrom(top.real)].toReversed()) {
      if (within && !isWithin(within, folder)) continue;
      if (folder === top.real) this.#readManifests(folder);
      else this.#found.plugins.read(folder);
    }
    await this.#followLinks();
    if (this.#seen.has(top.real)) await this.#enterDeclared(top);
    await this.#namePassedOver();
    return this.#found;
  }

  async #followLinks(): Promise<void> {
    await this.#enterFolders();
    for (const follow of this.#links) {
      follow();
      await this.#enterFolders();
      if (this.#pace.due) await this.#rest();
    }
    this.#links.length = 0;
  }

  /** Skills that a manifest names and the walk has not come to, as in a dot-folder or under a root `SKILL.md`. */
  async #enterDeclared(top: SourcePath): Promise<void> {
    for (const path of this.#found.plugins.folders()) {
      if (this.#seen.has(path) || !isWithin(top.real, path) || !statOf(path)?.isDirectory()) continue;
      const names = relative(top.real, path).split(sep);
      if (names.some(isToolFolder)) continue;
      const place = names.reduce(childOf, { ...top, depth: names.length });
      this.#follow(place, (target) => this.#folders.push(target));
      await this.#followLinks();
    }
  }

  /**
   * Warns of skipped dot-folders that hold a skill. One that a link or a manifest leads into is in use, and gets no
   * warning.
   */
  async #namePassedOver(): Promise<void> {
    if (this.#passedOver.length === 0) return;
    const inUse = new Set([...this.#found.targets].flatMap((target) => [...upwardsFrom(target)]));
    for (const { folder, entered } of this.#passedOver) {
      const main = !inUse.has(folder.real) && someMainFileIn(folder.real, entered);
      const message = main && `Not searched, as it is a hidden folder, though it holds ${relative(folder.real, main)}.`;
      if (message) this.#report('passed-over', folder, `${message} Name it as a source to read it.`);
      if (this.#pace.due) await this.#rest();
    }
  }

  #readManifests(folder: string): void {
    this.#hasMetManifest = true;
    this.#found.diagnostics.push(...this.#found.plugins.read(folder));
  }

  async among(children: Children): Promise<Walked | undefined> {
    for (const [place, kind] of children) {
      this.#consider(place, basename(place.real), kind);
      if (this.#pace.due) await this.#rest();
    }
    await this.#enterFolders();
    if (this.#links.length > 0 || this.#hasMetManifest) return undefined;
    await this.#namePassedOver();
    return this.#found;
  }

  #rest(): Promise<void> {
    this.#options.onFound?.(this.#found.skills.size);
    return this.#pace.rest();
  }

  /** Gives the folder that the source is, or is in. */
  #start(root: string): SourcePath {
    const stats = statOfRoot(root);
    const path = stats.isDirectory() ? root : dirname(root);
    const folder = { path, real: realpathSync.native(path), location: '', depth: 0 };
    if (stats.isDirectory()) this.#follow(folder, (target) => this.#folders.push(target));
    else if (stats.isFile() && /\.md$/i.test(root)) {
      const file = childOf(folder, basename(root));
      this.#follow(file, (target) => this.#add(target, isMainFile(basename(root)) ? folder.real : target.real));
      if (isMainFile(basename(root))) this.#found.links.set(path, folder.real);
    } else throw new SkillwayError('source-not-found', `${root} is neither a folder nor a skill's Markdown file.`);
    return folder;
  }

  async #enterFolders(): Promise<void> {
    for (let folder; (folder = this.#folders.pop());) {
      if (this.#seen.has(folder.real)) continue;
      if (folder.depth > limits.folderDepth) {
        this.#report('too-deep', folder, `Not searched: skills may be at most ${limits.folderDepth} folders deep.`);
        continue;
      }
      this.#seen.add(folder.real);
      if (!this.#addUsualSkill(folder)) await this.#search(folder);
      // A repository can be a skill and offer others too.
      if (folder.depth === 0 && !this.#found.groups.has(folder.real)) this.#enterSkills(childOf(folder, 'skills'));
      if (this.#pace.due) await this.#rest();
    }
  }

  /** Most folders hold a plain `SKILL.md`, which one `lstat` shows in a third of the time of a listing. */
  #addUsualSkill(folder: SourcePath): boolean {
    const main = childOf(folder, MAIN_FILE);
    const stats = statOf(main.real, lstatSync);
    if (!stats?.isFile()) return false;
    if (!this.#exactDevices.has(stats.dev) && statOf(childOf(folder, 'skill.md').real, lstatSync)) return false;
    this.#exactDevices.add(stats.dev);
    this.#add(main, folder.real, stats);
    return true;
  }

  async #search(folder: SourcePath): Promise<void> {
    let children: Dirent[];
    try {
      children = await childrenOf(folder.real);
    } catch (error) {
      if (folder.depth === 0) throw rootFailure(folder.path, error);
      return this.#report('unreadable', folder, `The folder cannot be read: ${reasonOf(error)}.`, 'error');
    }
    const mainName = mainFileAmong(children.filter((child) => !child.isDirectory()).map((child) => child.name));
    const main = children.find((child) => child.name === mainName);
    if (main) return this.#addSkill(folder, main);
    if (children.some((child) => child.name === VIRTUAL_ENVIRONMENT_MARK)) return;
    this.#found.groups.set(folder.real, folder);
    if (folder.depth > 0 && children.some((child) => child.name === PLUGIN_FOLDER)) this.#readManifests(folder.real);
    for (const child of children) {
      const kind = child.isSymbolicLink() ? 'link' : child.isDirectory() ? 'folder' : 'file';
      this.#consider(childOf(folder, child.name), child.name, kind);
      if (this.#pace.due) await this.#rest();
    }
  }

  #addSkill(folder: SourcePath, main: Dirent): void {
    const file = childOf(folder, main.name);
    if (main.name !== MAIN_FILE) {
      this.#report('main-file-case', file, `Hosts on Linux look for ${MAIN_FILE} only. Rename the file.`);
    }
    if (main.isSymbolicLink()) this.#links.push(() => this.#follow(file, (target) => this.#add(target, folder.real)));
    else this.#add(file, folder.real);
  }

  /** One child of a group folder. */
  #consider(place: SourcePath, name: string, kind: 'folder' | 'file' | 'link'): void {
    // Our own folders hold copies of installed skills, and the library is a source of its own.
    if (isToolFolder(name) || name.startsWith('.skillway') || (name === 'library' && isLibraryFolder(place.path)))
      return;
    if (holdsBuiltInSkills(name, place.real)) return;
    if (name.startsWith('.') && !isEnteredWhole(name)) {
      if (kind !== 'folder') return;
      const entered = skillFoldersOfTool(name).flatMap((steps) => this.#enterSkills(steps.reduce(childOf, place)));
      return void this.#passedOver.push({ folder: place, entered });
    }
    const take = (target: SourcePath, isFolder: boolean): void => {
      if (isFolder && isMainFile(name)) this.#add(target, target.real);
      else if (isFolder) this.#folders.push({ ...target, depth: place.depth + 1 });
      else if (isLoneFile(name)) this.#add(target, target.real);
      else if (/^skills?\.(md\.\w+|markdown)$/i.test(name)) {
        this.#report('misnamed-main-file', place, `Not loaded: a skill's main file is named ${MAIN_FILE}.`);
      }
    };
    if (kind === 'link') this.#links.push(() => this.#follow(place, take));
    else take(place, kind === 'folder');
  }

  /** Enters a `skills` folder, and gives its path if it is there. */
  #enterSkills(place: SourcePath): string[] {
    const stats = statOf(place.real, lstatSync);
    if (!stats || stats.isFile()) return [];
    const isLinked = stats.isSymbolicLink() || statOf(dirname(place.real), lstatSync)?.isSymbolicLink();
    this.#consider(place, 'skills', isLinked ? 'link' : 'folder');
    return [place.real];
  }

  #follow(link: SourcePath, take: (target: SourcePath, isFolder: boolean) => void): void {
    this.#found.links.set(link.path, undefined);
    const stats = statOf(link.path);
    if (!stats) return this.#report('dead-link', link, 'The link leads nowhere. Remove it, or restore its target.');
    const real = realpathSync.native(link.path);
    if (this.#options.within && !isWithin(this.#options.within, real)) {
      return this.#report('link-leaves-source', link, 'Not followed: the link leads out of the source.');
    }
    this.#found.targets.add(real);
    if (stats.isDirectory()) this.#found.links.set(link.path, real);
    take({ ...link, real }, stats.isDirectory());
  }

  #add(main: SourcePath, home: string, stats = statOf(main.real)): void {
    if (!this.#isFirstVisit(main.real)) return;
    if (stats && !stats.isFile()) {
      const kind = stats.isDirectory() ? 'a folder' : 'a special file';
      return this.#report('not-a-file', main, `This is ${kind}; a skill needs a Markdown file of that name.`, 'error');
    }
    const entry = { location: main.location, version: stampOf(stats), file: main.path, size: stats?.size };
    this.#found.skills.set(home, withPolicy(entry, home));
  }

  #isFirstVisit(real: string): boolean {
    return this.#seen.size < this.#seen.add(real).size;
  }

  #report(code: string, { path }: SourcePath, message: string, severity: Diagnostic['severity'] = 'warning'): void {
    this.#found.diagnostics.push({ code, severity, message, path });
  }
}

function statOfRoot(root: string): Stats {
  try {
    return statSync(root);
  } catch (error) {
    throw rootFailure(root, error);
  }
}

const HOST_AND_PORT = /[\\/](localhost|[\w.-]+:\d+)([\\/]|$)/;

const hintFor = (root: string): string =>
  HOST_AND_PORT.test(root) ? 'A URL starts with http:// or https://.' : 'Check the path.';

function rootFailure(root: string, cause: unknown): SkillwayError {
  return /^(ENOENT|ENOTDIR)$/.test((cause as NodeJS.ErrnoException).code ?? '')
    ? new SkillwayError('source-not-found', `There is no folder ${root}.`, { hint: hintFor(root) })
    : new SkillwayError('unreadable', `The folder ${root} cannot be read: ${reasonOf(cause)}.`, { cause });
}
