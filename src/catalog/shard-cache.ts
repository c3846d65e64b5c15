import { hash, randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { lockFolder } from '../disk/folder-lock.ts';
import { disused } from './cache-folder.ts';
import { workerCode } from './ingest.ts';
import { readShard, writeShard } from './shard-file.ts';
import type { PackedShard } from './shard.ts';

const CATALOG_FOLDER = /^index-[0-9a-f]{32}$/;
const MOST_CATALOGS = 64;
/** Starts the name of a shard that is still being written. */
const DRAFT = '.draft-';

/**
 * The shards of one source, a file each. A record counts only while its version is the
 * source's, so any mix of files is safe, and every failure here is no more than a miss.
 */
export class ShardCache {
  readonly #root: string;
  readonly #folder: string;
  /** The shards that this process has loaded or saved. */
  readonly #known = new Set<string>();
  #writing: Promise<unknown> = Promise.resolve();

  /** Another release or another Node could build different shards from the same files, so it gets its own folder. */
  static async open(root: string, label: string): Promise<ShardCache> {
    const key = hash('sha256', `${process.version}\0${label}\0${hash('sha256', await workerCode())}`);
    return new ShardCache(root, join(root, `index-${key.slice(0, 32)}`));
  }

  private constructor(root: string, folder: string) {
    this.#root = root;
    this.#folder = folder;
  }

  /** The shards that are new to this process. */
  async *load(): AsyncGenerator<[name: string, shard: PackedShard]> {
    for (const name of await readdir(this.#folder).catch(() => [])) {
      if (name.startsWith('.') || this.#known.has(name)) continue;
      this.#known.add(name);
      const shard = await readShard(join(this.#folder, name)).catch(() => undefined);
      if (shard) yield [name, shard];
      else this.remove(name);
    }
    this.#inTurn(() => utimes(this.#folder, new Date(), new Date()));
    this.#inTurn(() => this.#prune());
  }

  /**
   * Waits until no other process is indexing this source, or until `patience` aborts. Returns a function that releases
   * the lock once the saved shards are on disk.
   */
  async takeTurn(patience: AbortSignal): Promise<() => void> {
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      const lock = await lockFolder(this.#folder, patience);
      // Remove the drafts that a killed process has left.
      this.#inTurn(async () => {
        for (const name of await readdir(this.#folder)) if (name.startsWith(DRAFT)) await rm(join(this.#folder, name));
      });
      return () => this.#inTurn(async () => lock.release());
    } catch {
      return () => {};
    }
  }

  /** Writes in the background, and returns the name that `remove` takes. */
  save(shard: PackedShard): string {
    const name = randomUUID();
    this.#known.add(name);
    this.#inTurn(async () => {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await writeShard(join(this.#folder, DRAFT + name), shard);
      await rename(join(this.#folder, DRAFT + name), join(this.#folder, name));
    });
    return name;
  }

  remove(name: string): void {
    this.#inTurn(() => rm(join(this.#folder, name)));
  }

  async flush(): Promise<void> {
    await this.#writing;
  }

  #inTurn(work: () => Promise<unknown>): void {
    this.#writing = this.#writing.then(work).catch(() => {});
  }

  async #prune(): Promise<void> {
    const paths = (await readdir(this.#root))
      .filter((name) => CATALOG_FOLDER.test(name))
      .map((name) => join(this.#root, name));
    for (const path of disused(paths, MOST_CATALOGS)) await rm(path, { recursive: true });
  }
}
