import { posix } from 'node:path';
import { isMainFile, PLUGIN_FOLDER } from '../../catalog/layout.ts';
import { foldPath, pathClash } from '../../client/safe-paths.ts';
import type { Pace } from '../../pace.ts';
import { follow, type Links } from '../fetched/links.ts';

export const MODE = { executable: '100755', link: '120000', submodule: '160000', folder: '040000' };

export interface TreeItem {
  /** POSIX, in the repository. */
  path: string;
  mode: string;
  id: string;
}

/** What a commit holds, known before any of it is fetched or written. */
export class Tree {
  readonly commit: string;
  /** All but its folders. */
  readonly leaves: TreeItem[] = [];
  readonly #items = new Map<string, TreeItem>();
  /** Pairs of paths that are one file on macOS or Windows, by their folded form. */
  readonly #twins = new Map<string, [string, string]>();

  private constructor(commit: string) {
    this.commit = commit;
  }

  /** `listing` is the output of `git ls-tree -r -t -z`. */
  static async parse(commit: string, listing: string, pace: Pace): Promise<Tree> {
    const tree = new Tree(commit);
    const firsts = new Map<string, string>();
    for (const [, mode, id, path] of listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)) {
      // Git refuses to check out such a path, and links are written without it.
      if (/(^|[\\/])(\.{1,2}|\.git)([\\/]|$)/i.test(path)) continue;
      const item = { path, mode, id };
      tree.#items.set(path, item);
      if (mode !== MODE.folder) tree.leaves.push(item);
      const folded = foldPath(path);
      const first = firsts.get(folded);
      if (first === undefined) firsts.set(folded, path);
      else tree.#twins.set(folded, [first, path]);
      if (pace.due) await pace.rest();
    }
    return tree;
  }

  /** Differs whenever the file, or anything in the folder, does. */
  idOf(path: string): string | undefined {
    return path ? this.#items.get(path)?.id : this.commit;
  }

  /** The leaves that a source of one folder needs: its own, what its links lead to, and the manifests above it. */
  neededFor(folder: string, links: Links): TreeItem[] {
    const wanted = new Set<string>();
    const isWanted = (path: string): boolean =>
      wanted.has(path) || (path !== '' && isWanted(path.slice(0, Math.max(0, path.lastIndexOf('/')))));
    function want(path: string): void {
      const { real, via } = follow(links, path);
      for (const link of via) wanted.add(link);
      // Skip a link to a folder above the source. It would bring in everything beside the source, and no skill may
      // contain its own parent.
      const isAbove = path !== start && (real === '' || start.startsWith(`${real}/`));
      if (real !== undefined && !isAbove) wanted.add(real);
    }
    const start = isMainFile(posix.basename(folder)) ? folder.replace(/\/?[^/]*$/, '') : folder;
    if (!start) return this.leaves;
    want(start);
    const real = follow(links, start).real ?? '';
    for (const { index } of `/${real}`.matchAll(/\//g)) wanted.add(real.slice(0, index) + PLUGIN_FOLDER);
    for (let known = 0; known < wanted.size;) {
      known = wanted.size;
      for (const link of links.keys()) if (isWanted(link)) want(link);
    }
    return this.leaves.filter(({ path }) => isWanted(path));
  }

  /**
   * On some systems a checkout holds only one of two paths that differ by case, so the clash must be found in the tree.
   */
  checkHasNoTwin(path: string): void {
    const twins = this.#twins.size > 0 && this.#twins.get(foldPath(path));
    if (twins) throw pathClash(...twins);
  }
}
