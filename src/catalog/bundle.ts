import { type Diagnostic, SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { digestOf, withDigests } from './digest.ts';
import { sortedByPath } from './layout.ts';
import type { Entry, ListedFile, ListOptions, SkillFile, Source } from './source.ts';
import type { WithheldFile } from './withheld.ts';

export interface BundleFile {
  /** `sha256:` and 64 hex digits, over the file's bytes. */
  digest: string;
  executable: boolean;
  /** Absent where only a lock describes the file. */
  size?: number;
}

/** One version of a skill's files. It holds no bytes, so a large skill costs no more memory than a small one. */
export interface Bundle<File = BundleFile> {
  /** By POSIX path in the skill. The main file is `SKILL.md`. */
  files: ReadonlyMap<string, File>;
  read: (path: string) => Promise<Uint8Array>;
  /** Files that were left out for a reason that their author should know. */
  diagnostics?: readonly Diagnostic[];
  /** Files that are in the skill's folder but are not given out, where the source knows of them. */
  withheld?: readonly WithheldFile[];
  /**
   * Whether no file has been added, removed or changed since. It is present where that is cheaper than listing the
   * files again.
   */
  isUnchanged?: () => boolean;
}

/** A skill's files as its source has them now, sorted by path. Each digest is worked out only when it is asked for. */
export async function openBundle(source: Source, entry: Entry, options?: ListOptions): Promise<Bundle<ListedFile>> {
  const listing = await source.files(entry, options);
  const files = new Map(sortedByPath(listing.files, ({ path }) => path).map((file) => [file.path, file]));
  const read = async (path: string): Promise<Uint8Array> =>
    files.get(path)?.read?.() ?? (await source.read(entry, path, { maxBytes: limits.skillBytes })).bytes;
  return { ...listing, files, read };
}

/** Works out every digest. From then on, reading a file that has changed fails with `source-changed`. */
export async function pinBundle(bundle: Bundle<ListedFile>): Promise<Bundle<SkillFile & BundleFile>> {
  const digested = await withDigests(bundle.files.values());
  const files = new Map(digested.map((file) => [file.path, { ...file, executable: file.executable ?? false }]));
  async function read(path: string): Promise<Uint8Array> {
    const bytes = await bundle.read(path);
    if (digestOf(bytes) === files.get(path)?.digest) return bytes;
    throw new SkillwayError('source-changed', `${path} changed while it was being read.`, { hint: 'Try again.' });
  }
  return { ...bundle, files, read };
}
