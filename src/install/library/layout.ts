// The lock names a library skill by its POSIX path in the library, `<source>/<its folder in the source>`. A source's
// shared files are `<source>/`. The name of a native skill, which hosts list, has no slash.
import { posix, resolve, sep } from 'node:path';
import { flatId } from '../../catalog/ids.ts';
import { folderNameOf, isMainFile } from '../../catalog/layout.ts';
import { isGitSpec, parseGitSpec } from '../../sources/git/spec.ts';
import type { Lock, LockEntry } from '../lock.ts';
import type { Place } from '../place.ts';

export const isInLibrary = (name: string): boolean => name.includes('/');
export const isShared = (name: string): boolean => name.endsWith('/');
/** The folder of a library skill's source. */
export const sourceFolderOf = (name: string): string => name.slice(0, name.indexOf('/'));

/** Where a skill lives, whatever the ref, and however the source is spelled. */
export function addressOf({ root }: Place, source: string, location = ''): string {
  if (!isGitSpec(source))
    return source.includes('://') ? posix.join(source, location) : resolve(root, source, location);
  const { url, folder } = parseGitSpec(source);
  return posix.join(url.replace(/\.git$/, ''), folder, location);
}

/** Gives sources and skills their places in the library. A source keeps the folder that the lock has for it. */
export class LibraryLayout {
  readonly #place: Place;
  /** By the source's address. */
  readonly #folders = new Map<string, string>();

  constructor(place: Place, { skills, followed }: Lock) {
    this.#place = place;
    for (const [folder, { source }] of followed) this.#folders.set(addressOf(place, source), folder);
    const sources = new Map(
      [...skills].filter(([name]) => isInLibrary(name)).map(([name, { source }]) => [source, name]),
    );
    for (const [source, name] of sources) this.#folders.set(addressOf(place, source), sourceFolderOf(name));
  }

  /** Such as `owner-repo`, since many repositories are called `skills`. */
  folderFor(source: string): string {
    const address = addressOf(this.#place, source);
    if (!this.#folders.has(address)) {
      const taken = new Set(this.#folders.values());
      const wanted = this.#ownerAndName(source);
      this.#folders.set(
        address,
        firstFree(wanted, (name) => taken.has(name)),
      );
    }
    return this.#folders.get(address)!;
  }

  /** A skill that has no folder of its own in the source gets one. */
  nameFor(source: string, { id, location }: Pick<LockEntry, 'id' | 'location'>): string {
    let path = posix.dirname(location ?? '.');
    if (location && !isMainFile(posix.basename(location)))
      path = posix.join(path, folderNameOf({ location }) ?? flatId(id));
    return `${this.folderFor(source)}/${path === '.' ? flatId(id) : path}`;
  }

  #ownerAndName(source: string): string {
    const isUrl = isGitSpec(source) || source.includes('://');
    const path = isGitSpec(source) ? parseGitSpec(source).url.replace(/\/?\.git$/, '') : source;
    const steps = isUrl
      ? path.replace(/^\w+:\/\/([^/]*@)?|\/mcp\/?$/g, '').split(/[/:]/)
      : resolve(this.#place.root, source).split(sep);
    const words = steps
      .filter(Boolean)
      .slice(-2)
      .join('-')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu);
    return words?.join('-').slice(0, 60) ?? 'source';
  }
}

/** `name`, or else `name-2`, `name-3` and so on. */
export function firstFree(name: string, isTaken: (name: string) => boolean): string {
  let free = name;
  for (let number = 2; isTaken(free); number++) free = `${name}-${number}`;
  return free;
}
