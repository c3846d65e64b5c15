import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from '../catalog/digest.ts';
import { isBinary } from './line-endings.ts';

const NAME = /^[0-9a-f]{64}$/;

/** Text files as they were installed, by digest. A merge needs them, and a source may no longer have them. */
export class Originals {
  readonly #folder: string;
  #names: Set<string> | undefined;

  constructor(state: string) {
    this.#folder = join(state, 'originals');
  }

  has(digest: string): boolean {
    return this.#known().has(nameOf(digest));
  }

  get(digest: string): Uint8Array | undefined {
    const bytes = this.has(digest) ? readFileSync(join(this.#folder, nameOf(digest))) : undefined;
    return bytes && digestOf(bytes) === digest ? bytes : undefined;
  }

  put(digest: string, bytes: Uint8Array): void {
    if (isBinary(bytes) || this.get(digest)) return;
    const file = join(this.#folder, nameOf(digest));
    if (this.#known().size === 0) mkdirSync(this.#folder, { recursive: true });
    // A run that was killed may have left part of it.
    if (this.has(digest)) rmSync(file);
    writeFileSync(file, bytes, { flag: 'wx' });
    this.#known().add(nameOf(digest));
  }

  keepOnly(digests: readonly string[]): void {
    const needed = new Set(digests.map(nameOf));
    for (const name of this.#known()) if (!needed.has(name)) rmSync(join(this.#folder, name), { force: true });
    this.#names = undefined;
  }

  #known(): Set<string> {
    return (this.#names ??= new Set(
      existsSync(this.#folder) ? readdirSync(this.#folder).filter((name) => NAME.test(name)) : [],
    ));
  }
}

function nameOf(digest: string): string {
  return digest.slice('sha256:'.length);
}
