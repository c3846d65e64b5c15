// The stored form of a catalog, which `publish` writes and replicas read.
import { digestOf } from '../catalog/digest.ts';
import type { Provenance } from '../catalog/provenance.ts';
import type { SkillFile } from '../catalog/source.ts';
import type { Database, Queryable } from './database.ts';

/** Each version is announced here as it is committed. */
export const CHANNEL = 'skillway_versions';

const HEAD_TIMEOUT_MS = 3000;

export interface Head {
  /** Counts from 1. Only the oldest versions are ever dropped, so there are no gaps. */
  number: number;
  /** Of the content alone, so a rollback has the digest of the version that it restores. */
  digest: string;
}

/** One skill in a run of versions. */
export interface EntryRow {
  location: string;
  /** See `digestOfEntry`. */
  digest: string;
  /** Its `SkillFile`s as JSON, sorted by path. */
  files: string;
  /** Where the publisher's lock says that it came from. */
  provenance?: Provenance | null;
}

/** A new source or commit is a change too, so that replicas learn of it. */
export function digestOfEntry({ files, provenance }: Pick<EntryRow, 'files' | 'provenance'>): string {
  return digestOf(provenance ? files + JSON.stringify([provenance.source, provenance.commit]) : files);
}

/** A skill's digest is over this text, so its form never changes. The files come sorted by path. */
export function filesText(files: Iterable<SkillFile>): string {
  return JSON.stringify(
    Array.from(files, ({ path, size, digest, executable }) => ({
      path,
      size,
      digest,
      executable: executable || undefined,
    })),
  );
}

export function digestOfVersion(skills: Iterable<Pick<EntryRow, 'location' | 'digest'>>): string {
  const lines = Array.from(skills, ({ location, digest }) => `${location}\0${digest}\0`);
  return digestOf(lines.sort().join(''));
}

/** The newest version, which is the one in service. */
export async function readHead(database: Database): Promise<Head | undefined> {
  if (!(await database.hasSchema())) return undefined;
  const newest = 'select number, digest from skillway.versions order by number desc limit 1';
  return (await database.query<Head>(newest, [], HEAD_TIMEOUT_MS))[0];
}

/** The skills of a version; with `after`, only those that an earlier version did not have as they are. */
export function readEntries<Row extends EntryRow>(session: Queryable, version: number, after = 0): Promise<Row[]> {
  return session.query(
    `select * from skillway.entries
     where since > $2 and since <= $1 and (until is null or until > $1)`,
    [version, after],
  );
}

/** The locations that were changed or removed after one version, up to another. */
export async function readEnded(session: Queryable, version: number, after: number): Promise<string[]> {
  const ended = 'select location from skillway.entries where until > $2 and until <= $1';
  return (await session.query<EntryRow>(ended, [version, after])).map(({ location }) => location);
}
