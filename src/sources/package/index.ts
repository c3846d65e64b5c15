import { existsSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { unescape } from 'node:querystring';
import { slugOf } from '../../catalog/ids.ts';
import { folderNameOf } from '../../catalog/layout.ts';
import { checkFileSize, reasonOf } from '../../catalog/refusals.ts';
import {
  type Entry,
  type FileContent,
  type Listing,
  type ListOptions,
  MAIN_FILE,
  type ReadOptions,
  type Scan,
  type ScanOptions,
  type Source,
} from '../../catalog/source.ts';
import { httpUrl, labelOf, type RemoteOptions } from '../../client/http.ts';
import { tokenFor } from '../../client/tokens.ts';
import { SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { FetchedFolder } from '../fetched/fetched-folder.ts';
import { Poller, type PollOptions } from '../poller.ts';
import { get, type HttpReply } from '../web/get.ts';
import { pacedDigest } from '../web/long-bytes.ts';
import { membersOf } from '../web/unpack.ts';
import { ARCHIVE_ENDING } from './address.ts';
import { extract } from './extract.ts';

type PackageOptions = RemoteOptions & PollOptions;

/** The skills in an archive, by URL or absolute path, or the one at the URL of a main file. Its files last until `close`. */
export function packageSource(place: URL | string, options: PackageOptions = {}): Source {
  return new PackageSource(typeof place === 'string' ? place : httpUrl(place), options);
}

class PackageSource implements Source {
  readonly label: string;
  readonly origin: string | undefined;
  readonly #place: URL | string;
  readonly #options: PackageOptions;
  readonly #poller: Poller;
  readonly #closing = new AbortController();
  /** Its `reply` is kept for the ETag alone. */
  #opened: { reply: HttpReply; digest: string; temporary: string; folder: FetchedFolder; scan: Scan } | undefined;

  constructor(place: URL | string, options: PackageOptions) {
    this.label = typeof place === 'string' ? place : labelOf(place);
    this.origin = typeof place === 'string' ? undefined : place.origin;
    this.#place = place;
    this.#options = options;
    this.#poller = new Poller(options);
  }

  get download(): Source['download'] {
    const top = this.#opened?.folder.top;
    return top ? { top, has: (path) => existsSync(join(top, path)) } : undefined;
  }

  async scan(options: ScanOptions = {}): Promise<Scan> {
    const signal = AbortSignal.any([this.#closing.signal, ...(options.signal ? [options.signal] : [])]);
    const isArchive = ARCHIVE_ENDING.test(this.label);
    const reply = await this.#fetch(isArchive ? limits.skillBytes : limits.mainFileBytes, signal);
    const { bytes } = reply;
    const digest = reply === this.#opened?.reply ? this.#opened.digest : await pacedDigest(bytes);
    if (digest === this.#opened?.digest) return this.#opened.scan;

    const members = isArchive ? await membersOf(bytes) : [{ path: MAIN_FILE, bytes, executable: false }];
    const name = isArchive ? basename(this.label).replace(ARCHIVE_ENDING, '') : folderNameOf({ location: this.label });
    let temporary: string | undefined = realpathSync.native(mkdtempSync(join(tmpdir(), 'skillway-package-')));
    try {
      const { download, diagnostics } = await extract(members, temporary, slugOf(unescape(name ?? '')) ?? 'skill');
      const folder = new FetchedFolder(download, '');
      const found = await folder.scan({ onFound: options.onFound, signal });
      signal.throwIfAborted();
      const entries = found.entries.map((entry) => ({ ...entry, version: digest }));
      const scan = { ...found, entries, diagnostics: [...found.diagnostics, ...diagnostics] };
      const opened = { reply: { ...reply, bytes: Buffer.alloc(0) }, digest, temporary, folder, scan };
      temporary = this.#opened?.temporary;
      this.#opened = opened;
      return scan;
    } finally {
      if (temporary) rmSync(temporary, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  async #fetch(maxBytes: number, signal: AbortSignal): Promise<HttpReply> {
    const place = this.#place;
    if (typeof place === 'string') return { url: place, bytes: await readPackage(place, maxBytes), etag: null };
    const token = this.#options.token ?? tokenFor(place);
    return get(place, { ...this.#options, token, signal, maxBytes, known: this.#opened?.reply });
  }

  files(entry: Entry, options?: ListOptions): Promise<Listing> {
    return this.#opened!.folder.files(entry, options);
  }

  read(entry: Entry, path: string, options?: ReadOptions): Promise<FileContent> {
    return this.#opened!.folder.read(entry, path, options);
  }

  isCurrent({ version }: Entry): boolean {
    return version === this.#opened?.digest;
  }

  watch(onChange: () => void): void {
    this.#poller.start(onChange);
  }

  async close(): Promise<void> {
    this.#poller.stop();
    this.#closing.abort();
    if (this.#opened) rmSync(this.#opened.temporary, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function readPackage(path: string, maxBytes: number): Promise<Buffer> {
  try {
    checkFileSize(path, statSync(path).size, { maxBytes });
    return await readFile(path);
  } catch (cause) {
    if (SkillwayError.is(cause)) throw cause;
    throw new SkillwayError('unreadable', `The package ${path} cannot be read: ${reasonOf(cause)}.`, { cause });
  }
}
