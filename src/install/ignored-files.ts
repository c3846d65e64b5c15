// A user's own files survive any change to a skill. If a `.gitignore` hid one, it must stay hidden, or git would offer
// it for the next commit and a catalog would serve it.
import { posix } from 'node:path';
import { IGNORE_FILE, isIgnoredAmong } from '../catalog/ignore-rules.ts';
import type { NewFile } from '../client/replace-folder.ts';

export const isIgnoreFile = (path: string): boolean => posix.basename(path) === IGNORE_FILE;

/** Whether `path` is a `.gitignore` that applies to any of `files`. */
export function governs(path: string, files: readonly string[]): boolean {
  return isIgnoreFile(path) && files.some((file) => file.startsWith(path.slice(0, -IGNORE_FILE.length)));
}

export interface Guarded {
  /** Without the `.gitignore` files that must stay. */
  removals: string[];
  /** The local files that the new `.gitignore` files would no longer hide. */
  exposed: string[];
}

/**
 * `written` must hold at least the `.gitignore` files that a change writes. The files in `shipped` came from the
 * source, so they need no hiding.
 */
export function guardIgnored(
  local: { files: ReadonlyMap<string, unknown>; ignoreFiles(): ReadonlyMap<string, Uint8Array> },
  removals: readonly string[],
  written: readonly NewFile[] = [],
  shipped: Pick<ReadonlySet<string>, 'has'> = new Set(),
): Guarded {
  const newRules = written.filter(({ path }) => isIgnoreFile(path)).map(({ path, bytes }) => [path, bytes] as const);
  if (newRules.length === 0 && !removals.some(isIgnoreFile)) return { removals: [...removals], exposed: [] };
  const rules = local.ignoreFiles();
  const wasHidden = isIgnoredAmong(rules);
  const exposedBy = (going: Set<string>): string[] => {
    const isHidden = isIgnoredAmong(new Map([...[...rules].filter(([path]) => !going.has(path)), ...newRules]));
    const staying = [...local.files.keys()].filter((path) => !going.has(path) && !shipped.has(path));
    return staying.filter((path) => wasHidden(path) && !isHidden(path));
  };
  const atRisk = exposedBy(new Set(removals));
  const safe = removals.filter((path) => !governs(path, atRisk));
  return { removals: safe, exposed: exposedBy(new Set(safe)).sort() };
}
