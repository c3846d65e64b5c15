import { randomUUID } from 'node:crypto';
import { existsSync, lstatSync, readlinkSync, renameSync, symlinkSync } from 'node:fs';

const targetOf = (path: string): string | undefined =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;

/**
 * A sandbox protects what a link leads to, but not the link. Returns the function that puts back those among `paths`
 * that have been replaced since, and moves what took their place aside.
 */
export function keepLinks(paths: readonly string[]): () => void {
  const links = paths.filter((path) => existsSync(path)).map((path) => ({ path, target: targetOf(path) }));
  return () => {
    for (const { path, target } of links) {
      if (target === undefined || targetOf(path) === target) continue;
      if (lstatSync(path, { throwIfNoEntry: false })) renameSync(path, `${path}.refused-${randomUUID().slice(0, 8)}`);
      symlinkSync(target, path);
    }
  };
}
