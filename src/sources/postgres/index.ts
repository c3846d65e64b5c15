import { setImmediate } from 'node:timers/promises';
import { holdsCredentials, isCredentialPath } from '../../catalog/credentials.ts';
import type { Provenance } from '../../catalog/provenance.ts';
import { checkFileSize, fileNotFound } from '../../catalog/refusals.ts';
import type { FileContent, Listing, ReadOptions, Scan, Source } from '../../catalog/source.ts';
import { fetchBlobs, inBatches, inflateBlob } from '../../database/blobs.ts';
import { Database } from '../../database/database.ts';
import { DatabaseDown } from '../../database/failure.ts';
import { fetchVectors } from '../../database/vectors.ts';
import { type Diagnostic, SkillwayError } from '../../errors.ts';
import { follow } from './follow.ts';
import { Replica } from './replica.ts';
import { hold, holdSkills, type StoredFile, type StoredSkill } from './stored-skill.ts';

/** The newest version that `publish` has stored. Watched, it holds the files too, and serves them through an outage. */
export function postgresSource(url: string): Source {
  return new PostgresSource(new Database(url));
}

const secrets = new WeakMap<StoredFile, boolean>();

/**
 * An earlier release knew fewer kinds of credential file, and stored the others. A file's content is checked once it
 * has been fetched.
 */
function isSecret(file: StoredFile, deflated = file.deflated): boolean {
  const { path, size } = file;
  if (deflated && !secrets.has(file))
    secrets.set(
      file,
      holdsCredentials(path, size, () => inflateBlob(deflated, size)),
    );
  return secrets.get(file) || isCredentialPath(path);
}

class PostgresSource implements Source {
  readonly label: string;
  readonly #database: Database;
  readonly #replica: Replica;
  readonly #closing = new AbortController();
  #isWatched = false;
  /** Whether the catalog's last attempt to read the database failed. */
  #isDown = false;

  constructor(database: Database) {
    this.label = database.label;
    this.#database = database;
    this.#replica = new Replica(database);
  }

  async scan(): Promise<Scan> {
    await this.#noteFailure(this.#replica.catchUp({ holdFiles: this.#isWatched }));
    this.#isDown = false;
    const message = 'Nothing has been published here yet. Run "skillway publish DIR --to URL".';
    const empty: Diagnostic = { code: 'nothing-published', severity: 'warning', message, path: this.label };
    return { entries: [...this.#replica.skills.values()], diagnostics: this.#replica.head ? [] : [empty] };
  }

  async preview(skills: readonly StoredSkill[]): Promise<Uint8Array[]> {
    const mains: Uint8Array[] = [];
    for (const batch of inBatches(skills.map(({ main }) => main))) {
      await this.#noteFailure(hold(this.#database, batch));
      mains.push(...batch.map(({ deflated, size }) => inflateBlob(deflated!, size)));
      await setImmediate();
    }
    return mains;
  }

  async files({ files }: StoredSkill): Promise<Listing> {
    return {
      files: files
        .filter((file) => !isSecret(file))
        .map(({ path, size, digest, executable }) => ({
          path,
          size,
          ...(executable && { executable }),
          digest: () => digest,
        })),
      diagnostics: [],
    };
  }

  async read(skill: StoredSkill, path: string, options?: ReadOptions): Promise<FileContent> {
    const file = skill.find(path);
    if (!file) throw fileNotFound(path);
    checkFileSize(path, file.size, options);
    const deflated = file.deflated ?? (await this.#fetch(file));
    if (isSecret(file, deflated)) throw fileNotFound(path);
    // Callers keep `isCurrent` for long, and it must not keep the skill's files.
    const { location, version } = skill;
    return {
      bytes: inflateBlob(deflated, file.size),
      isCurrent: () => this.#replica.skills.get(location)?.version === version,
    };
  }

  provenance(skill: StoredSkill): Provenance | undefined {
    return skill.provenance;
  }

  /**
   * Rejects during an outage, so that the vectors are requested again. After any other failure, they are built locally.
   */
  vectors(model: string, keys: string[]): Promise<Map<string, Uint8Array>> {
    return fetchVectors(this.#database, model, keys).catch((error: unknown) => {
      if (error instanceof DatabaseDown) throw error;
      return new Map();
    });
  }

  watch(onChange: () => void): void {
    this.#isWatched = true;
    // The first version is in service already, and its files follow in the background.
    let holding: Promise<unknown> | undefined;
    follow(
      this.#database,
      {
        onNotified: onChange,
        onPolled: (head) => {
          if (this.#isDown || head?.digest !== this.#replica.head?.digest) onChange();
          holding ??= holdSkills(this.#database, this.#replica.skills.values()).catch(() => (holding = undefined));
        },
        onUnreachable: () => this.#isDown || onChange(),
      },
      this.#closing.signal,
    );
  }

  close(): Promise<void> {
    this.#closing.abort();
    return this.#database.close();
  }

  /** The message may go to a remote caller, who must not learn where the database is. */
  async #fetch(file: StoredFile): Promise<Buffer> {
    const message = 'The file cannot be read while the database is down.';
    const down = (cause?: unknown): never => {
      throw new SkillwayError('source-down', message, { hint: 'Try again shortly.', cause });
    };
    // A watcher will tell when it is back, so no request need wait for a timeout.
    if (this.#isDown && this.#isWatched) down();
    return (await fetchBlobs(this.#database, [file]).catch(down))[0];
  }

  #noteFailure(work: Promise<void>): Promise<void> {
    return work.catch((error: unknown) => {
      this.#isDown = true;
      throw error;
    });
  }
}
