// Where a folder is built before it takes its place. Nothing here is ever the only copy of a file, except an old
// folder between the two renames of a swap, and `recover` puts that back.
import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { contentsOf } from './folder-contents.ts';
import { rename } from './rename.ts';

const SUFFIX = '.skillway-staging';

/** Only for the holder of the root's lock. */
export class Staging {
  readonly #root: string;
  readonly #inside: string;
  readonly #beside: string;
  #opened: string | undefined;

  /** `root` is a real path. */
  constructor(root: string) {
    this.#root = root;
    this.#inside = join(root, SUFFIX);
    this.#beside = join(dirname(root), `.${basename(root)}${SUFFIX}`);
  }

  /** A path at which to build a folder. */
  reserve(): string {
    return join(this.#open(), randomUUID());
  }

  /** Puts `built` in the place of the root's folder `name`. Without `built`, the folder just goes. */
  swap(name: string, built: string | undefined): void {
    const target = join(this.#root, name);
    if (!existsSync(target)) return built ? rename(built, target) : undefined;
    const garbage = this.reserve();
    if (built) {
      const old = join(this.#open(), 'old', name);
      mkdirSync(dirname(old), { recursive: true });
      rename(target, old);
      try {
        rename(built, target);
      } catch (error) {
        rename(old, target);
        throw error;
      }
      rename(old, garbage);
    } else rename(target, garbage);
    discard(garbage);
  }

  /** Undoes a swap that was cut short, and leaves no trace of any run. */
  recover(): void {
    for (const area of [this.#beside, this.#inside]) {
      if (!lstatSync(area, { throwIfNoEntry: false })?.isDirectory()) continue;
      const old = join(area, 'old');
      for (const name of lstatSync(old, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(old) : []) {
        const target = join(this.#root, name);
        // By way of a rename, so that half a folder is never taken for an old one.
        rename(join(old, name), existsSync(target) ? join(area, randomUUID()) : target);
      }
      discard(area);
    }
    this.#opened = undefined;
  }

  /** Some hosts search the root's dot-folders for skills, so the area stands beside the root wherever it can. */
  #open(): string {
    if (this.#opened) return this.#opened;
    mkdirSync(this.#inside, { mode: 0o700 });
    try {
      rename(this.#inside, this.#beside);
      return (this.#opened = this.#beside);
    } catch {
      // The root is a mount point, or its parent is not ours to write in.
      return (this.#opened = this.#inside);
    }
  }
}

function discard(folder: string): void {
  for (const [path, { mode }] of contentsOf(folder).folders) if (!(mode & 0o200)) chmodSync(join(folder, path), 0o700);
  rmSync(folder, { recursive: true, maxRetries: 3 });
}
