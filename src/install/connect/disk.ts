import { isUtf8 } from 'node:buffer';
import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, posix } from 'node:path';
import { hostPath } from '../../hosts/index.ts';
import { formatBytes, limits } from '../../limits.ts';
import { writeAtomically } from '../../disk/write-atomically.ts';

/** The files of a project or a user, by the paths of the host facts. A dry run changes them only in memory. */
export class Disk {
  /** The folders that were made for our files, and so may go when they are empty. */
  readonly madeFolders = new Set<string>();
  readonly #draft: Map<string, string | undefined> | undefined;
  /** What each file held when it was last read. */
  readonly #seen = new Map<string, string>();
  readonly #visited = new Set<string>();

  constructor(dryRun = false) {
    this.#draft = dryRun ? new Map() : undefined;
  }

  exists(path: string): boolean {
    return this.#draft?.has(path) ? this.#draft.get(path) !== undefined : existsSync(hostPath(path));
  }

  /** Keeps a byte-order mark. Undefined when there is no such file. */
  read(path: string): string | undefined {
    if (this.#draft?.has(path)) return this.#draft.get(path);
    const file = hostPath(path);
    if (!lstatSync(file, { throwIfNoEntry: false })) return undefined;
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile()) throw new Error(stats ? 'it is not a file' : 'it is a link that leads nowhere');
    if (stats.size > limits.hostConfigBytes)
      throw new Error(`it is over the limit of ${formatBytes(limits.hostConfigBytes)}`);
    const bytes = readFileSync(file);
    if (!isUtf8(bytes)) throw new Error('it is not UTF-8 text');
    const text = bytes.toString();
    this.#seen.set(path, text);
    return text;
  }

  /** Replaces the file, or the target of its link, in one step and with the same permissions. */
  write(path: string, text: string): void {
    const file = hostPath(path);
    const isNew = !existsSync(file);
    // Renaming over a read-only file would succeed.
    if (!isNew) accessSync(file, constants.W_OK);
    if (this.#draft) return void this.#draft.set(path, text);
    // A running host saves its own config without taking our lock, so check that the file has not changed.
    if (!isNew && this.#seen.get(path) !== this.read(path)) throw new Error('it has just changed; try again');
    this.makeFoldersFor(path);
    // Hosts later store credentials in a user's config, so only the user may read a new one.
    writeAtomically(file, text, { newMode: path.startsWith('~/') ? 0o600 : undefined });
  }

  delete(path: string): void {
    if (this.#draft) return void this.#draft.set(path, undefined);
    rmSync(hostPath(path), { force: true });
    for (const folder of foldersAbove(path)) this.#visited.add(folder);
  }

  makeFoldersFor(path: string): void {
    if (this.#draft) return;
    for (const folder of foldersAbove(path)) {
      if (!this.exists(folder)) this.madeFolders.add(folder);
      this.#visited.add(folder);
    }
    mkdirSync(dirname(hostPath(path)), { recursive: true });
  }

  /** Removes the folders that we made and that this run has left empty. */
  prune(): void {
    for (const folder of [...this.#visited].sort().reverse()) {
      if (!this.madeFolders.has(folder)) continue;
      try {
        rmdirSync(hostPath(folder));
        this.madeFolders.delete(folder);
      } catch {
        // It holds something else by now.
      }
    }
  }
}

function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' || folder === '~' ? [] : [folder, ...foldersAbove(folder)];
}
