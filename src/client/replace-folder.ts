import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  type Stats,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { digestAt } from '../disk/digest-at.ts';
import { contentsOf, type FolderContents, hasOnlyFoldersAbove } from '../disk/folder-contents.ts';
import { lockFolder } from '../disk/folder-lock.ts';
import { rename } from '../disk/rename.ts';
import { Staging, type StagingOptions } from '../disk/staging.ts';
import { explain, SkillwayError } from '../errors.ts';
import { checkFileList, checkPath } from './safe-paths.ts';

export interface NewFile {
  /** POSIX, in the skill's folder. */
  path: string;
  bytes: Uint8Array;
  /** Default: as the file at that path is now, else false. */
  executable?: boolean;
}

/** A new file that is on disk already, at a path from `reserve`, so that a large skill need not be held in memory. */
export interface DraftFile extends Omit<NewFile, 'bytes'> {
  draft: string;
}

interface Replacement {
  files: readonly (NewFile | DraftFile)[];
  /** The files as the caller found them. If one that is to be replaced or deleted differs, `folder-changed` is thrown. */
  seen?: ReadonlyMap<string, Stats>;
  /** Asked of each file, link and empty folder that is there and not among `files`. Default: all are kept. */
  keep?: (path: string) => boolean;
}

/**
 * Makes the folder at the root's POSIX path `name` hold `files` and what is kept, or throws and leaves it as it was. A
 * file that is kept or unchanged stays the same file, and so does one that is saved meanwhile. A folder with nothing
 * left in it is removed. Returns whether anything changed.
 */
export type ReplaceFolder = (name: string, replacement: Replacement) => boolean;

/**
 * The one way to write skill folders. It waits until no other run is writing to `root`, puts right whatever a killed
 * run left, and holds the lock until `work` ends: so look at the folders inside `work`, not before.
 *
 * @example
 * await changeFolders('.agents/skills', (replace) => replace('tides', { files, keep: (path) => path === '.env' }));
 */
export async function changeFolders<Result>(
  root: string,
  work: (replace: ReplaceFolder, reserve: () => string) => Result | Promise<Result>,
  { signal, ...options }: StagingOptions & { signal?: AbortSignal } = {},
): Promise<Result> {
  const lock = await lockFolder(root, signal).catch((error) => cannotWrite(root, error));
  let isOpen = true;
  try {
    const staging = new Staging(realpathSync.native(root), options);
    const recover = (): void => {
      lock.check();
      writing(root, () => staging.recover());
    };
    const replace: ReplaceFolder = (name, replacement) => {
      const folder = join(root, checkFolderPath(name));
      if (!isOpen) throw new SkillwayError('folder-busy', `The lock on ${root} has been given up.`);
      signal?.throwIfAborted();
      return writing(folder, () => {
        if (!hasOnlyFoldersAbove(root, `${name}/`))
          throw new SkillwayError('not-a-folder', `${folder} is a link or a file, so it is left alone.`);
        const plan = planOf(folder, replacement);
        if (!plan) return false;
        const built = plan.written.length + plan.carried.size > 0 ? build(staging.reserve(), folder, plan) : undefined;
        lock.check();
        staging.swap(name, { built, changed: plan.changed, carried: plan.carried.keys() });
        return true;
      });
    };
    recover();
    try {
      return await work(replace, () => writing(root, () => staging.reserve()));
    } finally {
      isOpen = false;
      recover();
    }
  } finally {
    lock.release();
  }
}

/** Throws unless `name` can be that of a folder in the root. Names with a leading dot are ours, or the hosts'. */
export function checkFolderName(name: string): string {
  checkPath(name);
  if (!name.includes('/') && !name.startsWith('.')) return name;
  throw new SkillwayError('unsafe-path', `${JSON.stringify(name)} cannot be the name of a skill's folder.`);
}

/** The same for a folder at any depth in the root. */
export function checkFolderPath(path: string): string {
  checkPath(path);
  checkFolderName(path.split('/')[0]);
  return path;
}

interface Plan extends FolderContents {
  written: (NewFile | DraftFile)[];
  /** The paths that are written or deleted, each with what the caller saw there. */
  changed: Map<string, Stats | undefined>;
  /** The files, links and empty folders that are carried over unchanged. */
  carried: Map<string, Stats>;
}

function planOf(folder: string, { files, seen, keep = () => true }: Replacement): Plan | undefined {
  checkFileList(files.map((file) => ({ path: file.path, size: sizeOf(file) })));
  const { leaves, folders } = contentsOf(folder);
  const written = files.filter((file) => !isInPlace(folder, file, leaves.get(file.path)));
  const [given, replaced] = [files, written].map((list) => new Set(list.map(({ path }) => path)));
  const carried = new Map([...leaves].filter(([path]) => (given.has(path) ? !replaced.has(path) : keep(path))));
  const isBare = folders.size > 0 && leaves.size === 0;
  const dropped = [...leaves.keys()].filter((path) => !carried.has(path));
  const changed = new Map([...replaced, ...dropped].map((path) => [path, (seen ?? leaves).get(path)]));
  return changed.size > 0 || isBare ? { leaves, folders, written, carried, changed } : undefined;
}

function sizeOf(file: NewFile | DraftFile): number {
  return 'bytes' in file ? file.bytes.length : lstatSync(file.draft).size;
}

function isInPlace(folder: string, file: NewFile | DraftFile, stats: Stats | undefined): boolean {
  if (!stats?.isFile() || stats.size !== sizeOf(file)) return false;
  if (process.platform !== 'win32' && modeOf(file, stats) !== (stats.mode & 0o777)) return false;
  const place = join(folder, file.path);
  return 'bytes' in file ? readFileSync(place).equals(file.bytes) : digestAt(place) === digestAt(file.draft);
}

/** A file keeps its permissions, and whoever may read an executable one may run it. */
function modeOf({ executable }: NewFile | DraftFile, stats: Stats): number {
  const mode = stats.mode & 0o777;
  if (executable === undefined || executable === Boolean(mode & 0o100)) return mode;
  return executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

/** New files go in first, so none can be written through a local link. */
function build(built: string, folder: string, { leaves, folders, written, carried }: Plan): string {
  const made = new Set<string>();
  const placeOf = (path: string): string => {
    const place = join(built, path);
    if (made.size < made.add(dirname(place)).size) mkdirSync(dirname(place), { recursive: true });
    return place;
  };
  for (const file of written) {
    const [place, before] = [placeOf(file.path), leaves.get(file.path)];
    if ('bytes' in file) writeFileSync(place, file.bytes, { flag: 'wx' });
    else rename(file.draft, place);
    if (before?.isFile() || file.executable)
      chmodSync(place, modeOf(file, before?.isFile() ? before : lstatSync(place)));
  }
  for (const [path, stats] of carried) {
    try {
      carry(join(folder, path), placeOf(path), stats);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EEXIST' || code === 'ENOTDIR') throw localFileInTheWay(join(folder, path));
      // Ignore a file that has just been deleted. One that we may not read is moved over after the swap.
      if (code !== 'ENOENT' && code !== 'EACCES') throw error;
    }
  }
  for (const [path, { mode }] of folders) {
    const place = join(built, path);
    if (existsSync(place) && lstatSync(place).isDirectory()) chmodSync(place, mode);
  }
  return built;
}

function carry(from: string, to: string, stats: Stats): void {
  if (stats.isDirectory()) return void mkdirSync(to, { recursive: true });
  if (stats.isSymbolicLink()) return symlinkSync(readlinkSync(from), to);
  try {
    linkSync(from, to);
  } catch (error) {
    // Some file systems have no hard links.
    if (!stats.isFile()) throw error;
    copyFileSync(from, to, constants.COPYFILE_EXCL);
  }
}

export function localFileInTheWay(path: string): SkillwayError {
  const message = `${path} stands where the skill now has a file or folder.`;
  return new SkillwayError('local-file-in-the-way', message, { hint: 'Move it, and try again.' });
}

/** Turns a refusal of the file system into `write-failed`. */
export function writing<Result>(folder: string, write: () => Result): Result {
  try {
    return write();
  } catch (error) {
    return cannotWrite(folder, error);
  }
}

function cannotWrite(folder: string, error: unknown): never {
  if (!(error instanceof Error && 'syscall' in error)) throw error;
  throw new SkillwayError('write-failed', `Cannot write ${folder}: ${explain(error)}`, { cause: error });
}
