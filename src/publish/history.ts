import type { Queryable } from '../database/database.ts';
import { CHANNEL, digestOfVersion, type EntryRow, type Head, readEntries } from '../database/versions.ts';

/** The key of the advisory lock that lets only one publisher work at a time. */
const PUBLISH_LOCK = '8316857158296641914';

export interface Version extends Head {
  /** ISO 8601, in UTC. */
  publishedAt: string;
  /** The database role. */
  publishedBy: string;
  /** Whose part of the catalog it changed. Absent for a version from before there were publishers. */
  publisher?: string;
  message?: string;
  /** The version that a rollback brought back. */
  restores?: number;
  /** How many skills it has; and how many it added, changed and removed. */
  skills: number;
  added: number;
  changed: number;
  removed: number;
}

/** How many versions were deleted, and how many files that only they held. */
export interface Dropped {
  versions: number;
  files: number;
}

export interface PublishResult {
  /** The version in service afterwards. It is new unless all three lists are empty. */
  version: Version;
  /** Locations, sorted. */
  added: string[];
  changed: string[];
  removed: string[];
  /** Present with `keep`. */
  dropped?: Dropped;
}

/** Both fields are null for a skill from schema version 1, until a publisher adopts it. */
export interface OwnedEntry extends EntryRow {
  publisher: string | null;
  name: string | null;
}

export type Entries = Map<string, OwnedEntry>;

/** The newest first. It also reads schema version 1, which has no column for the publisher. */
export async function readVersions(session: Queryable, limit?: number): Promise<Version[]> {
  const rows = await session.query<{ version: Version }>(
    `select json_strip_nulls(json_build_object(
       'number', number, 'digest', digest,
       'publishedAt', to_char(published_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
       'publishedBy', published_by, 'publisher', to_json(versions) ->> 'publisher',
       'message', message, 'restores', restores,
       'skills', skills, 'added', added, 'changed', changed, 'removed', removed)) as version
     from skillway.versions order by number desc limit $1`,
    [limit],
  );
  return rows.map(({ version }) => version);
}

export async function entriesOf(session: Queryable, version: number): Promise<Entries> {
  return new Map((await readEntries<OwnedEntry>(session, version)).map((entry) => [entry.location, entry]));
}

/**
 * Waits until no other publisher is at work, and returns the skills that are being served. They cannot change during
 * this transaction.
 */
export async function takeTurn(session: Queryable): Promise<Entries> {
  await session.query('select pg_advisory_xact_lock($1)', [PUBLISH_LOCK]);
  const [head] = await readVersions(session, 1);
  return entriesOf(session, head?.number ?? 0);
}

/** Stores what differs between the skills in service and the `next`, as a version. With `keep`, drops older ones. */
export async function addVersion(
  session: Queryable,
  present: Entries,
  next: Entries,
  {
    publisher,
    message,
    restores,
    keep,
  }: Pick<OwnedEntry, 'publisher'> & { message?: string; restores?: number; keep?: number },
): Promise<PublishResult> {
  const differing = [...next.keys()].filter((at) => next.get(at)!.digest !== present.get(at)?.digest).sort();
  const added = differing.filter((location) => !present.has(location));
  const changed = differing.filter((location) => present.has(location));
  const removed = [...present.keys()].filter((location) => !next.has(location)).sort();

  if (differing.length + removed.length > 0) {
    const [{ number }] = await session.query<Head>(
      `insert into skillway.versions (number, digest, publisher, message, restores, skills, added, changed, removed)
       select coalesce(max(number), 0) + 1, $1, $2, $3, $4, $5, $6, $7, $8 from skillway.versions returning number`,
      [
        digestOfVersion(next.values()),
        publisher,
        message,
        restores,
        next.size,
        added.length,
        changed.length,
        removed.length,
      ],
    );
    await session.query('update skillway.entries set until = $1 where until is null and location = any($2)', [
      number,
      [...changed, ...removed],
    ]);
    await session.query(
      `insert into skillway.entries (since, location, digest, files, publisher, name, provenance)
       select $1, * from json_to_recordset($2)
         as entry (location text, digest text, files text, publisher text, name text, provenance json)`,
      [number, JSON.stringify(differing.map((location) => next.get(location)))],
    );
    await session.query(`notify ${CHANNEL}`);
  }
  const [version] = await readVersions(session, 1);
  return { version, added, changed, removed, ...(keep && { dropped: await keepNewest(session, keep) }) };
}

/** Call it while holding the publish lock. A deleted file's vectors are deleted with it. */
export async function keepNewest(session: Queryable, keep: number): Promise<Dropped> {
  const lastDropped = '(select max(number) - $1::bigint from skillway.versions)';
  const count = async (deletion: string, values?: unknown[]): Promise<number> =>
    (await session.query(`with gone as (${deletion} returning 1) select count(*)::integer from gone`, values))[0].count;
  await session.query(`delete from skillway.entries where until - 1 <= ${lastDropped}`, [keep]);
  const versions = await count(`delete from skillway.versions where number <= ${lastDropped}`, [keep]);
  if (versions === 0) return { versions, files: 0 };
  const files = await count(
    `delete from skillway.blobs where digest in (
       select digest from skillway.blobs except
       select file ->> 'digest' from skillway.entries, json_array_elements(files::json) as file)`,
  );
  return { versions, files };
}
