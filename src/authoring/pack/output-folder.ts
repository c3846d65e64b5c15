import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { checkFileSize } from '../../catalog/refusals.ts';
import { checkPath } from '../../client/safe-paths.ts';
import { writeAtomically } from '../../disk/write-atomically.ts';
import { explain, SkillwayError } from '../../errors.ts';
import { decode } from '../../format/decode.ts';
import { upwardsFrom } from '../../paths.ts';
import type { PackedFile } from './zip.ts';

/** Lists what `pack` wrote, so that a later run replaces that and nothing else. */
const RECORD_FILE = 'skillway-pack.json';
const VERSION = 1;

/** A folder that may also hold other things, such as a repository's `.git` or a site's pages. */
export class OutputFolder {
  readonly #root: string;
  readonly #earlier: Set<string>;
  readonly #planned: string[];

  /** Throws `output-taken` unless each planned file is new, or was written by an earlier run. It changes nothing. */
  constructor(root: string, planned: string[]) {
    this.#root = root;
    this.#planned = planned.toSorted();
    this.#earlier = new Set(readRecord(join(root, RECORD_FILE)));
    const files = [...new Set([...planned, ...this.#earlier])];
    for (const parent of new Set(files.map((file) => dirname(file)))) {
      for (const folder of this.#stepsOf(parent).toReversed()) {
        const stats = lstatSync(join(root, folder), { throwIfNoEntry: false });
        if (!stats || (stats.isFile() && this.#earlier.has(folder))) break;
        if (!stats.isDirectory()) throw taken(join(root, folder));
      }
    }
    for (const file of files) {
      const isFree = this.#earlier.has(file) || !existsSync(join(root, file));
      // A path that was a folder in an earlier run may now be a file.
      if (!isFree && ![...this.#earlier].some((each) => each.startsWith(`${file}/`))) throw taken(join(root, file));
    }
  }

  /** Removes what is no longer planned. The record comes first, so that a run that is cut short can be repeated. */
  prepare(): void {
    mkdirSync(this.#root, { recursive: true });
    const planned = new Set(this.#planned);
    this.#remove([...this.#earlier].filter((path) => !planned.has(path)));
    const record = { version: VERSION, files: this.#planned };
    writeAtomically(join(this.#root, RECORD_FILE), `${JSON.stringify(record, undefined, 2)}\n`);
  }

  write({ path, bytes, executable }: PackedFile): void {
    const file = join(this.#root, path);
    mkdirSync(dirname(file), { recursive: true });
    // A link that stands here is replaced, and not written through.
    rmSync(file, { force: true });
    writeFileSync(file, bytes, { flag: 'wx' });
    if (executable) chmodSync(file, 0o755);
  }

  #remove(files: string[]): void {
    for (const file of files) rmSync(join(this.#root, file), { force: true });
    for (const parent of new Set(files.map((file) => dirname(file)))) {
      for (const folder of this.#stepsOf(parent).map((step) => join(this.#root, step)))
        if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
    }
  }

  #stepsOf(path: string): string[] {
    return [...upwardsFrom(path)].filter((step) => step !== '.');
  }
}

function readRecord(file: string): string[] {
  if (!existsSync(file)) return [];
  try {
    checkFileSize(RECORD_FILE, lstatSync(file).size);
    const { version, files } = JSON.parse(decode(readFileSync(file)) ?? '') ?? {};
    if (version > VERSION) throw new Error('A later version of skillway wrote it.');
    if (!Array.isArray(files) || files.some((path) => typeof path !== 'string')) throw new Error('It lists no files.');
    for (const path of files) checkPath(path);
    return files;
  } catch (error) {
    const hint = 'Pack into an empty folder.';
    throw new SkillwayError('output-taken', `${file} cannot be read: ${explain(error)}`, { hint, cause: error });
  }
}

function taken(path: string): SkillwayError {
  const hint = 'Move it away, or name another folder with --out.';
  return new SkillwayError('output-taken', `${path} is in the way, and "pack" did not write it.`, { hint });
}
