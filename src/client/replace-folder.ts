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
import { explain, SkillwayError } from '../errors.ts';
import { contentsOf, type FolderContents } from '../disk/folder-contents.ts';
import { lockFolder } from '../disk/folder-lock.ts';
import { checkFileList, checkPath } from './safe-paths.ts';
import { Staging } from '../disk/staging.ts';

export interface NewFile {
  /** POSIX, in the skill's folder. */
  path: string;
  bytes: Uint8Array;
  /** Default: as the file at that path is now, else false. */
  executable?: boolean;
}

interface Replacement {
  files: readonly NewFile[];
  /** Asked of each file, link and empty folder that is there and not among `files`. Default: all are kept. */
  keep?: (path: string) => boolean;
}

/**
 * Makes the root's folder `name` hold `files` and what is kept, or throws and leaves it as it was. A file that is
 * kept or unchanged stays the same file. A folder with nothing left in it is removed. Returns whether anything changed.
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
  work: (replace: ReplaceFolder) => Result | Promise<Result>,
  { signal }: { signal?: AbortSignal } = {},
): Promise<Result> {
  const lock = await lockFolder(root, signal).catch((error) => cannotWrite(root, error));
  let isOpen = true;
  try {
    const staging = new Staging(realpathSync.native(root));
    const recover = (): void => {
      lock.check();
      writing(root, () => staging.recover());
    };
    recover();
    try {
      return await work((name, replacement) => {
        const folder = join(root, checkFolderName(name));
        if (!isOpen) throw new SkillwayError('folder-busy', `The lock on ${root} has been given up.`);
        signal?.throwIfAborted();
        return writing(folder, () => {
          const plan = planOf(folder, replacement);
          if (!plan) return false;
          const built =
            plan.written.length + plan.carried.size > 0 ? build(staging.reserve(), folder, plan) : undefined;
          lock.check();
          staging.swap(name, built);
          return true;
        });
      });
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

interface Plan extends FolderContents {
  written: NewFile[];
  /** The leaves that go on as they are. */
  carried: Map<string, Stats>;
}

function planOf(folder: string, { files, keep = () => true }: Replacement): Plan | undefined {
  checkFileList(files.map(({ path, bytes }) => ({ path, size: bytes.length })));
  if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new SkillwayError('not-a-folder', `${folder} is a link or a file, so it is left alone.`);
  }
  const { leaves, folders } = contentsOf(folder);
  const written = files.filter((file) => !isInPlace(folder, file, leaves.get(file.path)));
  const [given, replaced] = [files, written].map((list) => new Set(list.map(({ path }) => path)));
  const carried = new Map([...leaves].filter(([path]) => (given.has(path) ? !replaced.has(path) : keep(path))));
  const isBare = folders.size > 0 && leaves.size === 0;
  return written.length > 0 || carried.size < leaves.size || isBare ? { leaves, folders, written, carried } : undefined;
}

function isInPlace(folder: string, file: NewFile, stats: Stats | undefined): boolean {
  if (!stats?.isFile() || stats.size !== file.bytes.length) return false;
  const hasItsMode = process.platform === 'win32' || modeOf(file, stats) === (stats.mode & 0o777);
  return hasItsMode && readFileSync(join(folder, file.path)).equals(file.bytes);
}

/** A file keeps its permissions, and whoever may read an executable one may run it. */
function modeOf({ executable }: NewFile, stats: Stats): number {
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
    writeFileSync(place, file.bytes, { flag: 'wx', mode: file.executable ? 0o777 : 0o666 });
    if (before?.isFile()) chmodSync(place, modeOf(file, before));
  }
  for (const [path, stats] of carried) {
    try {
      carry(join(folder, path), placeOf(path), stats);
    } catch (error) {
      if (!/^(EEXIST|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
      throw localFileInTheWay(join(folder, path));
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

function writing<Result>(folder: string, write: () => Result): Result {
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
