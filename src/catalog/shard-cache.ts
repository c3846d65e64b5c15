import { hash, randomUUID } from 'node:crypto';
import { mkdir, readdir, rm, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { disused } from './cache-folder.ts';
import { workerCode } from './ingest.ts';
import { readShard, writeShard } from './shard-file.ts';
import type { PackedShard } from './shard.ts';

const CATALOG_FOLDER = /^index-[0-9a-f]{32}$/;
const MOST_CATALOGS = 16;

/**
 * The shards of one source, a file each. A record counts only while its version is the
 * source's, so any mix of files is safe, and every failure here is no more than a miss.
 */
export class ShardCache {
  readonly #root: string;
  readonly #folder: string;
  #writing: Promise<unknown> = Promise.resolve();

  /** Other code, or another Node, could make other shards of the same files, so it gets a folder of its own. */
  static async open(root: string, label: string): Promise<ShardCache> {
    const key = hash('sha256', `${process.version}\0${label}\0${hash('sha256', await workerCode())}`);
    return new ShardCache(root, join(root, `index-${key.slice(0, 32)}`));
  }

  private constructor(root: string, folder: string) {
    this.#root = root;
    this.#folder = folder;
  }

  async *load(): AsyncGenerator<[name: string, shard: PackedShard]> {
    for (const name of await readdir(this.#folder).catch(() => [])) {
      const shard = await readShard(join(this.#folder, name)).catch(() => undefined);
      if (shard) yield [name, shard];
      else this.remove(name);
    }
    this.#inTurn(() => utimes(this.#folder, new Date(), new Date()));
    this.#inTurn(() => this.#prune());
  }

  /** Writes in the background, and returns the name that `remove` takes. */
  save(shard: PackedShard): string {
    const name = randomUUID();
    this.#inTurn(async () => {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await writeShard(join(this.#folder, name), shard);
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
