import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Diagnostic } from '../../errors.ts';
import { statOf } from '../folder/stamp.ts';
import { MODE, type TreeItem } from './tree.ts';

const MESSAGES = {
  'lfs-pointer': 'Git LFS files are not fetched, so this is only the pointer. Commit the file itself.',
  submodule: 'Not fetched: this is a submodule. Name its repository as a source of its own.',
};

/** Warns of what these items of a checkout at `top` only refer to. `sizes` are by git's ids. */
export function unfetched(items: TreeItem[], sizes: ReadonlyMap<string, number>, top: string): Diagnostic[] {
  return items.flatMap(({ path: inside, mode, id }) => {
    const size = sizes.get(id) ?? 0;
    const mayBePointer = mode === MODE.link || (size >= 126 && size <= 140);
    if (mode !== MODE.submodule && !mayBePointer) return [];
    const path = join(top, inside);
    const code = mode === MODE.submodule ? 'submodule' : isPointer(path) && 'lfs-pointer';
    return code ? { code, severity: 'warning', message: MESSAGES[code], path } : [];
  });
}

function isPointer(file: string): boolean {
  const stats = statOf(file);
  if (!stats?.isFile() || stats.size > 140) return false;
  return readFileSync(file, 'latin1').startsWith('version https://git-lfs.github.com/spec/');
}
