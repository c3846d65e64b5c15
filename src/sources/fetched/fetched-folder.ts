import { basename, dirname, join, posix, relative, sep } from 'node:path';
import { isMainFile } from '../../catalog/layout.ts';
import {
  type Entry,
  type FileContent,
  type Listing,
  type ListOptions,
  MAIN_FILE,
  type ReadOptions,
  type Scan,
  type ScanOptions,
} from '../../catalog/source.ts';
import { upwardsFrom } from '../../paths.ts';
import { type FolderSource, folderSource } from '../folder/index.ts';
import { follow, type Links } from './links.ts';

/** A commit or a package on the disk. Its links are in place already. */
export interface Download {
  /** The real folder that holds it. */
  top: string;
  links: Links;
  /** POSIX paths in it. A disk may not keep the bit. */
  executables: ReadonlySet<string>;
  /** The download is a git commit, so every file is tracked and no ignore rule applies. */
  isTracked: boolean;
}

/** The skills in one folder of a download. */
export class FetchedFolder {
  readonly #download: Download;
  readonly #folder: FolderSource;
  #linkedFolders: Set<string> | undefined;

  constructor(download: Download, path: string) {
    this.#download = download;
    this.#folder = folderSource(join(download.top, path), { within: download.top, isTracked: download.isTracked });
  }

  get top(): string {
    return this.#download.top;
  }

  async scan(options: ScanOptions): Promise<Scan> {
    const { top } = this.#download;
    const scan = await this.#folder.scan(options);
    // A skill that a linked main file reaches again counts once, at its own place if that is in the folder.
    const byFile = new Map<string, Entry>();
    for (const entry of scan.entries.toSorted((a, b) => (a.location < b.location ? -1 : 1))) {
      const real = this.realPathOf(entry.file!);
      const isItself = posix.dirname(real) === (this.realPathOf(dirname(entry.file!)) || '.');
      if (isItself || !byFile.has(real))
        byFile.set(real, dirname(entry.file!) === top ? { ...entry, isWholeDownload: true } : entry);
    }
    return { ...scan, entries: [...byFile.values()] };
  }

  /** The POSIX path in the download that a path on the disk leads to. */
  realPathOf(path: string): string {
    const inside = relative(this.#download.top, path).replaceAll(sep, '/');
    return this.#download.links.size === 0 ? inside : follow(this.#download.links, inside).real!;
  }

  isExecutable(path: string): boolean {
    return this.#download.executables.size > 0 && this.#download.executables.has(this.realPathOf(path));
  }

  /** Whether a link in the skill's folder may lead to files outside it. */
  hasLinks({ file }: Entry): boolean {
    const { top, links } = this.#download;
    if (links.size === 0 || !isMainFile(basename(file!))) return false;
    this.#linkedFolders ??= new Set([...links.keys()].flatMap((link) => [...upwardsFrom(join(top, link))]));
    return this.#linkedFolders.has(join(top, this.realPathOf(dirname(file!))));
  }

  async files(entry: Entry, options?: ListOptions): Promise<Listing> {
    const listing = await this.#folder.files(entry, options);
    for (const file of listing.files) {
      if (this.isExecutable(file.path === MAIN_FILE ? entry.file! : join(entry.file!, '..', file.path)))
        file.executable = true;
      else delete file.executable;
    }
    return listing;
  }

  read(entry: Entry, path: string, options?: ReadOptions): Promise<FileContent> {
    return this.#folder.read(entry, path, options);
  }
}
