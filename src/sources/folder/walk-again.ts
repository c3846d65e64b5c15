import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { VIRTUAL_ENVIRONMENT_MARK } from '../../catalog/exclusions.ts';
import { isMainFile, PLUGIN_FOLDER } from '../../catalog/layout.ts';
import { Pace } from '../../pace.ts';
import { upwardsFrom } from '../../paths.ts';
import { childOf, type SourcePath } from './source-path.ts';
import { walkChildren, type Walked, type WalkOptions } from './walk.ts';

/**
 * Gives the result of `walk` after changes at these real paths, without walking the rest. It returns undefined if a
 * link is involved, since a skill that is reached twice belongs to the path that a full walk finds first.
 */
export async function walkAgain(
  before: Walked,
  changed: Iterable<string>,
  options: WalkOptions,
): Promise<Walked | undefined> {
  const pace = new Pace(options.signal);
  const places = new ChangedPlaces(before.groups);
  for (const path of changed) {
    if (path.includes(PLUGIN_FOLDER) || !places.add(path)) return undefined;
    if (pace.due) await pace.rest();
  }
  if ([...before.links.keys(), ...before.targets].some((path) => places.cover(path))) return undefined;

  const children = new Map<SourcePath, 'folder' | 'file'>();
  for (const place of places.outermost) {
    const kind = kindAt(place.real);
    if (kind === 'other') return undefined;
    if (kind !== 'nothing') children.set(place, kind);
    if (pace.due) await pace.rest();
  }
  const found = await walkChildren(children, options);
  if (!found) return undefined;

  async function withStanding<Value>(fresh: Map<string, Value>, old: Map<string, Value>): Promise<Map<string, Value>> {
    for (const [path, value] of old) {
      if (!places.cover(path)) fresh.set(path, value);
      if (pace.due) await pace.rest();
    }
    return fresh;
  }
  return {
    ...before,
    skills: await withStanding(found.skills, before.skills),
    groups: await withStanding(found.groups, before.groups),
    diagnostics: before.diagnostics.filter(({ path }) => !places.cover(path)).concat(found.diagnostics),
  };
}

/** The children of group folders that hold changed paths. The rest of the earlier walk is still valid. */
class ChangedPlaces {
  /** Each by its real path and by the user's. */
  readonly #paths = new Set<string>();
  readonly #places: SourcePath[] = [];
  readonly #groups: ReadonlyMap<string, SourcePath>;

  constructor(groups: ReadonlyMap<string, SourcePath>) {
    this.#groups = groups;
  }

  /** Takes a real path. False if no group holds it. */
  add(changed: string): boolean {
    for (const path of upwardsFrom(changed)) {
      const group = this.#groups.get(dirname(path));
      const name = basename(path);
      // These two names decide whether their folder is a group of skills at all.
      if (!group || !name || isMainFile(name) || name === VIRTUAL_ENVIRONMENT_MARK) continue;
      const place = childOf(group, name);
      if (!this.#paths.has(place.real)) this.#places.push(place);
      this.#paths.add(place.real).add(place.path);
      return true;
    }
    return false;
  }

  cover(path: string): boolean {
    for (const above of upwardsFrom(path)) if (this.#paths.has(above)) return true;
    return false;
  }

  get outermost(): SourcePath[] {
    return this.#places.filter(({ real }) => !this.cover(dirname(real)));
  }
}

/** What is at a real path now. `other` is a link, a name in another letter case, or whatever cannot be told. */
function kindAt(path: string): 'folder' | 'file' | 'nothing' | 'other' {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return 'nothing';
    return realpathSync.native(path) !== path ? 'other' : stats.isDirectory() ? 'folder' : 'file';
  } catch {
    return 'other';
  }
}
