import { existsSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import { type Entry, MAIN_FILE } from '../catalog/source.ts';
import { isWithin, upwardsFrom } from '../paths.ts';
import { parseGitSpec, specWith } from '../sources/git/spec.ts';
import { pathNameOf } from './choose.ts';
import { typedForShell } from './names.ts';
import type { Upstream } from './upstream.ts';

/** All of the repository, package or disk that a skill is in. Paths are POSIX, from the skill's folder. */
export class WholeSource {
  readonly #upstream: Upstream;
  readonly #entry: Entry;
  /** The skill's folder: in the repository, or else on the disk. */
  readonly #home: string;

  constructor(upstream: Upstream, entry: Entry) {
    this.#upstream = upstream;
    this.#entry = entry;
    this.#home = upstream.repository ? posix.dirname(upstream.repository.pathOf(entry)) : dirname(entry.file!);
  }

  /** Whether the source has this path. A plain `..` or `../..` does not count as a dependency. */
  has(named: string): boolean {
    if (/^[./]*$/.test(named)) return false;
    const { repository, root, isFolder } = this.#upstream;
    if (repository) {
      const path = posix.join(this.#home, named);
      return !`${path}/`.startsWith(`${this.#home}/`) && repository.has(path);
    }
    const path = join(this.#home, named);
    return !isWithin(this.#home, path) && (isFolder || isWithin(root!, path)) && existsSync(path);
  }

  hasInPlugin(named: string): boolean {
    const inside = named.replace(/^[^/]*\/?/, '');
    return inside !== '' && ['..', '../..', '../../..'].some((up) => this.has(`${up}/${inside}`));
  }

  /** The other skill that a path is in. */
  skillAround(named: string): string | undefined {
    const folders = Array.from(`${named}/`.matchAll(/(?<!\.\.)\//g), ({ index }) => named.slice(0, index));
    return folders.find((path) => this.has(`${path}/${MAIN_FILE}`));
  }

  /** The folder of the skill that goes by a name: beside this one, or else anywhere in the source. */
  skillCalled(name: string): string | undefined {
    if (this.has(`../${name}/${MAIN_FILE}`)) return `../${name}`;
    const location = this.#upstream.skills.locationsByFolder.get(name);
    return location && posix.relative(posix.dirname(this.#entry.location), posix.dirname(location));
  }

  /** Nothing, for a skill outside the part of the source that was opened. */
  async idOf(skill: string): Promise<string | undefined> {
    const location = posix.join(posix.dirname(this.#entry.location), skill, MAIN_FILE);
    return (await this.#upstream.skills.at(location))?.id;
  }

  /** The `add` of these skills, from a source that is wide enough for them and for `files`. */
  command(flags: string[], skills: string[], files: string[] = []): string {
    const { name, repository, root, isFolder } = this.#upstream;
    let [source, home] = [name, posix.dirname(this.#entry.location)];
    const leaves = (path: string): boolean =>
      path.startsWith('$') ? !this.#hasPluginInside() : posix.join(home, path).startsWith('..');
    if (repository && [...skills, ...files].some(leaves))
      [source, home] = [specWith(parseGitSpec(name), { folder: '' }).label, this.#home];
    else if (isFolder && [...skills, ...files].some(leaves)) {
      const paths = [...skills, ...files].map((path) =>
        path.startsWith('$') ? (this.#entry.plugin?.root ?? root!) : join(this.#home, path),
      );
      source = [...upwardsFrom(this.#home)].find((folder) => paths.every((path) => isWithin(folder, path)))!;
      home = relative(source, this.#home).replaceAll(sep, '/');
    }
    const names = skills.map((skill) =>
      pathNameOf(posix.join(home, skill, skill === '.' ? posix.basename(this.#entry.location) : MAIN_FILE)),
    );
    return ['skillway add', ...flags, ...[source, ...names].map(typedForShell)].join(' ');
  }

  #hasPluginInside(): boolean {
    const { plugin } = this.#entry;
    return plugin !== undefined && isWithin(this.#upstream.root!, plugin.root);
  }
}
