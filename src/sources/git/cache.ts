// The clones that are cached between runs, as `git-v1/REPOSITORY/NUMBER`. Each is used by one caller at a time.
import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { disused } from '../../catalog/cache-folder.ts';
import { type FolderLock, tryLockFolder } from '../../disk/folder-lock.ts';

const MOST_COPIES = 50;

/** What a copy holds. While `busy` is there, the rest may be incomplete. */
export const PARTS = { git: 'git', files: 'files', scan: 'scan-v1.json', busy: 'busy' };

/** A folder for the repository that `key` names, which nobody else is using. Nothing, if the cache is not writable. */
export function takeCopy(cache: string, key: string): { folder: string; lock: FolderLock } | undefined {
  const root = join(cache, 'git-v1');
  const parent = join(root, hash('sha256', key).slice(0, 16));
  return attempt(() => {
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    for (let number = 1; ; number++) {
      const folder = join(parent, String(number));
      const lock = tryLockFolder(folder);
      if (!lock) continue;
      attempt(() => prune(root));
      return { folder, lock };
    }
  });
}

/** Taking or releasing a copy's lock touches its folder, so the folder's time is that of its last use. */
function prune(root: string): void {
  const childrenOf = (folder: string): string[] =>
    readdirSync(folder, { withFileTypes: true }).flatMap((each) => (each.isDirectory() ? join(folder, each.name) : []));
  for (const folder of disused(childrenOf(root).flatMap(childrenOf), MOST_COPIES)) attempt(() => discard(folder));
}

function discard(folder: string): void {
  const lock = tryLockFolder(folder);
  if (!lock) return;
  try {
    writeFileSync(join(folder, PARTS.busy), '');
    for (const part of Object.values(PARTS)) rmSync(join(folder, part), { recursive: true, force: true });
  } finally {
    lock.release();
  }
  // These fail, as they should, if another run has come since or the repository has other copies.
  rmdirSync(folder);
  rmdirSync(join(folder, '..'));
}

/** A cache that fails only costs time. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
