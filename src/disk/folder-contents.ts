import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join, sep } from 'node:path';

export interface FolderContents {
  /** Files, links, and folders that are empty or that we may not read, by POSIX path. */
  leaves: Map<string, Stats>;
  /** Every folder, the outermost first. The folder itself has the empty path. */
  folders: Map<string, Stats>;
}

/** Lists everything in a folder except the subfolders to `skip`, without following links. A missing folder is empty. */
export function contentsOf(root: string, skip?: (path: string) => boolean): FolderContents {
  const stats = lstatSync(root, { throwIfNoEntry: false });
  const contents: FolderContents = { leaves: new Map(), folders: new Map(stats?.isDirectory() ? [['', stats]] : []) };
  for (const [folder, folderStats] of contents.folders) {
    let children: [string, Stats][] = [];
    try {
      children = childrenOf(root + sep + folder);
    } catch (error) {
      if (!folder || !/^(EACCES|EPERM|ENOENT)$/.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
    }
    if (folder && children.length === 0) contents.leaves.set(folder, folderStats);
    for (const [name, child] of children) {
      const path = folder ? `${folder}/${name}` : name;
      if (!child.isDirectory()) contents.leaves.set(path, child);
      else if (!skip?.(path)) contents.folders.set(path, child);
    }
  }
  return contents;
}

/** An editor's temporary file may be gone by the time it is looked at. */
function childrenOf(folder: string): [string, Stats][] {
  return readdirSync(folder).flatMap((name) => {
    const stats = lstatSync(folder + sep + name, { throwIfNoEntry: false });
    return stats ? [[name, stats]] : [];
  });
}

/** Whether each step from `root` down to the parent of `path` is a real folder, or does not exist yet. */
export function hasOnlyFoldersAbove(root: string, path: string): boolean {
  return Array.from(path.matchAll(/\//g), ({ index }) => join(root, path.slice(0, index))).every(
    (folder) => lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() !== false,
  );
}

/** A stamp that changes whenever the file is saved. Unlike ctime, it does not change when a hard link is made. */
export function saveStampOf(stats: Stats | undefined): string | undefined {
  return stats && !stats.isDirectory() ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.mode}` : undefined;
}
