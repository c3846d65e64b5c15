import { existsSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { LOCK_FILE } from '../catalog/layout.ts';
import { LIBRARY_FOLDER } from '../catalog/usual-folders.ts';
import { hostPath, hosts, sharedSkillFolder } from '../hosts/index.ts';
import { isInLibrary } from './library/layout.ts';

/** Linked whether or not it is in use here, so that a project serves every teammate's host. */
const USUAL_HOST = 'claude-code';

/** Kiro's IDE ignores a skill folder that is a link (kirodotdev/Kiro#6401). */
const IGNORE_LINKS = new Set(['kiro']);

export interface PlaceOptions {
  /** Default: the working folder. */
  project?: string;
  /** Install for the user, not for a project. */
  user?: boolean;
}

/** Where skills are installed. Every path is absolute. */
export interface Place {
  root: string;
  isUser: boolean;
  /** Where hosts find the native skills. */
  skills: string;
  library: string;
  lockFile: string;
  /** What only this machine knows. It is never committed. */
  state: string;
  ledgerFile: string;
  /** The skill folders of the hosts that do not read `skills`. */
  hostFolders: HostFolder[];
}

export interface HostFolder {
  host: string;
  folder: string;
  /** Whether this host gets a skill when `--host` was not given. */
  isDefault: boolean;
  /** Whether it needs a copy of each skill. */
  ignoresLinks: boolean;
}

export function placeOf({ project = '.', user = false }: PlaceOptions): Place {
  // In the home folder, a project's skills would be the user's, and two locks would claim them.
  const isUser = user || realPathOf(project) === realPathOf(homedir());
  const root = realPathOf(isUser ? homedir() : project);
  const skills = join(root, sharedSkillFolder);
  const hostFolders = hosts.flatMap(({ id, userFolders, projectFolders }) => {
    const folders = (isUser ? userFolders : projectFolders).value.map((folder) => hostPath(folder, root));
    if (folders.some((folder) => realPathOf(folder) === realPathOf(skills))) return [];
    const isDefault = id === USUAL_HOST || existsSync(dirname(folders[0]));
    return { host: id, folder: folders[0], isDefault, ignoresLinks: IGNORE_LINKS.has(id) };
  });
  const lockFile = join(isUser ? dirname(skills) : root, LOCK_FILE);
  const state = join(realPathOf(dirname(skills)), '.skillway');
  const library = join(root, LIBRARY_FOLDER);
  return { root, isUser, skills, library, lockFile, state, ledgerFile: join(state, 'installed.json'), hostFolders };
}

/** The folder of the skill that the lock calls `name`. */
export function folderOf({ skills, library }: Place, name: string): string {
  return resolve(isInLibrary(name) ? library : skills, name);
}

/** Also works for a path that does not exist yet, as when a fresh clone has a link to a folder that we will create. */
export function realPathOf(path: string): string {
  const full = resolve(path);
  if (existsSync(full)) return realpathSync.native(full);
  if (dirname(full) === full) return full;
  const parent = realPathOf(dirname(full));
  try {
    // This throws for a cycle of links, which ends the recursion.
    statSync(full, { throwIfNoEntry: false });
    return realPathOf(resolve(parent, readlinkSync(full)));
  } catch {
    return join(parent, basename(full));
  }
}

/** A path as a lock or a message gives it: for a project, from its root. */
export function nameIn({ root, isUser }: Place, path: string): string {
  return isUser ? path : relative(root, path).replaceAll(sep, '/');
}
