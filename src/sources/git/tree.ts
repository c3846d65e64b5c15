import { foldPath, pathClash } from '../../client/safe-paths.ts';
import { SkillwayError } from '../../errors.ts';
import { formatBytes, limits } from '../../limits.ts';
import type { Pace } from '../../pace.ts';

/** What a commit holds, known before any of it is written. */
export class Tree {
  readonly commit: string;
  /** Their files are in other repositories. */
  readonly submodules: string[] = [];
  /** Files of the size that a Git LFS pointer has. */
  readonly possiblePointers: string[] = [];
  readonly #ids = new Map<string, string>();
  /** Pairs of paths that are one file on macOS or Windows, by their folded form. */
  readonly #twins = new Map<string, [string, string]>();

  private constructor(commit: string) {
    this.commit = commit;
  }

  /** `listing` is the output of `git ls-tree -r -t -l -z`. */
  static async parse(commit: string, listing: string, pace: Pace): Promise<Tree> {
    const tree = new Tree(commit);
    const firsts = new Map<string, string>();
    let bytes = 0;
    for (const [, type, id, size, path] of listing.matchAll(/\d+ (\w+) (\w+) +(\S+)\t([^\0]*)\0/g)) {
      tree.#ids.set(path, id);
      if (type === 'commit') tree.submodules.push(path);
      if (type === 'blob') bytes += Number(size);
      if (Number(size) >= 126 && Number(size) <= 140) tree.possiblePointers.push(path);
      const folded = foldPath(path);
      const first = firsts.get(folded);
      if (first === undefined) firsts.set(folded, path);
      else tree.#twins.set(folded, [first, path]);
      if (pace.due) await pace.rest();
    }
    if (bytes > limits.repositoryBytes) {
      throw new SkillwayError(
        'source-too-large',
        `Its files are over the limit of ${formatBytes(limits.repositoryBytes)}.`,
      );
    }
    return tree;
  }

  /** Differs whenever the file, or anything in the folder, does. */
  idOf(path: string): string | undefined {
    return path ? this.#ids.get(path) : this.commit;
  }

  /** On some systems a checkout holds only one of two twins, so its files cannot show the clash. */
  checkHasNoTwin(path: string): void {
    const twins = this.#twins.size > 0 && this.#twins.get(foldPath(path));
    if (twins) throw pathClash(...twins);
  }
}
