// The stored form of a catalog, which `publish` writes and replicas read.
import { digestOf } from '../catalog/digest.ts';
import type { Session } from './database.ts';

/** Each version is announced here as it is committed. */
export const CHANNEL = 'skillway_versions';

const HEAD_TIMEOUT_MS = 3000;

export interface Head {
  /** Counts from 1, without gaps. */
  number: number;
  /** Of the content alone, so a rollback has the digest of the version that it restores. */
  digest: string;
}

/** One skill in a run of versions. */
export interface EntryRow {
  location: string;
  /** Of `files`. */
  digest: string;
  /** Its `SkillFile`s as JSON, sorted by path. */
  files: string;
}

export function digestOfVersion(skills: Iterable<Pick<EntryRow, 'location' | 'digest'>>): string {
  const lines = Array.from(skills, ({ location, digest }) => `${location}\0${digest}\0`);
  return digestOf(lines.sort().join(''));
}

/** The newest version, which is the one in service. */
export async function readHead(session: Session): Promise<Head | undefined> {
  const newest = 'select number, digest from skillway.versions order by number desc limit 1';
  return (await session.query<Head>(newest, [], HEAD_TIMEOUT_MS))[0];
}

/** The skills of a version; with `after`, only those that an earlier version did not have as they are. */
export function readEntries(session: Session, version: number, after = 0): Promise<EntryRow[]> {
  return session.query(
    `select location, digest, files from skillway.entries
     where since > $2 and since <= $1 and (until is null or until > $1)`,
    [version, after],
  );
}

/** The locations that were changed or removed after one version, up to another. */
export async function readEnded(session: Session, version: number, after: number): Promise<string[]> {
  const ended = 'select location from skillway.entries where until > $2 and until <= $1';
  return (await session.query<EntryRow>(ended, [version, after])).map(({ location }) => location);
}
