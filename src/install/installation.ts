import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Bundle } from '../catalog/bundle.ts';
import { isCredentialPath } from '../catalog/credentials.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import type { WithheldFile } from '../catalog/withheld.ts';
import { checkFolderPath } from '../client/replace-folder.ts';
import { digestAt } from '../disk/digest-at.ts';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { findBase, type Base } from './base.ts';
import { checkState, type Ledger, readLedger } from './ledger.ts';
import { addressOf, isInLibrary, isShared, LibraryLayout, sourceFolderOf } from './library/layout.ts';
import { withDigest } from './line-endings.ts';
import { LocalFolder } from './local-folder.ts';
import type { Followed, Lock, LockEntry } from './lock.ts';
import { Originals } from './originals.ts';
import { folderOf, type Place, realPathOf } from './place.ts';
import type { Upstream } from './upstream.ts';

/** One skill as a command finds it. */
export interface Installed extends Base {
  name: string;
  local: LocalFolder;
  locked?: LockEntry;
}

export interface SourceBundle extends Bundle {
  /** For a file too large to `read`, a function that verifies it, after copying it to `draft` if that is given. */
  copierOf?: (path: string) => Promise<((draft?: string) => Promise<void>) | undefined>;
}

/** Everything that a command can learn about the installed skills and their sources. It writes nothing. */
export class Installation {
  readonly place: Place;
  readonly lock: Lock;
  /** The followed sources as the lock is to have them. A job changes this. */
  readonly followed: Map<string, Followed>;
  readonly layout: LibraryLayout;
  readonly ledger: Ledger;
  readonly originals: Originals;
  readonly #upstreams = new Map<string, Promise<Upstream>>();
  #lockedPlaces: Set<string> | undefined;
  /** The names of the committed skills, by the folder that holds them. */
  readonly #tracked = new Map<string, Promise<Set<string>>>();

  constructor(place: Place, lock: Lock) {
    this.place = place;
    this.lock = lock;
    this.followed = new Map(lock.followed);
    this.layout = new LibraryLayout(place, lock);
    checkState(place.state);
    this.ledger = readLedger(place.ledgerFile);
    this.originals = new Originals(place.state);
  }

  async inspect(name: string): Promise<Installed> {
    checkFolderPath(name.replace(/\/$/, ''));
    const folder = folderOf(this.place, name);
    // A source's skills are in the same folder as its shared files, but are not part of them.
    const isSkill = (path: string): boolean =>
      this.lock.skills.has(name + path) || this.ledger.has(name + path) || existsSync(join(folder, path, MAIN_FILE));
    const local = new LocalFolder(folder, isShared(name) ? isSkill : undefined);
    const locked = this.lock.skills.get(name);
    const found = await findBase(local, locked, this.ledger.get(name), {
      isCommitted: () => this.isTracked(name),
      unstaged: () => gitFiles(folder, '--modified'),
    });
    return { name, local, locked, ...found };
  }

  /** The locked skills in a folder of the library, whose path ends in a slash. */
  lockedIn(folder: string): [string, LockEntry][] {
    return [...this.lock.skills].filter(([name]) => name.startsWith(folder) && !isShared(name));
  }

  /** The locked skills of a source at any ref, native or in the library. */
  lockedFrom(source: string): [string, LockEntry][] {
    const address = addressOf(this.place, source);
    const sources = new Set(Array.from(this.lock.skills.values(), (entry) => entry.source));
    const spellings = [...sources].filter((each) => addressOf(this.place, each) === address);
    return [...this.lock.skills].filter(([name, entry]) => !isShared(name) && spellings.includes(entry.source));
  }

  /** Whether the lock has a skill from this place in this source. */
  isLocked(source: string, location: string): boolean {
    this.#lockedPlaces ??= new Set(Array.from(this.lock.skills.values(), (each) => `${each.source}\0${each.location}`));
    return this.#lockedPlaces.has(`${source}\0${location}`);
  }

  /** Whether the skill's folder is in the git repository around it. */
  async isTracked(name: string): Promise<boolean> {
    const root = isInLibrary(name) ? this.place.library : this.place.skills;
    const namesOf = (paths: string[]) =>
      new Set(paths.flatMap((path) => [posix.dirname(path), `${sourceFolderOf(path)}/`]));
    if (!this.#tracked.has(root)) this.#tracked.set(root, gitFiles(root).then(namesOf));
    return (await this.#tracked.get(root)!).has(name);
  }

  /** Each source is opened once: at `commit`, or with none, as it now is. */
  upstream({ source, commit }: Pick<LockEntry, 'source' | 'commit'>): Promise<Upstream> {
    const key = `${commit} ${source}`;
    if (!this.#upstreams.has(key)) {
      const opening = import('./upstream.ts').then(({ Upstream }) => Upstream.locked(this.place, { source, commit }));
      this.#upstreams.set(key, opening);
    }
    return this.#upstreams.get(key)!;
  }

  /** The locked files that the folder lacks and that the source now withholds. An older lock can name such files. */
  async withheldFrom(entry: LockEntry, local: LocalFolder): Promise<WithheldFile[]> {
    const needed = [...entry.files].flatMap(([path, { digest }]) =>
      path === MAIN_FILE || local.files.has(path) || this.originals.has(digest) ? [] : path,
    );
    if (needed.length === 0) return [];
    // A source that does not open is reported when its files are read.
    const listed = await this.upstream(entry)
      .then((upstream) => upstream.list(entry.location!, entry.files))
      .catch(() => undefined);
    return needed.flatMap((path) => {
      const holder = listed?.withheld?.find((each) =>
        each.path.endsWith('/') ? path.startsWith(each.path) : path === each.path,
      );
      const reason = isCredentialPath(path) ? 'credentials' : holder?.reason;
      return reason ? { path, reason } : [];
    });
  }

  /** An entry's files. They come from this machine if they can, and else from `from` or the entry's own source. */
  version(entry: LockEntry | undefined, from?: Upstream): SourceBundle {
    const mismatch = (fault: string): SkillwayError => {
      const hint = from ? 'Try again.' : '"skillway update" takes what it has now.';
      return new SkillwayError('digest-mismatch', `${entry!.source} ${fault}.`, { hint });
    };
    const wrongDigest = (path: string): SkillwayError => mismatch(`has a ${path} whose digest is not the one expected`);
    const read = async (path: string): Promise<Uint8Array> => {
      const { digest, size } = entry!.files.get(path)!;
      const kept = this.originals.get(digest);
      if (kept) return kept;
      const upstream = from ?? (await this.upstream(entry!));
      const bytes = await upstream.read(entry!.location, path, size).catch((error) => {
        throw SkillwayError.is(error, 'file-not-found') ? mismatch(`no longer has ${path}`) : error;
      });
      const exact = withDigest(bytes, digest);
      if (!exact) throw wrongDigest(path);
      return exact;
    };
    const copierOf: SourceBundle['copierOf'] = async (path) => {
      const { digest, size = Infinity } = entry!.files.get(path)!;
      if (size <= limits.fileBytes || this.originals.has(digest)) return undefined;
      const file = await (from ?? (await this.upstream(entry!))).largeFile(entry!.location, path);
      if (!file) return undefined;
      return async (draft) => {
        if (draft) await pipeline(createReadStream(file), createWriteStream(draft, { flags: 'wx' }));
        if (digestAt(draft ?? realPathOf(file)) !== digest) throw wrongDigest(path);
      };
    };
    return { files: entry?.files ?? new Map(), read, copierOf };
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#upstreams.values()].map(async (upstream) => (await upstream).close()));
  }
}

/** The tracked files in a folder, by their path in it. */
async function gitFiles(folder: string, ...filters: string[]): Promise<string[]> {
  const { askGit } = await import('../sources/git/run-git.ts');
  return askGit(folder, ['ls-files', '-z', ...filters])?.split('\0') ?? [];
}
