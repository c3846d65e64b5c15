import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { sep } from 'node:path';

export interface FolderContents {
  /** Files, links and empty folders, by POSIX path. */
  leaves: Map<string, Stats>;
  /** Every folder, the outermost first. The folder itself has the empty path. */
  folders: Map<string, Stats>;
}

/** All that is in a folder, excluded or not, without following a link. A missing folder has no contents. */
export function contentsOf(root: string): FolderContents {
  const stats = lstatSync(root, { throwIfNoEntry: false });
  const contents: FolderContents = { leaves: new Map(), folders: new Map(stats?.isDirectory() ? [['', stats]] : []) };
  for (const [folder, folderStats] of contents.folders) {
    const names = readdirSync(root + sep + folder);
    if (folder && names.length === 0) contents.leaves.set(folder, folderStats);
    for (const name of names) {
      const path = folder ? `${folder}/${name}` : name;
      const child = lstatSync(root + sep + path);
      contents[child.isDirectory() ? 'folders' : 'leaves'].set(path, child);
    }
  }
  return contents;
}
