import { type Dirent, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, sep } from 'node:path';
import { isToolFolder, VIRTUAL_ENVIRONMENT_MARK } from '../../catalog/exclusions.ts';
import { isLoneFile, isMainFile, mainFileAmong } from '../../catalog/layout.ts';
import { reasonOf } from '../../catalog/refusals.ts';
import { type Entry, MAIN_FILE, type ScanOptions } from '../../catalog/source.ts';
import { type Diagnostic, SkillwayError } from '../../errors.ts';
import { hostDotFolders } from '../../hosts/index.ts';
import { limits } from '../../limits.ts';
import { Pace } from '../../pace.ts';
import { isWithin, stampOf, statOf } from './stamp.ts';

/** A file or folder: as the user would name it, where it really is, and where it stands in the source. */
interface Place {
  path: string;
  real: string;
  location: string;
  depth: number;
}

export interface Walked {
  /** By the real path of the skill's folder, or of a lone file. */
  skills: Map<string, Entry & { file: string }>;
  /** The root and every link that was met, with the real folder that each leads to, if any. */
  links: Map<string, string | undefined>;
  diagnostics: Diagnostic[];
}

export interface WalkOptions extends ScanOptions {
  /** A real path that no link may leave. */
  within?: string;
}

/** Finds the skills at `root`: a tree, one skill's folder or a main file. */
export function walk(root: string, options: WalkOptions): Promise<Walked> {
  return new Walk(options).from(root);
}

class Walk {
  readonly #found: Walked = { skills: new Map(), links: new Map(), diagnostics: [] };
  readonly #seen = new Set<string>();
  readonly #folders: Place[] = [];
  /** Links wait for all that needs none, so a skill that is reached twice keeps its own place. */
  readonly #links: (() => void)[] = [];
  readonly #options: WalkOptions;

  constructor(options: WalkOptions) {
    this.#options = options;
  }

  async from(root: string): Promise<Walked> {
    this.#start(root);
    const pace = new Pace(this.#options.signal);
    let followed = 0;
    while (this.#folders.length > 0 || followed < this.#links.length) {
      const folder = this.#folders.pop();
      if (folder) this.#enter(folder);
      else this.#links[followed++]();
      if (pace.due) {
        this.#options.onFound?.(this.#found.skills.size);
        await pace.rest();
      }
    }
    return this.#found;
  }

  #start(root: string): void {
    const stats = statOfRoot(root);
    const path = stats.isDirectory() ? root : dirname(root);
    const folder = { path, real: realpathSync.native(path), location: '', depth: 0 };
    if (stats.isDirectory()) this.#follow(folder, (target) => this.#folders.push(target));
    else if (stats.isFile() && /\.md$/i.test(root)) {
      const file = childOf(folder, basename(root));
      this.#follow(file, (target) => this.#add(target, isMainFile(basename(root)) ? folder.real : target.real));
      if (isMainFile(basename(root))) this.#found.links.set(path, folder.real);
    } else throw new SkillwayError('source-not-found', `${root} is neither a folder nor a skill's Markdown file.`);
  }

  #enter(folder: Place): void {
    if (this.#seen.has(folder.real)) return;
    if (folder.depth > limits.folderDepth) {
      return this.#report(
        'too-deep',
        folder,
        `Not searched: skills may be at most ${limits.folderDepth} folders deep.`,
      );
    }
    this.#seen.add(folder.real);
    let children: Dirent[];
    try {
      children = readdirSync(folder.real, { withFileTypes: true });
    } catch (error) {
      if (folder.depth === 0) throw rootFailure(folder.path, error);
      return this.#report('unreadable', folder, `The folder cannot be read: ${reasonOf(error)}.`, 'error');
    }
    const mainName = mainFileAmong(children.filter((child) => !child.isDirectory()).map((child) => child.name));
    const main = children.find((child) => child.name === mainName);
    if (main) this.#addSkill(folder, main);
    else if (!children.some((child) => child.name === VIRTUAL_ENVIRONMENT_MARK)) {
      for (const child of children) this.#consider(folder, child);
    }
  }

  #addSkill(folder: Place, main: Dirent): void {
    const file = childOf(folder, main.name);
    if (main.name !== MAIN_FILE) {
      this.#report('main-file-case', file, `Hosts on Linux look for ${MAIN_FILE} only. Rename the file.`);
    }
    if (main.isSymbolicLink()) this.#links.push(() => this.#follow(file, (target) => this.#add(target, folder.real)));
    else this.#add(file, folder.real);
  }

  /** One child of a group folder. */
  #consider(folder: Place, child: Dirent): void {
    const { name } = child;
    if (isToolFolder(name) || (name.startsWith('.') && !hostDotFolders.has(name))) return;
    const place = childOf(folder, name);
    const take = (target: Place, isFolder: boolean): void => {
      if (isFolder && isMainFile(name)) this.#add(target, target.real);
      else if (isFolder) this.#folders.push({ ...target, depth: folder.depth + 1 });
      else if (isLoneFile(name)) this.#add(target, target.real);
      else if (/^skills?\.(md\.\w+|markdown)$/i.test(name)) {
        this.#report('misnamed-main-file', place, `Not loaded: a skill's main file is named ${MAIN_FILE}.`);
      }
    };
    if (child.isSymbolicLink()) this.#links.push(() => this.#follow(place, take));
    else take(place, child.isDirectory());
  }

  #follow(link: Place, take: (target: Place, isFolder: boolean) => void): void {
    this.#found.links.set(link.path, undefined);
    const stats = statOf(link.path);
    if (!stats) return this.#report('dead-link', link, 'The link leads nowhere. Remove it, or restore its target.');
    const real = realpathSync.native(link.path);
    if (this.#options.within && !isWithin(this.#options.within, real)) {
      return this.#report('link-leaves-source', link, 'Not followed: the link leads out of the source.');
    }
    if (stats.isDirectory()) this.#found.links.set(link.path, real);
    take({ ...link, real }, stats.isDirectory());
  }

  #add(main: Place, home: string): void {
    if (!this.#isFirstVisit(main.real)) return;
    const stats = statOf(main.real);
    if (stats && !stats.isFile()) {
      const kind = stats.isDirectory() ? 'a folder' : 'a special file';
      return this.#report('not-a-file', main, `This is ${kind}; a skill needs a Markdown file of that name.`, 'error');
    }
    this.#found.skills.set(home, {
      location: main.location,
      version: stampOf(stats),
      file: main.path,
      size: stats?.size,
    });
  }

  #isFirstVisit(real: string): boolean {
    return this.#seen.size < this.#seen.add(real).size;
  }

  #report(code: string, { path }: Place, message: string, severity: Diagnostic['severity'] = 'warning'): void {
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

function rootFailure(root: string, cause: unknown): SkillwayError {
  return /^(ENOENT|ENOTDIR)$/.test((cause as NodeJS.ErrnoException).code ?? '')
    ? new SkillwayError('source-not-found', `There is no folder ${root}.`, { hint: 'Check the path.' })
    : new SkillwayError('unreadable', `The folder ${root} cannot be read: ${reasonOf(cause)}.`, { cause });
}

// Spares each child the normalising of `path.join`.
function childOf({ path, real, location, depth }: Place, name: string): Place {
  const under = (folder: string): string => (folder.endsWith(sep) ? folder + name : folder + sep + name);
  const childPath = under(path);
  return {
    path: childPath,
    real: real === path ? childPath : under(real),
    location: location ? `${location}/${name}` : name,
    depth,
  };
}
