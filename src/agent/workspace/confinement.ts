// What a command may touch, and how the sandbox library is told.
import { dirname } from 'node:path';
import { isWithin, upwardsFrom } from '../../paths.ts';
import { quoted } from './launcher.ts';
import { realPaths } from './outside.ts';

/** Real paths. */
export interface Confinement {
  writable: string[];
  readOnly: string[];
  hidden: string[];
  /** Readable although they lie in a hidden folder. */
  readable: string[];
}

/** The library reads these as a pattern, and has no way to escape them. */
export const PATTERN_CHARACTERS = /[*?[\]]/g;

/** The library lets every command write here. */
const LIBRARY_FOLDERS = ['/tmp/claude', '/private/tmp/claude'];

export function filesystemRules({ writable, readOnly, hidden, readable }: Confinement) {
  const asPattern = (path: string) => path.replace(PATTERN_CHARACTERS, '?');
  const isPlain = (path: string) => path.search(PATTERN_CHARACTERS) < 0;
  return {
    allowWrite: writable,
    denyWrite: [...readOnly.filter(isPlain), ...LIBRARY_FOLDERS],
    // On Linux, the library drops a write rule that looks like a pattern. Hiding the path protects it all the same.
    denyRead: [...hidden, ...readOnly.filter((path) => !isPlain(path))].map(asPattern),
    allowRead: readable.map(asPattern),
  };
}

/**
 * On Linux, a hidden folder is replaced by an empty one in memory, where a write would succeed and then be lost. This
 * shell command, run inside the sandbox, makes such a write fail. It names no path that is really writable.
 */
export function lockStandIns({ writable, hidden, readable }: Confinement): string {
  if (process.platform !== 'linux') return ':';
  const isIn = (folders: string[], path: string) => folders.some((folder) => isWithin(folder, path));
  const above = [...writable, ...readable].flatMap((path) => [...upwardsFrom(path)]);
  const standIns = realPaths([...hidden, ...above]).filter((path) => isIn(hidden, path) && !isIn(writable, path));
  if (process.getuid!() !== 0) return `chmod -f a-w ${standIns.map(quoted).join(' ')}`;
  // Permissions do not stop root.
  const mounts = standIns.filter((path) => !isIn(hidden, dirname(path)));
  return `for each in ${mounts.map(quoted).join(' ')}; do mount -no remount,bind,ro "$each" 2>/dev/null; done`;
}
