// What commands may read outside the workspace.
import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { cacheFolder } from '../../catalog/cache-folder.ts';
import { hostPath, hosts } from '../../hosts/index.ts';
import { isWithin } from '../../paths.ts';

const INTERPRETER = /^(python|pypy|node|bun|deno|ruby|perl|php|java|go|uv|Rscript)[\d.]*$/;
/** What an interpreter, or a version manager's shim, needs from beside its own folder. */
const INSTALLATION = 'bin lib lib64 libexec include conf share ssl pyvenv.cfg version versions pyenv.d rbenv.d'.split(
  ' ',
);

/** The real paths of those that exist. */
export function realPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))];
}

/** `HOME` and the account's own home folder, which differ under `sudo` and in tests. */
export function homeFolders(): string[] {
  try {
    return realPaths([homedir(), userInfo().homedir]);
  } catch {
    // A container's user may have no account.
    return realPaths([homedir()]);
  }
}

/** Home folders, and the folders that variables can move out of them. */
export function hiddenFolders(): string[] {
  const ofHosts = hosts.flatMap(({ signs, mcp }) => [...signs.paths, ...(mcp?.value.userFiles ?? [])]);
  const settings = ['~/.config', ...ofHosts.filter((path) => path.startsWith('~/'))].map((path) => hostPath(path));
  const others = ['/home', '/Users', '/run/user', '/run/secrets'];
  return realPaths([...homeFolders(), ...others, ...settings, cacheFolder()]).filter((path) => path !== '/');
}

/** The folders on the `PATH`. Relative ones are left out, since they would mean another place inside the workspace. */
export function programFolders(): string[] {
  return realPaths((process.env.PATH ?? '').split(delimiter).filter(isAbsolute));
}

/** The program folders, and the installations of the interpreters in them. Neither ever holds a whole home folder. */
export function programPaths(folders: readonly string[]): string[] {
  const homes = homeFolders();
  const interpreters = folders.flatMap((folder) => namesIn(folder).flatMap((name) => linksFrom(join(folder, name))));
  const paths = [...folders, ...interpreters.flatMap((path) => installationOf(path, homes))];
  return [...new Set(paths)].filter((path) => existsSync(path) && !homes.some((home) => isWithin(path, home)));
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => INTERPRETER.test(name));
  } catch {
    return [];
  }
}

/** A path, and each one that it leads to. */
function linksFrom(path: string): string[] {
  if (!existsSync(path)) return [];
  if (!lstatSync(path).isSymbolicLink()) return [path];
  return [path, ...linksFrom(resolve(realpathSync(dirname(path)), readlinkSync(path)))];
}

function installationOf(interpreter: string, homes: string[]): string[] {
  const folder = dirname(interpreter);
  const prefix = dirname(folder);
  if (!/^(bin|shims)$/.test(basename(folder))) return [interpreter];
  // In the home folder and `~/.local`, `share` holds every program's data, so it stays hidden.
  if (homes.some((home) => [home, join(home, '.local')].includes(realpathSync(prefix))))
    return [folder, join(prefix, 'lib')];
  const parts = [folder, ...INSTALLATION.map((name) => join(prefix, name))];
  // A link such as uv's python-3.12 names one installation, and is needed under that name.
  return lstatSync(prefix).isSymbolicLink() ? [prefix, ...parts] : parts;
}
