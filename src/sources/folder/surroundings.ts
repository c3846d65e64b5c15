import { readFileSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { LRUCache } from 'lru-cache';
import { IGNORE_FILE, type IgnoreRules, ruleFile } from '../../catalog/ignore-rules.ts';
import { LOCK_FILE } from '../../catalog/layout.ts';
import { checkFileSize } from '../../catalog/refusals.ts';
import { isWithin, upwardsFrom } from '../../paths.ts';
import { lockedSkillsIn } from './locked-skills.ts';
import { ignoreSettingsOf, type Look, type Repository, repositoryOf, trackedIn } from './repository.ts';
import { stampOf } from './stamp.ts';

interface SkillHome {
  /** The skill's folder as it was reached, and where it really is. */
  path: string;
  real: string;
  /** The real folder of its source. */
  root?: string;
}

/** The repository and ignore rules above a skill, which all skills in one folder share. */
export interface Above {
  repository: Repository | undefined;
  top: string;
  rules: IgnoreRules;
}

const knownRules = new LRUCache<string, IgnoreRules>({ max: 256, ttl: 60_000 });

/** What lies outside a local skill and decides which of its files are withheld: git's rules, its index and the lock. */
export class Surroundings {
  /** The skill's folder as the rules name it: empty, or a POSIX path that ends in a slash. */
  readonly prefix: string;
  readonly rules: IgnoreRules;
  readonly #home: SkillHome;
  readonly #look: Look;
  readonly #repository: Repository | undefined;
  /** Without a repository, such as in a copy of one, the `.gitignore` files of the source still count. */
  readonly #top: string;
  #wanted: Set<string> | undefined;

  /**
   * Fails where a rule file cannot be read, since any file might be one that it hides. Skills that stand side by side,
   * and are no repositories themselves, may share what lies above them.
   */
  constructor(home: SkillHome, look: Look, shared?: Map<string, Above>) {
    this.#home = home;
    this.#look = look;
    const known = shared?.get(dirname(home.real));
    this.#repository = known ? known.repository : repositoryOf(home.real, look);
    this.#top = known?.top ?? this.#repository?.top ?? this.#sourceRoot() ?? home.real;
    this.prefix = this.#fromTop(home.real);
    this.rules = known?.rules ?? this.#rulesAbove();
    if (!known && this.prefix)
      shared?.set(dirname(home.real), { repository: this.#repository, top: this.#top, rules: this.rules });
  }

  #rulesAbove(): IgnoreRules {
    const { ruleFiles = [], ignoreCase = true } = this.#repository
      ? ignoreSettingsOf(this.#repository, this.#look)
      : {};
    const above = [...upwardsFrom(this.#home.real)].slice(1).filter((folder) => isWithin(this.#top, folder));
    return [
      ...ruleFiles.flatMap((file) => this.#read(file, this.#top, ignoreCase)),
      ...above.toReversed().flatMap((folder) => this.#read(join(folder, IGNORE_FILE), folder, ignoreCase)),
    ];
  }

  /** Whether git tracks the file or the lock names it; for a folder, any file in it. */
  wants(path: string): boolean {
    this.#wanted ??= new Set(
      [...this.#tracked(), ...this.#locked()].flatMap((file) =>
        Array.from(file.matchAll(/\/|$/g), ({ index }) => file.slice(0, index + 1).normalize()),
      ),
    );
    return this.#wanted.has(path.normalize());
  }

  #tracked(): string[] {
    if (!this.#repository) return [];
    const root = this.#sourceRoot();
    const scope = root && isWithin(this.#top, root) ? this.#fromTop(root) : '';
    return trackedIn(this.#repository, scope, this.prefix, this.#look);
  }

  /**
   * Skills are installed under a dot-folder. A project's lock is beside that folder, and a user's lock is inside it.
   */
  #locked(): string[] {
    const { path, real } = this.#home;
    const dotFolders = new Set(
      [...upwardsFrom(path), ...upwardsFrom(real)].filter((each) => basename(each)[0] === '.'),
    );
    return [...dotFolders]
      .flatMap((folder) => [join(dirname(folder), LOCK_FILE), join(folder, LOCK_FILE)])
      .flatMap((file) => {
        const skills = lockedSkillsIn(file, this.#look(file));
        const inLibrary = /[\\/]library[\\/](.+)/s.exec(path.slice(dirname(file).length))?.[1].replaceAll(sep, '/');
        return skills?.get(inLibrary ?? basename(real))?.files ?? [];
      });
  }

  #read(file: string, folder: string, ignoreCase: boolean): IgnoreRules {
    const stats = this.#look(file);
    if (!stats?.isFile()) return [];
    checkFileSize(basename(file), stats.size);
    const key = [stampOf(stats), ignoreCase, file, folder, this.#top].join('\0');
    let rules = knownRules.get(key);
    if (!rules) knownRules.set(key, (rules = ruleFile(this.#fromTop(folder), readFileSync(file), ignoreCase)));
    return rules;
  }

  /** Undefined for a skill that was reached through a link. */
  #sourceRoot(): string | undefined {
    const { root, real } = this.#home;
    return root && isWithin(root, real) ? root : undefined;
  }

  #fromTop(folder: string): string {
    return folder === this.#top ? '' : `${relative(this.#top, folder).replaceAll(sep, '/')}/`;
  }
}
