// Where a folder is built, and where the folder that it replaces waits to be emptied. A swap is two renames: the old
// folder moves here, and the new one moves in. A person can save a file, or kill the run, at any moment in between.
//
//   The swap's record   The new folder   At the target   What becomes of the old folder
//   any                 not moved in     nothing         It moves back whole
//   any                 not moved in     a folder        It is merged into that one, which git or an editor has made
//   written             moved in         any             What the record gives up is deleted, and the rest is merged
//
// A file that cannot be merged or deleted moves to a folder of kept files, which no run touches again.
import { hash, randomUUID } from 'node:crypto';
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { SkillwayError } from '../errors.ts';
import { digestAt } from './digest-at.ts';
import { hasOnlyFoldersAbove, saveStampOf } from './folder-contents.ts';
import { rename } from './rename.ts';
import { ifPossible, makeWritable, salvage, type SalvageRules } from './salvage.ts';

const SUFFIX = '.skillway-staging';

export interface StagingOptions {
  /**
   * Whether a file in the folder `name` is the same as in its source, and so can be fetched again. Default: none is.
   */
  isOriginal?: (name: string, path: string, file: string) => boolean;
  /** Called with the place of files that could be neither merged nor deleted. Default: a process warning. */
  onKept?: (message: string) => void;
}

export interface Swap {
  /** The new folder, at a path from `reserve`. Without one, the old folder just goes. */
  built: string | undefined;
  /** The paths that the swap writes or deletes, each with the file that the caller saw there. */
  changed: ReadonlyMap<string, Stats | undefined>;
  /** The paths at which `built` has a link to the old folder's file, or a copy of it. */
  carried: Iterable<string>;
}

interface SwapRecord {
  version: 1;
  name: string;
  /** The new folder's name in the staging area. Once that folder has been moved out, the swap is done. */
  built: string;
  /** The digests of the old files that the swap replaces or deletes. */
  givenUp: Record<string, string | undefined>;
  /** The stamps of the carried files in the new folder. */
  carried: Record<string, string | undefined>;
}

/** Use it only while holding the root's lock. */
export class Staging {
  readonly #root: string;
  readonly #options: StagingOptions;
  readonly #inside: string;
  readonly #beside: string;
  #opened: string | undefined;

  /** `root` is a real path. */
  constructor(root: string, options: StagingOptions) {
    this.#root = root;
    this.#options = options;
    this.#inside = join(root, SUFFIX);
    this.#beside = join(dirname(root), `.${basename(root)}${SUFFIX}`);
  }

  /** A path at which to build a file or folder. */
  reserve(): string {
    return join(this.#open(), randomUUID());
  }

  /** Puts `built` at the root's POSIX path `name`. Throws `folder-changed` if a changed path has been saved since. */
  swap(name: string, { built, changed, carried }: Swap): void {
    const target = join(this.#root, name);
    if (!existsSync(target)) {
      checkUnchanged(target, changed);
      mkdirSync(dirname(target), { recursive: true });
      return built ? rename(built, target) : undefined;
    }
    const [area, key] = [this.#open(), name.includes('/') ? hash('sha256', name) : name];
    const [old, recordFile] = [join(area, 'old', key), join(area, 'records', key)];
    const present = [...changed].filter(([, stats]) => stats?.isDirectory() === false);
    const record: SwapRecord = {
      version: 1,
      name,
      built: basename(built ?? this.reserve()),
      givenUp: Object.fromEntries(present.map(([path]) => [path, digestAt(join(target, path))])),
      carried: Object.fromEntries(Array.from(carried, (path) => [path, stampAt(built!, path)])),
    };
    // A removal has nothing to move in, so an empty folder stands for it until the swap is done.
    const successor = join(area, record.built);
    for (const folder of [successor, dirname(old), dirname(recordFile)]) mkdirSync(folder, { recursive: true });
    writeFileSync(recordFile, JSON.stringify(record));
    rename(target, old);
    try {
      // Check only now, when an editor can no longer save to the old files by their usual paths.
      checkUnchanged(old, changed);
      rename(successor, built ? target : this.reserve());
    } catch (error) {
      throw existsSync(target) ? folderChanged() : error;
    } finally {
      this.#settle(area, key);
    }
  }

  /** Finishes or undoes each swap that was cut short, and leaves no trace of any run. */
  recover(): void {
    for (const area of [this.#beside, this.#inside].filter(isFolder)) {
      const old = join(area, 'old');
      for (const key of isFolder(old) ? readdirSync(old) : []) this.#settle(area, key);
      makeWritable(area);
      ifPossible(() => rmSync(area, { recursive: true, maxRetries: 3 }));
      if (existsSync(area)) ifPossible(() => this.#keep(area, area, 'an earlier run'));
    }
    this.#opened = undefined;
  }

  #settle(area: string, key: string): void {
    const [old, record] = [join(area, 'old', key), readRecord(join(area, 'records', key))];
    const name = record?.name ?? key;
    const target = join(this.#root, name);
    const isDone = record !== undefined && !existsSync(join(area, record.built));
    if (isFolder(old) && hasOnlyFoldersAbove(this.#root, `${name}/`)) {
      if (!isDone && !existsSync(target)) {
        mkdirSync(dirname(target), { recursive: true });
        try {
          return rename(old, target);
        } catch (error) {
          if (!existsSync(target)) throw error;
        }
      }
      const rules = isDone ? rulesAfterSwap(old, record) : this.#rulesWithoutSwap(old, target, name);
      if (salvage(old, target, rules)) return;
    }
    this.#keep(area, old, JSON.stringify(name));
  }

  /** skillway did not write the target folder, so all that is known of a file is whether it matches its source. */
  #rulesWithoutSwap(old: string, target: string, name: string): SalvageRules {
    const isOriginal = (path: string, file: string): boolean => this.#options.isOriginal?.(name, path, file) ?? false;
    return {
      isSpent: (path) => stampAt(target, path) !== undefined && isOriginal(path, join(old, path)),
      isOutdated: isOriginal,
    };
  }

  #keep(area: string, folder: string, owner: string): void {
    const kept = join(area.replace(/staging$/, 'kept'), randomUUID().slice(0, 8));
    if (!isFolder(dirname(kept))) makePrivateFolder(dirname(kept));
    rename(folder, kept);
    const { onKept = (message) => process.emitWarning(message) } = this.#options;
    onKept(
      `Some files of ${owner} could be neither put back nor deleted. Take what you need from ${kept}, and delete it.`,
    );
  }

  /** Some hosts search the root's dot-folders for skills, so the area stands beside the root wherever it can. */
  #open(): string {
    if (this.#opened) return this.#opened;
    makePrivateFolder(this.#inside);
    try {
      rename(this.#inside, this.#beside);
      return (this.#opened = this.#beside);
    } catch {
      // The root is a mount point, or its parent is not ours to write in.
      return (this.#opened = this.#inside);
    }
  }
}

function rulesAfterSwap(old: string, { givenUp, carried }: SwapRecord): SalvageRules {
  return {
    isSpent: (path) => Object.hasOwn(givenUp, path) && givenUp[path] === digestAt(join(old, path)),
    isOutdated: (path, file) => Object.hasOwn(carried, path) && carried[path] === saveStampOf(lstatSync(file)),
  };
}

/** Returns undefined if the swap was made by a release that wrote no record, or if its name leads out of the root. */
function readRecord(file: string): SwapRecord | undefined {
  try {
    const record = JSON.parse(readFileSync(file, 'utf8')) as SwapRecord;
    const isWhole = record.version === 1 && typeof record.built === 'string' && record.givenUp && record.carried;
    return isWhole && record.name.split(/[\\/]/).every((step) => !/^\.{0,2}$/.test(step)) ? record : undefined;
  } catch {
    return undefined;
  }
}

function checkUnchanged(folder: string, changed: Swap['changed']): void {
  for (const [path, stats] of changed) if (stampAt(folder, path) !== saveStampOf(stats)) throw folderChanged();
}

function folderChanged(): SkillwayError {
  return new SkillwayError('folder-changed', 'It was edited while the command ran.', { hint: 'Run it again.' });
}

function stampAt(folder: string, path: string): string | undefined {
  if (!hasOnlyFoldersAbove(folder, path)) return undefined;
  return saveStampOf(lstatSync(join(folder, path), { throwIfNoEntry: false }));
}

/** The folder may hold a `.env`. So other users may not enter it, and git must neither add it nor clean it away. */
function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { mode: 0o700 });
  writeFileSync(join(folder, '.gitignore'), '*\n');
}

function isFolder(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}
