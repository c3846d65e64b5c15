// Undoes, when a command ends, the changes that a sandbox cannot forbid. Nothing is deleted, as the user may have
// written it.
import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, lstatSync, mkdirSync, readlinkSync, renameSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { statOf } from './changes.ts';

const targetOf = (path: string): string | undefined =>
  statOf(path)?.isSymbolicLink() ? readlinkSync(path) : undefined;

/** A command may have taken away the owner's right to list or change a folder. */
export function unlock(folder: string): void {
  const { mode } = lstatSync(folder);
  if ((mode & 0o700) !== 0o700) chmodSync(folder, mode | 0o700);
}

/** Renames a path so that no host reads it, and gives its new path. */
export function setAside(path: string): string {
  const aside = `${path}.refused-${randomUUID().slice(0, 8)}`;
  unlock(dirname(path));
  renameSync(path, aside);
  return aside;
}

/**
 * A sandbox protects what a link leads to, but not the link. Returns the function that puts back those among `paths`
 * that have been replaced since, and gives the new paths of what took their place.
 */
export function keepLinks(paths: readonly string[]): () => string[] {
  const links = paths.filter((path) => existsSync(path)).map((path) => ({ path, target: targetOf(path) }));
  return () =>
    links.flatMap(({ path, target }) => {
      if (target === undefined || targetOf(path) === target) return [];
      const aside = statOf(path) ? [setAside(path)] : [];
      mkdirSync(dirname(path), { recursive: true });
      symlinkSync(target, path);
      return aside;
    });
}
