// The files of a source that belong to no skill, but that its skills need: those that they name with `../`, and their
// plugin's. They keep their paths in the library, and are treated as one more skill for the lock, merges and consent.
import { type Dirent, existsSync, readdirSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { BundleFile } from '../../catalog/bundle.ts';
import { isExcludedName } from '../../catalog/exclusions.ts';
import { isLoneFile, isMainFile } from '../../catalog/layout.ts';
import { checkSkillSize } from '../../catalog/refusals.ts';
import { MAIN_FILE } from '../../catalog/source.ts';
import { checkFileList } from '../../client/safe-paths.ts';
import { limits } from '../../limits.ts';
import { isWithin } from '../../paths.ts';
import { statOf } from '../../sources/folder/stamp.ts';
import { advance, type AdvanceOptions } from '../advance.ts';
import type { Installed, Installation } from '../installation.ts';
import { planRemoval } from '../remove.ts';
import { refusalOf, type Step } from '../step.ts';
import { SOURCE_ROOT, type Upstream } from '../upstream.ts';
import { sourceFolderOf } from './layout.ts';
import { isReadForPaths, pathsNamedAbove, pathsNamedFromRoot } from './named-paths.ts';

const MANIFESTS = ['.claude-plugin/plugin.json', '.claude-plugin/marketplace.json'];

/** Brings the shared files up to what the skills at these locations now need. */
export async function planSharedFiles(
  installation: Installation,
  installed: Installed,
  upstream: Upstream,
  locations: readonly string[],
  { onMissingSkill, ...options }: AdvanceOptions & { onMissingSkill?: (location: string) => void },
): Promise<Step | undefined> {
  const shared = new SharedFiles(upstream);
  const files = await shared.neededBy(locations);
  const installedHere = new Set(locations);
  for (const location of shared.namedSkills) if (!installedHere.has(location)) onMissingSkill?.(location);
  if (files.size === 0) return installed.locked && planRemoval(installed);
  const { name: source, commit } = upstream;
  const id = sourceFolderOf(installed.name);
  const entry = { source, commit, id, location: SOURCE_ROOT, others: installed.locked?.others, files };
  const offer = { ...installation.version(entry, upstream), entry, warnings: [] };
  // Manifests need no consent: no host runs one in the library, and its version changes with every release.
  const isReviewed = (path: string): boolean => !MANIFESTS.some((manifest) => `/${path}`.endsWith(`/${manifest}`));
  return refusalOf(installed) ?? advance(installation, installed, offer, { ...options, isReviewed });
}

class SharedFiles {
  /** The locations of the skills whose files are named. */
  readonly namedSkills = new Set<string>();
  readonly #upstream: Upstream;
  /** POSIX paths from the source's root. A `Set` that grows while it is read is the queue. */
  readonly #wanted = new Set<string>();
  readonly #entered = new Set<string>();

  constructor(upstream: Upstream) {
    this.#upstream = upstream;
  }

  async neededBy(locations: readonly string[]): Promise<Map<string, BundleFile>> {
    const files = new Map<string, BundleFile>();
    if (!this.#upstream.root) return files;
    for (const location of locations.filter((each) => this.#upstream.skills.has(each))) {
      const home = posix.dirname(location);
      for (const folder of foldersUpFrom(home))
        for (const manifest of MANIFESTS) this.#want(posix.join(folder, manifest));
      // A skill that cannot be listed fails by itself.
      const listing = await this.#upstream.list(location).catch(() => undefined);
      for (const [path, { size }] of listing?.files ?? []) {
        if (isReadForPaths(path, size)) this.#follow(await this.#upstream.read(location, path), home, path);
      }
    }
    for (const path of this.#wanted) {
      const file = await this.#upstream.describe(path);
      if (!file) continue;
      files.set(path, file);
      if (isReadForPaths(path, file.size))
        this.#follow(await this.#upstream.read(SOURCE_ROOT, path), posix.dirname(path), posix.basename(path));
    }
    checkFileList(Array.from(files, ([path, { size }]) => ({ path, size })));
    return files;
  }

  /** A script may import its neighbours, so a named file brings its folder, unless the skill is in that folder. */
  #follow(bytes: Uint8Array, home: string, path: string): void {
    const text = new TextDecoder().decode(bytes);
    if (text.includes('CLAUDE_PLUGIN_ROOT')) this.#want(this.#pluginOf(home));
    const above = foldersUpFrom(home);
    const exists = (named: string): boolean =>
      !posix.join(home, named).startsWith('..') && existsSync(this.#pathOf(posix.join(home, named)));
    const typed = [...pathsNamedAbove(text, path), ...pathsNamedFromRoot(text, path, exists)];
    for (const named of typed.map((each) => posix.join(home, each))) {
      const stats = named.startsWith('..') || above.includes(named) ? undefined : statOf(this.#pathOf(named));
      if (stats) this.#want(stats.isFile() && !above.includes(posix.dirname(named)) ? posix.dirname(named) : named);
    }
  }

  /** Without a manifest of its own, a plugin is the folder that holds `skills/`. */
  #pluginOf(home: string): string {
    const above = foldersUpFrom(home);
    const plugin = above.find((folder) => existsSync(this.#pathOf(posix.join(folder, MANIFESTS[0]))));
    return plugin ?? posix.dirname(above.find((folder) => posix.basename(folder) === 'skills') ?? home);
  }

  #want(path: string): void {
    if (this.#entered.has(path) || !existsSync(this.#pathOf(path))) return;
    this.#entered.add(path);
    const isInSkill = (folder: string): boolean =>
      folder !== '.' && existsSync(this.#pathOf(posix.join(folder, MAIN_FILE)));
    const skill = foldersUpFrom(path).findLast(isInSkill);
    if (skill) this.namedSkills.add(`${skill}/${MAIN_FILE}`);
    else this.#collect(path, []);
  }

  /**
   * Skill folders are skipped, so that an excluded skill does not come in as shared files. `above` stops a cycle of
   * links.
   */
  #collect(path: string, above: string[]): void {
    const [full, name] = [this.#pathOf(path), posix.basename(path)];
    const stats = statOf(full);
    if (stats?.isFile() && !isMainFile(name) && !isLoneFile(name)) this.#wanted.add(path);
    checkSkillSize(this.#wanted.size, 0);
    if (!stats?.isDirectory() || above.length > limits.folderDepth) return;
    const real = realpathSync.native(full);
    if (above.includes(real) || !isWithin(this.#upstream.root!, real)) return;
    const children: Dirent[] = readdirSync(full, { withFileTypes: true });
    if (path !== '.' && children.some((child) => isMainFile(child.name))) return;
    for (const child of children) {
      if (!isExcludedName(child.name, child.isDirectory() ? 'folder' : 'file'))
        this.#collect(posix.join(path, child.name), [...above, real]);
    }
  }

  #pathOf(path: string): string {
    return join(this.#upstream.root!, path);
  }
}

/** A POSIX path and each folder above it, up to `.`. */
function foldersUpFrom(path: string): string[] {
  return path === '.' ? ['.'] : [path, ...foldersUpFrom(posix.dirname(path))];
}
