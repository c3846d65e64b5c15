// What an MCP server and a web index have in common as sources: a list now, and files when they are needed.
import { dump } from 'js-yaml';
import pMap from 'p-map';
import { credentialsWarning } from '../catalog/exclusions.ts';
import { asManualOnly, isManualBy, POLICY_FILE } from '../catalog/policy-file.ts';
import { checkFileSize, fileNotFound } from '../catalog/refusals.ts';
import {
  type Entry,
  type FileContent,
  type Listing,
  MAIN_FILE,
  type ReadOptions,
  type Scan,
  type ScanOptions,
  type SkillFile,
  type Source,
} from '../catalog/source.ts';
import { labelOf } from '../client/http.ts';
import { type Diagnostic, explain, SkillwayError } from '../errors.ts';
import { Pace, sift } from '../pace.ts';
import { Poller, type PollOptions } from './poller.ts';

/** How many bytes of fetched files a source keeps. They are also what it can still serve while the server is down. */
export const KEPT_BYTES = 64 << 20;

const PARALLEL_POLICIES = 8;

export interface RemoteSkill {
  name: string;
  version: string;
  /** The main file if it is at hand; otherwise its header's fields, as the server lists them. */
  preview: Uint8Array | Record<string, unknown>;
  /** Its policy file is worth reading at a scan. Any other skill's is read when the skill is first used. */
  showsPolicy?: boolean;
  /** It is called for every read, so it must cache its answer. */
  files(): Promise<ServerFiles>;
}

export interface ServerFile extends SkillFile {
  read(): Promise<Uint8Array>;
  /** Set once its content is known to be a private key. */
  isKey?: boolean;
}

/** By path. */
export type ServerFiles = ReadonlyMap<string, ServerFile>;

export interface SkillFault {
  name: string;
  error: unknown;
}

export interface Remote {
  /** Its protocol cannot say which files are executable. */
  readonly lacksModes?: boolean;
  list(signal: AbortSignal): Promise<(RemoteSkill | SkillFault)[]>;
  close?(): Promise<void>;
}

/**
 * Paces the work on each skill of a long list. Most of that work is synchronous, and would otherwise block the thread.
 */
export function paced<Item, Result>(work: (item: Item) => Promise<Result>): (item: Item) => Promise<Result> {
  const pace = new Pace();
  return async (item) => {
    if (pace.due) await pace.rest();
    return work(item);
  };
}

export class ServerSource implements Source {
  readonly label: string;
  readonly origin: string;
  readonly lacksModes: boolean;
  readonly #remote: Remote;
  readonly #poller: Poller;
  readonly #closing = new AbortController();
  /** Skills whose files are no longer the listed ones. The catalog scans again when it learns of one. */
  readonly #stale = new Set<string>();
  /** The versions whose policy file has been found to keep them from models, by location. */
  readonly #manual = new Map<string, string>();
  #skills = new Map<string, RemoteSkill>();
  #entries = new Map<string, Entry>();

  /** `open` is given the signal of `close`. */
  constructor(url: URL, open: (closing: AbortSignal) => Remote, options: PollOptions) {
    this.label = labelOf(url);
    this.origin = url.origin;
    this.#poller = new Poller(options);
    this.#remote = open(this.#closing.signal);
    this.lacksModes = this.#remote.lacksModes ?? false;
  }

  async scan({ signal }: ScanOptions = {}): Promise<Scan> {
    const listed = await this.#remote.list(AbortSignal.any([this.#closing.signal, ...(signal ? [signal] : [])]));
    const skills = new Map<string, RemoteSkill>();
    const diagnostics: Diagnostic[] = [];
    const pace = new Pace();
    for (const skill of listed) {
      if (pace.due) await pace.rest();
      // The first skill by path keeps the plain id. A tilde sorts last and is not part of an id, so the server's own
      // ids are kept.
      const location = `${skill.name.includes('/') ? '~' : ''}${skill.name}/${MAIN_FILE}`;
      if ('error' in skill) diagnostics.push(this.#diagnosticOf(skill));
      else if (!skills.has(location)) skills.set(location, skill);
      else
        diagnostics.push(
          this.#diagnosticOf({
            ...skill,
            error: new SkillwayError('duplicate-name', 'The server lists two skills of this name.'),
          }),
        );
    }
    const withPolicy = await sift([...skills], ([location, skill]) => skill.showsPolicy || this.#manual.has(location));
    await pMap(withPolicy, (pair) => this.#readPolicy(...pair).catch(() => {}), { concurrency: PARALLEL_POLICIES });
    const entries = new Map<string, Entry>();
    for (const [location, { version }] of skills) {
      const entry = { location, version };
      entries.set(location, this.#manual.get(location) === version ? asManualOnly(entry) : entry);
      if (pace.due) await pace.rest();
    }
    [this.#skills, this.#entries] = [skills, entries];
    this.#stale.clear();
    return { entries: [...entries.values()], diagnostics };
  }

  /** Tells whether the skill has only now turned out to be manual-only. */
  async #readPolicy(location: string, skill: RemoteSkill): Promise<boolean> {
    if (this.#manual.get(location) === skill.version) return false;
    const isManual = await isManualBy((await skill.files()).get(POLICY_FILE), (file) => file.read());
    if (isManual) this.#manual.set(location, skill.version);
    return isManual;
  }

  #diagnosticOf({ name, error }: SkillFault): Diagnostic {
    const code = SkillwayError.is(error) ? error.code : 'unreadable';
    const message = `${JSON.stringify(name.slice(0, 200))} is not loaded. ${explain(error)}`;
    return { code, severity: 'error', message, path: this.label };
  }

  async preview(entries: readonly Entry[]): Promise<Uint8Array[]> {
    const [previews, pace] = [[] as Uint8Array[], new Pace()];
    for (const { preview } of entries.map(({ location }) => this.#skills.get(location)!)) {
      previews.push(
        preview instanceof Uint8Array ? preview : Buffer.from(`---\n${dump(preview, { lineWidth: -1 })}---\n`),
      );
      if (pace.due) await pace.rest();
    }
    return previews;
  }

  files(entry: Entry): Promise<Listing> {
    return this.#using(entry, async (skill) => {
      const listing: Listing = { files: [], diagnostics: [] };
      for (const { path, size, digest, executable, isKey } of (await skill.files()).values()) {
        if (isKey) listing.diagnostics.push(credentialsWarning(`${skill.name}/${path}`));
        else listing.files.push({ path, size, digest: () => digest, ...(executable && { executable }) });
      }
      return listing;
    });
  }

  read(entry: Entry, path: string, options?: ReadOptions): Promise<FileContent> {
    return this.#using(entry, async (skill) => {
      const file = (await skill.files()).get(path);
      if (!file) throw fileNotFound(path);
      checkFileSize(path, file.size, options);
      const bytes = await file.read();
      if (file.isKey)
        throw new SkillwayError(
          'file-not-found',
          `${JSON.stringify(path)} is left out, as it holds a private key or a token.`,
        );
      // A copy, as the caller may change it and the original is kept.
      return { bytes: new Uint8Array(bytes), isCurrent: () => this.isCurrent(entry) };
    });
  }

  async #using<Result>({ location }: Entry, work: (skill: RemoteSkill) => Promise<Result>): Promise<Result> {
    const skill = this.#skills.get(location);
    if (!skill) throw fileNotFound(MAIN_FILE);
    const checked = async (): Promise<Result> => {
      if (await this.#readPolicy(location, skill)) this.#stale.add(location);
      return work(skill);
    };
    return checked().catch((error) => {
      if (SkillwayError.is(error, 'digest-mismatch') || SkillwayError.is(error, 'gone')) this.#stale.add(location);
      throw error;
    });
  }

  isCurrent({ location, version }: Entry): boolean {
    return this.#entries.get(location)?.version === version && !this.#stale.has(location);
  }

  watch(onChange: () => void): void {
    this.#poller.start(onChange);
  }

  async close(): Promise<void> {
    this.#poller.stop();
    this.#closing.abort();
    await this.#remote.close?.();
  }
}
