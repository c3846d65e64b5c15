import { join, posix } from 'node:path';
import { SkillwayError } from '../errors.ts';
import { checkState, type Ledger, readLedger } from './ledger.ts';
import { withDigest } from './line-endings.ts';
import { LocalFolder } from './local-folder.ts';
import { areSameFiles, type Files, type Lock, type LockEntry, type Version } from './lock.ts';
import { Originals } from './originals.ts';
import type { Place } from './place.ts';
import type { Upstream } from './upstream.ts';

/** One skill as a command finds it. */
export interface Installed {
  name: string;
  local: LocalFolder;
  locked?: LockEntry;
  /** The version that the folder was made from. Nothing, if there is none or the folder is not ours. */
  base?: LockEntry;
  /** Whether this machine has a record of installing the folder. */
  isKnown: boolean;
  /** The lock names the folder, but nothing shows that it is that skill and not somebody's own of the same name. */
  isStranger: boolean;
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
    const pinned = locked?.files.size ? locked : undefined;
    const { entry, pending } = this.ledger.get(name) ?? {};
    const recorded =
      pending?.proof && local.digest(pending.proof.path) === pending.proof.digest ? pending.entry : entry;
    const held = recorded?.files.size ? recorded : undefined;

    let base = held ?? pinned;
    if (held && pinned && !areSameFiles(held.files, pinned.files) && !hasStayed(local, held.files, pinned.files)) {
      // A folder that is committed moves with the lock, behind the ledger's back.
      const wasCutShort = pending !== undefined && recorded !== pending.entry;
      if (local.holdsAll(pinned.files) || (!wasCutShort && (await this.isTracked(name)))) base = pinned;
    }
    const files = [...(base?.files ?? [])];
    const present = files.filter(([path]) => local.files.has(path));
    const isUnlike =
      !held && present.length < files.length && !present.some(([path, { digest }]) => local.holds(path, digest));
    const isStranger = isUnlike && present.length > 0 && !(await this.isTracked(name));
    return {
      name,
      local,
      locked,
      base: present.length > 0 ? base : undefined,
      isKnown: held !== undefined,
      isStranger,
    };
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
  version(entry: LockEntry | undefined, from?: Upstream): Version {
    const read = async (path: string): Promise<Uint8Array> => {
      const { source, location, files } = entry!;
      const { digest } = files.get(path)!;
      const kept = this.originals.get(digest);
      if (kept) return kept;
      const upstream = from ?? (await this.upstream(entry!));
      const bytes = await upstream.read(location, path).catch((error) => {
        if (!SkillwayError.is(error, 'file-not-found')) throw error;
      });
      const exact = bytes && withDigest(bytes, digest);
      if (exact) return exact;
      const fault = bytes ? `has a ${path} whose digest is not the one expected` : `no longer has ${path}`;
      const hint = from ? 'Try again.' : '"skillway update" takes what it has now.';
      throw new SkillwayError('digest-mismatch', `${source} ${fault}.`, { hint });
    };
    return { files: entry?.files ?? new Map(), read };
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#upstreams.values()].map(async (upstream) => (await upstream).close()));
  }
}

/** Whether the folder is the version `from`, with none of the files that only `to` has. */
function hasStayed(local: LocalFolder, from: Files, to: Files): boolean {
  return local.holdsAll(from) && [...to.keys()].every((path) => from.has(path) || !local.files.has(path));
}
