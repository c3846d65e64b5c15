import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { VIRTUAL_ENVIRONMENT_MARK } from '../../catalog/exclusions.ts';
import { isMainFile } from '../../catalog/layout.ts';
import { childOf, type Place } from './place.ts';
import { upwardsFrom } from './stamp.ts';

/** The children of group folders that hold some changed paths. The rest of a walk still stands. */
export class ChangedPlaces {
  /** Each by its real path and by the user's. */
  readonly #paths = new Set<string>();
  readonly #places: Place[] = [];
  readonly #groups: ReadonlyMap<string, Place>;

  constructor(groups: ReadonlyMap<string, Place>) {
    this.#groups = groups;
  }

  /** Takes a real path. False if no group holds it. */
  add(changed: string): boolean {
    for (const path of upwardsFrom(changed)) {
      const group = this.#groups.get(dirname(path));
      const name = basename(path);
      // These two decide whether their folder is a group at all.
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

  get outermost(): Place[] {
    return this.#places.filter(({ real }) => !this.cover(dirname(real)));
  }
}

/** What is at a real path now. `other` is a link, a name in another letter case, or whatever cannot be told. */
export function kindAt(path: string): 'folder' | 'file' | 'nothing' | 'other' {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return 'nothing';
    return realpathSync.native(path) !== path ? 'other' : stats.isDirectory() ? 'folder' : 'file';
  } catch {
    return 'other';
  }
}
