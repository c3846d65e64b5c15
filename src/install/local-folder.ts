import { lstatSync, readFileSync, type Stats } from 'node:fs';
import { sep } from 'node:path';
import type { Bundle } from '../catalog/bundle.ts';
import { isIgnoredAmong } from '../catalog/ignore-rules.ts';
import { isExcludedAmong } from '../client/remote-files.ts';
import { digestAt } from '../disk/digest-at.ts';
import { contentsOf } from '../disk/folder-contents.ts';
import { limits } from '../limits.ts';
import { isIgnoreFile } from './ignored-files.ts';
import { withDigest } from './line-endings.ts';
import type { Files } from './lock.ts';

/** How a file differs from the installed version. `mode` is its executable bit. */
export interface LocalEdit {
  path: string;
  kind: 'edited' | 'deleted' | 'added' | 'mode';
}

/** A skill's folder as it was found. */
export class LocalFolder {
  readonly path: string;
  /** A link or a file is where the folder should be. */
  readonly isObstacle: boolean;
  /** Files and links, excluded or not. */
  readonly files = new Map<string, Stats>();
  readonly emptyFolders: string[] = [];
  readonly #digests = new Map<string, string>();

  /** A subfolder for which `isApart` is true is no part of the folder. */
  constructor(path: string, isApart?: (path: string) => boolean) {
    this.path = path;
    const { leaves, folders } = contentsOf(path, isApart);
    this.isObstacle = folders.size === 0 && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
    for (const [leaf, stats] of leaves) {
      if (stats.isDirectory()) this.emptyFolders.push(leaf);
      else this.files.set(leaf, stats);
    }
  }

  /** A link is never followed, and a file too large for any skill is not read. */
  isReadable(path: string): boolean {
    const stats = this.files.get(path);
    return stats !== undefined && stats.isFile() && stats.size <= limits.skillBytes;
  }

  read(path: string): Buffer {
    return readFileSync(this.path + sep + path);
  }

  digest(path: string): string | undefined {
    if (!this.#digests.has(path) && this.isReadable(path))
      this.#digests.set(path, digestAt(this.path + sep + path, this.files.get(path))!);
    return this.#digests.get(path);
  }

  /** Whether the file has this content, line endings aside. */
  holds(path: string, digest: string): boolean {
    return this.digest(path) === digest || (this.isReadable(path) && withDigest(this.read(path), digest) !== undefined);
  }

  holdsAll(files: Files): boolean {
    return [...files].every(([path, { digest }]) => this.holds(path, digest));
  }

  /** Nothing on Windows, which has no such bit. */
  isExecutable(path: string): boolean | undefined {
    return process.platform === 'win32' ? undefined : Boolean(this.files.get(path)!.mode & 0o100);
  }

  /** The content of each `.gitignore`, by path. */
  ignoreFiles(): Map<string, Uint8Array> {
    const paths = [...this.files.keys()].filter((path) => isIgnoreFile(path) && this.isReadable(path));
    return new Map(paths.map((path) => [path, this.read(path)]));
  }

  /** Those of `paths` that a catalog would list, which a `.env` or ignored data is not. */
  listed(paths = [...this.files.keys()]): string[] {
    if (paths.length === 0) return paths;
    const isIgnored = isIgnoredAmong(this.ignoreFiles());
    const isExcluded = isExcludedAmong([...this.files.keys()]);
    return paths.filter((path) => !isExcluded(path) && !isIgnored(path));
  }

  /** The listed files as they now are. A link has an empty digest. */
  state(): Files {
    const stateOf = (path: string) => ({
      digest: this.digest(path) ?? '',
      executable: this.isExecutable(path) ?? false,
    });
    return new Map(this.listed().map((path) => [path, stateOf(path)]));
  }

  /** The listed files that can be read, as a version of the skill. */
  version(): Bundle {
    return {
      files: new Map([...this.state()].filter(([path]) => this.isReadable(path))),
      read: async (path) => this.read(path),
    };
  }

  editsTo(files: Files): LocalEdit[] {
    const edits: LocalEdit[] = [];
    for (const [path, { digest, executable }] of files) {
      if (!this.files.has(path)) edits.push({ path, kind: 'deleted' });
      else if (!this.holds(path, digest)) edits.push({ path, kind: 'edited' });
      else if (this.isExecutable(path) === !executable) edits.push({ path, kind: 'mode' });
    }
    const added = [...this.files.keys()].filter((path) => !files.has(path));
    return edits.concat(this.listed(added).map((path) => ({ path, kind: 'added' })));
  }
}
