import { existsSync, readdirSync, readFileSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { isExcludedName, keyFileWarning, VIRTUAL_ENVIRONMENT_MARK } from '../../catalog/exclusions.ts';
import { IGNORE_FILE, type IgnoreRules, isIgnored, withIgnoreFile } from '../../catalog/ignore-rules.ts';
import { isMainFile } from '../../catalog/layout.ts';
import { checkFileSize, checkSkillSize } from '../../catalog/refusals.ts';
import { MAIN_FILE } from '../../catalog/source.ts';
import type { Diagnostic } from '../../errors.ts';
import { Pace } from '../../pace.ts';
import { isWithin, statOf } from './stamp.ts';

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
  parent?: Folder;
}

/** One look at a skill's files. Listing and reading take the same steps, so only what is listed can be read. */
export class SkillFolder {
  readonly diagnostics: Diagnostic[] = [];
  readonly #mainFile: string;
  #opened: Folder | undefined;

  constructor(mainFile: string) {
    this.#mainFile = mainFile;
  }

  find(path: string): FoundFile | undefined {
    const file = path === MAIN_FILE ? this.#main() : this.#descend(path.split('/'));
    return file?.stats.isFile() ? file : undefined;
  }

  async list(): Promise<FoundFile[]> {
    const main = this.find(MAIN_FILE);
    const files = main ? [main] : [];
    const root = this.#root();
    const folders = root ? [root] : [];
    const pace = new Pace();
    let bytes = main?.stats.size ?? 0;
    for (const folder of folders) {
      for (const name of readdirSync(folder.real)) {
        const child = this.#step(folder, name);
        if (child?.stats.isDirectory()) folders.push(open(child, folder));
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
    const stats = statOf(this.#mainFile);
    return stats && { path: MAIN_FILE, real: this.#mainFile, stats };
  }

  /** A lone file has no folder. */
  #root(): Folder | undefined {
    if (!isMainFile(basename(this.#mainFile))) return undefined;
    return (this.#opened ??= open({ path: '', real: realpathSync.native(dirname(this.#mainFile)) }));
  }

  #descend(names: string[], followsLinks = true): FoundFile | undefined {
    let folder = this.#root();
    let child: FoundFile | undefined;
    for (const name of names) {
      if (child) folder = child.stats.isDirectory() ? open(child, folder) : undefined;
      if (!folder || /^\.{0,2}$/.test(name) || name.includes(sep)) return undefined;
      child = this.#step(folder, name, followsLinks);
      if (!child) return undefined;
    }
    return child;
  }

  #step(folder: Folder, name: string, followsLinks = true): FoundFile | undefined {
    if (!folder.parent && name === basename(this.#mainFile)) return undefined;
    const place = join(folder.real, name);
    const stats = statOf(place);
    const kind = stats?.isDirectory() ? 'folder' : 'file';
    const path = folder.path + name + (kind === 'folder' ? '/' : '');
    if (isIgnored(folder.rules, path)) return undefined;
    if (isExcludedName(name, kind)) return this.#leaveOut(keyFileWarning(name, place));
    if (!stats) return this.#leaveOut(warning('dead-link', place, 'Left out, as the link leads nowhere.'));
    if (kind === 'folder' && existsSync(join(place, VIRTUAL_ENVIRONMENT_MARK))) return undefined;
    const real = realpathSync.native(place);
    return real === place || (followsLinks && this.#mayFollow(place, real, folder)) ? { path, real, stats } : undefined;
  }

  /** A link may lead only to what could be read without it, and not back up its own path. */
  #mayFollow(link: string, target: string, from: Folder): boolean {
    const root = this.#root()!.real;
    if (!isWithin(root, target)) {
      this.#leaveOut(warning('link-leaves-skill', link, "Left out, as the link leads out of the skill's folder."));
      return false;
    }
    for (let above: Folder | undefined = from; above; above = above.parent) if (above.real === target) return false;
    const path = relative(root, target);
    return path === basename(this.#mainFile) || this.#descend(path.split(sep), false) !== undefined;
  }

  #leaveOut(diagnostic: Diagnostic | undefined): undefined {
    if (diagnostic) this.diagnostics.push(diagnostic);
  }
}

function open({ path, real }: Pick<Folder, 'path' | 'real'>, parent?: Folder): Folder {
  const rules = parent?.rules ?? [];
  const ignoreFile = join(real, IGNORE_FILE);
  const stats = statOf(ignoreFile);
  if (!stats?.isFile()) return { path, real, parent, rules };
  checkFileSize(path + IGNORE_FILE, stats.size);
  return { path, real, parent, rules: withIgnoreFile(rules, path, readFileSync(ignoreFile)) };
}

function warning(code: string, path: string, message: string): Diagnostic {
  return { code, severity: 'warning', message, path };
}
