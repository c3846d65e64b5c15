// A host's folder holds each skill by itself, so what a skill names outside its own folder is not there.
import { existsSync } from 'node:fs';
import { dirname, join, posix, relative, sep } from 'node:path';
import { type Entry, MAIN_FILE } from '../catalog/source.ts';
import type { Diagnostic } from '../errors.ts';
import { isWithin, upwardsFrom } from '../paths.ts';
import { parseGitSpec, specWith } from '../sources/git/spec.ts';
import { pathNameOf } from './choose.ts';
import { isReadForPaths, pathsNamedAbove } from './library/named-paths.ts';
import { someOf, typedForShell } from './names.ts';
import type { Step } from './step.ts';
import type { Upstream } from './upstream.ts';
import type { Installed } from './workspace.ts';

const PLUGIN_PATH = /\$\{?CLAUDE_PLUGIN_ROOT\}?(?:"?\/[\w./-]*\w)?/g;
const OWN_PATH = /\]\((?![a-z]+:|[#/])([^)\s#]+)|`((?:scripts|references|assets)\/[\w./-]+)/g;
const MOST_NAMED = 30;

/**
 * Adds to a step that writes the skill at `location` a warning of each skill, file and plugin that it names and would
 * not find, with the command that brings it. `isInstalled` tells which folders will stand beside it.
 */
export async function withNeeds(
  step: Step,
  upstream: Upstream,
  location: string,
  { local }: Installed,
  isInstalled: (name: string) => boolean,
): Promise<Step> {
  if (!step.outcome.changed?.length) return step;
  const needs = await missingNeeds(upstream, location, local.path, isInstalled);
  if (needs.length > 0) step.outcome.warnings = [...(step.outcome.warnings ?? []), ...needs];
  return step;
}

async function missingNeeds(
  upstream: Upstream,
  location: string,
  folder: string,
  isInstalled: (name: string) => boolean,
): Promise<Diagnostic[]> {
  const entry = upstream.skills.entry(location)!;
  if (!entry.file) return [];
  const [above, inPlugin, own] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const isLoneUrl = /^https?:.*\.md$/i.test(upstream.name) && !upstream.repository;
  for (const [path, { size }] of (await upstream.list(location)).files) {
    if (!isReadForPaths(path, size)) continue;
    const bytes = Buffer.from(await upstream.read(location, path));
    if (!isLoneUrl && !bytes.includes('../') && !bytes.includes('CLAUDE_PLUGIN_ROOT')) continue;
    const text = bytes.toString();
    for (const named of pathsNamedAbove(text, path)) above.add(named);
    if (path === MAIN_FILE) for (const [named] of text.matchAll(PLUGIN_PATH)) inPlugin.add(named.replace('"', ''));
    if (isLoneUrl) for (const [, link, code] of text.matchAll(OWN_PATH)) own.add(link ?? code);
  }
  const warning = (message: string): Diagnostic => ({
    code: 'missing-need',
    severity: 'warning',
    message,
    path: MAIN_FILE,
  });
  if (own.size > 0)
    return [
      warning(
        `A URL brings one file, so these are missing: ${someOf([...own], MOST_NAMED)}. Add the skill's repository or package instead.`,
      ),
    ];

  const whole = new WholeSource(upstream, entry);
  const [siblings, others, otherSkills] = [new Set<string>(), [] as string[], new Set<string>()];
  for (const named of above) {
    if (!whole.has(named) || existsSync(join(folder, named))) continue;
    const skill = whole.skillAround(named);
    const name = skill && /^\.\.\/([^/]+)$/.exec(skill)?.[1];
    // A skill is installed under its id, which need not be the name of its folder in the source.
    if (name && ((await whole.idOf(skill)) ?? name) === name) {
      if (!isInstalled(name)) siblings.add(skill);
    } else if (others.push(named) && skill) otherSkills.add(skill);
  }
  // A skill that only tells how to write plugins is in none.
  if (entry.plugin || [...inPlugin].some((named) => whole.hasInPlugin(named))) others.push(...inPlugin);

  const warnings: Diagnostic[] = [];
  if (siblings.size > 0) {
    const names = someOf(
      Array.from(siblings, (path) => posix.basename(path)),
      MOST_NAMED,
    );
    warnings.push(
      warning(`It names skills that are not installed: ${names}. To bring them: ${whole.command([], [...siblings])}`),
    );
  }
  if (others.length > 0) {
    const command = whole.command(['--library'], ['.', ...siblings, ...otherSkills], others);
    warnings.push(
      warning(
        `It names files outside its folder, which are not installed: ${someOf(others, MOST_NAMED)}. To have it with them: ${command}`,
      ),
    );
  }
  return warnings;
}

/** All of the repository, package or disk that a skill is in. Paths are POSIX, from the skill's folder. */
class WholeSource {
  readonly #upstream: Upstream;
  readonly #entry: Entry;
  /** The skill's folder: in the repository, or else on the disk. */
  readonly #home: string;

  constructor(upstream: Upstream, entry: Entry) {
    this.#upstream = upstream;
    this.#entry = entry;
    this.#home = upstream.repository ? posix.dirname(upstream.repository.pathOf(entry)) : dirname(entry.file!);
  }

  /** A folder above the skill is no need. */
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
