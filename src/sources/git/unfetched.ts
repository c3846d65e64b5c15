import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Diagnostic } from '../../errors.ts';
import type { Tree } from './tree.ts';

const MESSAGES = {
  'lfs-pointer': 'Git LFS files are not fetched, so this is only the pointer. Commit the file itself.',
  submodule: 'Not fetched: this is a submodule. Name its repository as a source of its own.',
};

/** Warns of what a commit only refers to, in one `folder` of its checkout at `root`. */
export function unfetched(tree: Tree, root: string, folder: string): Diagnostic[] {
  const placesOf = (paths: string[]): string[] =>
    paths.filter((path) => !folder || `${path}/`.startsWith(`${folder}/`)).map((path) => join(root, path));
  const warn =
    (code: keyof typeof MESSAGES) =>
    (path: string): Diagnostic => ({ code, severity: 'warning', message: MESSAGES[code], path });
  return [
    ...placesOf(tree.possiblePointers).filter(isPointer).map(warn('lfs-pointer')),
    ...placesOf(tree.submodules).map(warn('submodule')),
  ];
}

function isPointer(file: string): boolean {
  const isFile = lstatSync(file, { throwIfNoEntry: false })?.isFile() === true;
  return isFile && readFileSync(file, 'latin1').startsWith('version https://git-lfs.github.com/spec/');
}
