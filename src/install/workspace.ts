import { createReadStream, createWriteStream } from 'node:fs';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Bundle } from '../catalog/bundle.ts';
import { digestAt } from '../disk/digest-at.ts';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { findBase, type Base } from './base.ts';
import { checkState, type Ledger, readLedger } from './ledger.ts';
import { withDigest } from './line-endings.ts';
import { LocalFolder } from './local-folder.ts';
import type { Lock, LockEntry } from './lock.ts';
import { Originals } from './originals.ts';
import { type Place, realPathOf } from './place.ts';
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

/** All that a command can learn of a place, and of its sources. It writes nothing. */
export class Workspace {
  readonly place: Place;
  readonly lock: Lock;
  readonly ledger: Ledger;
  readonly originals: Originals;
  readonly #upstreams = new Map<string, Promise<Upstream>>();
  #lockedPlaces: Set<string> | undefined;
  #tracked: Promise<Set<string>> | undefined;

  constructor(place: Place, lock: Lock) {
    this.place = place;
    this.lock = lock;
    checkState(place.state);
    this.ledger = readLedger(place.ledgerFile);
    this.originals = new Originals(place.state);
  }

  async inspect(name: string): Promise<Installed> {
    const local = new LocalFolder(join(this.place.skills, name));
    const locked = this.lock.skills.get(name);
    const found = await findBase(local, locked, this.ledger.get(name), () => this.isTracked(name));
    return { name, local, locked, ...found };
  }

  /** Whether the lock has a skill from this place in this source. */
  isLocked(source: string, location: string): boolean {
    this.#lockedPlaces ??= new Set(Array.from(this.lock.skills.values(), (each) => `${each.source}\0${each.location}`));
    return this.#lockedPlaces.has(`${source}\0${location}`);
  }

  /** Whether the skill's folder is in the git repository around it. */
  async isTracked(name: string): Promise<boolean> {
    this.#tracked ??= import('../sources/git/run-git.ts')
      .then(({ runGit }) => runGit(['-C', this.place.skills, 'ls-files', '-z'], { timeout: 30_000 }))
      .then(
        (paths) => new Set(paths.split('\0').map((path) => posix.dirname(path))),
        () => new Set(),
      );
    return (await this.#tracked).has(name);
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
