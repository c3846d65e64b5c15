import { lstatSync, readFileSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import type { Client } from '@modelcontextprotocol/client';
import pMap from 'p-map';
import { digestOf } from '../catalog/digest.ts';
import { holdsCredentials } from '../catalog/credentials.ts';
import { IGNORE_FILE } from '../catalog/ignore-rules.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { SkillwayError } from '../errors.ts';
import { contentsOf } from '../disk/folder-contents.ts';
import { filesOf, type RemoteFile } from './manifest.ts';
import type { Offer } from './offers.ts';
import { isExcludedAmong, isPrivateKey, isScript, readIgnoreRules } from './remote-files.ts';
import { checkFolderName, localFileInTheWay, type NewFile, type ReplaceFolder } from './replace-folder.ts';
import type { RequestOptions } from './requests.ts';
import { readVerified } from './verified-read.ts';

const PARALLEL_FILES = 4;

export interface SkillChange {
  name: string;
  folder: string;
  added: string[];
  updated: string[];
  removed: string[];
}

export interface DownloadOptions extends RequestOptions {
  /** Brings a folder that exists up to date, edited files included. Default: false. */
  overwrite?: boolean;
  /** With `overwrite`, removes files that the server does not list. Excluded and ignored ones stay. Default: false. */
  prune?: boolean;
  /** Called for each skill that was written. */
  onChange?: (change: SkillChange) => void;
}

interface Target {
  root: string;
  replace: ReplaceFolder;
  /** Nothing is written until this resolves. */
  ready?: Promise<unknown>;
}

/** A hyphen stands for a slash, since hosts look for skills one folder deep. */
export function folderNameFor(name: string): string {
  if (/(^|[\\/])\.{0,2}([\\/]|$)/.test(name)) {
    throw new SkillwayError(
      'unsafe-path',
      `The skill name ${JSON.stringify(name.slice(0, 200))} would escape the target directory.`,
    );
  }
  return checkFolderName(name.replaceAll('/', '-'));
}

/** Fetches the files that differ from those in the skill's folder, and writes it. Resolves to whether it changed. */
export async function download(
  client: Client,
  offer: Offer,
  { root, replace, ready }: Target,
  options: DownloadOptions,
): Promise<boolean> {
  const name = folderNameFor(offer.name);
  const folder = join(root, name);
  const offered = await filesOf(client, offer, options);
  const inPlace = new Map(offered.map((file) => [file, readIfSame(folder, file)]));
  if (!options.prune && [...inPlace.values()].every(Boolean)) return false;

  const { leaves } = contentsOf(folder);
  const readLocal = ({ path }: { path: string }): Buffer => readFileSync(join(folder, path));

  const obtained = new Map<string, NewFile & { isFetched: boolean }>();
  async function obtain(file: RemoteFile): Promise<Uint8Array> {
    const { path } = file;
    if (obtained.has(path)) return obtained.get(path)!.bytes;
    const stats = leaves.get(path);
    const local = stats && inPlace.get(file);
    const bytes = local ?? (await readVerified(client, offer, file, options));
    obtained.set(path, { path, bytes, executable: stats ? undefined : isScript(bytes), isFetched: bytes !== local });
    return bytes;
  }
  // No other file is fetched until the main file has passed its checks.
  await obtain(offered.find(({ path }) => path === MAIN_FILE)!);
  const isIgnored = await readIgnoreRules(offered, obtain);
  const wanted = offered.filter(({ path }) => !isIgnored(path));
  await pMap(wanted, obtain, { concurrency: PARALLEL_FILES });

  const files = wanted.map(({ path }) => obtained.get(path)!).filter((file) => !isPrivateKey(file));
  const fetched = files.filter((file) => file.isFetched).map(({ path }) => path);
  if (fetched.length === 0 && !(options.prune && leaves.size > files.length)) return false;

  await ready;
  const localFiles = [...leaves].flatMap(([path, stats]) => (stats.isFile() ? { path } : []));
  const wasIgnored = await readIgnoreRules(localFiles, readLocal);
  const isExcluded = isExcludedAmong([...leaves.keys()]);
  const isKey = (path: string): boolean => holdsCredentials(path, leaves.get(path)!.size, () => readLocal({ path }));
  const isUsers = (path: string): boolean =>
    !leaves.get(path)!.isFile() || isExcluded(path) || wasIgnored(path) || isKey(path);
  const updated = fetched.filter((path) => leaves.has(path));
  const inTheWay = updated.find(isUsers);
  if (inTheWay) throw localFileInTheWay(join(folder, inTheWay));
  // The folder was made after the caller found none.
  if (updated.length > 0 && !options.overwrite) throw localFileInTheWay(join(folder, updated[0]));

  const removed: string[] = [];
  const changed = replace(name, {
    files,
    seen: leaves,
    keep(path) {
      // Always keep a `.gitignore`. Without it, the next run would prune the files that it protects.
      const isSpared = !leaves.has(path) || isUsers(path) || isIgnored(path) || basename(path) === IGNORE_FILE;
      const stays = !options.prune || isSpared;
      if (!stays) removed.push(path);
      return stays;
    },
  });
  if (changed)
    options.onChange?.({
      name: offer.name,
      folder,
      added: fetched.filter((path) => !leaves.has(path)),
      updated,
      removed,
    });
  return changed;
}

/** The local file's bytes, if they are the ones on offer. */
function readIfSame(folder: string, { path, size, digest }: RemoteFile): Buffer | undefined {
  try {
    const stats = lstatSync(folder + sep + path, { throwIfNoEntry: false });
    const bytes = stats?.isFile() && stats.size === size ? readFileSync(folder + sep + path) : undefined;
    return bytes && digestOf(bytes) === digest ? bytes : undefined;
  } catch {
    // Whatever is in the way is reported when the skill is written.
    return undefined;
  }
}
