import { hash } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { type FolderLock, tryLockFolder } from '../disk/folder-lock.ts';
import { KEY_BYTES, SCALE_BYTES, vectorBlock } from './vector.ts';

/** Encoded vectors, by the keys of their texts. */
export type VectorsByKey = Map<string, Uint8Array>;

const FILE_NAME = /^v1-(?<width>\d+)\.vectors$/;
const CHECKSUM_BYTES = 4;
const RECORDS_A_READ = 1024;

/**
 * One model's vectors, in a file that only grows. A record is a key, a vector and a checksum. Any process may append,
 * and a record that was cut short fails its checksum. A cache that cannot be read or written is only a miss.
 */
export class VectorCache {
  readonly #folder: string | undefined;

  /** With `root` false, nothing is kept. */
  constructor(root: string | false, modelId: string) {
    this.#folder = root ? join(root, 'vectors', modelId) : undefined;
  }

  get isEmpty(): boolean {
    return this.#file() === undefined;
  }

  async get(keys: Iterable<string>): Promise<VectorsByKey> {
    const found: VectorsByKey = new Map();
    await this.reader(keys instanceof Set ? keys : new Set(keys), found)();
    return found;
  }

  /** Gives a function that puts the wanted vectors in `found`. Each call reads only what was added since the last. */
  reader(wanted: Pick<Set<string>, 'has' | 'size' | 'keys'>, found: VectorsByKey): () => Promise<void> {
    const keep = vectorBlock(wanted.size);
    // The file may mostly hold other catalogs' vectors. Checking a key's first bytes skips those without building a
    // string.
    const starts = new Set(Array.from(wanted.keys(), (key) => Number.parseInt(key.slice(0, 6), 16)));
    let position = 0;
    return async () => {
      const file = this.#file();
      const handle = file && (await open(file.path).catch(() => undefined));
      if (!handle) return;
      const size = KEY_BYTES + SCALE_BYTES + file.width + CHECKSUM_BYTES;
      const buffer = Buffer.alloc(size * RECORDS_A_READ);
      for (let length = buffer.length; length === buffer.length;) {
        length = await handle.read({ buffer, position }).then(
          ({ bytesRead }) => bytesRead,
          () => 0,
        );
        // The rest of a record that is being written comes with the next call.
        for (let at = 0; at + size <= length; at += size, position += size) {
          if (!starts.has(buffer.readUIntBE(at, 3))) continue;
          const key = buffer.toString('hex', at, at + KEY_BYTES);
          const end = at + size - CHECKSUM_BYTES;
          if (wanted.has(key) && !found.has(key) && crc32(buffer.subarray(at, end)) === buffer.readUInt32LE(end))
            found.set(key, keep(buffer.subarray(at + KEY_BYTES, end)));
        }
      }
      await handle.close();
    };
  }

  add(vectors: VectorsByKey): void {
    if (!this.#folder || vectors.size === 0) return;
    const records = Array.from(vectors, ([key, vector]) => {
      const record = Buffer.concat([Buffer.from(key, 'hex'), vector, Buffer.alloc(CHECKSUM_BYTES)]);
      record.writeUInt32LE(crc32(record.subarray(0, -CHECKSUM_BYTES)), record.length - CHECKSUM_BYTES);
      return record;
    });
    const size = records[0].length;
    const path = join(this.#folder, `v1-${size - KEY_BYTES - SCALE_BYTES - CHECKSUM_BYTES}.vectors`);
    try {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
      // Pad a record that was cut off by a kill or a full disk with zeros, so that the next records stay aligned.
      const cut = (statSync(path, { throwIfNoEntry: false })?.size ?? 0) % size;
      appendFileSync(path, Buffer.concat([Buffer.alloc(cut && size - cut), ...records]));
    } catch {}
  }

  /** Returns undefined while another process builds under the same name. Without a cache, there is no lock. */
  tryLock(name: string): Pick<FolderLock, 'release'> | undefined {
    try {
      if (this.#folder) {
        mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
        return tryLockFolder(join(this.#folder, `builder-${hash('sha256', name).slice(0, 16)}`));
      }
    } catch {}
    return { release() {} };
  }

  #file(): { path: string; width: number } | undefined {
    try {
      const name = this.#folder && readdirSync(this.#folder).find((each) => FILE_NAME.test(each));
      return name ? { path: join(this.#folder!, name), width: Number(FILE_NAME.exec(name)!.groups!.width) } : undefined;
    } catch {
      return undefined;
    }
  }
}
