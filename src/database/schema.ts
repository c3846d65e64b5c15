import type { ClientBase } from 'pg';
import { SkillwayError } from '../errors.ts';

/** Each version of the catalog is announced here as it is committed. */
export const CHANNEL = 'skillway_versions';

/** The key of the advisory lock that migrations take turns at: "skillway" in ASCII. */
const MIGRATION_LOCK = '8316857158296641913';

/** Step `n` takes the schema from version `n` to the next. A released step never changes. */
const MIGRATIONS = [
  `create table skillway.schema (version integer not null);
   insert into skillway.schema values (0);

   create table skillway.blobs (digest text collate "C" primary key, bytes bytea not null);

   create table skillway.manifests (digest text collate "C" primary key, files json not null);

   create table skillway.versions (
     number integer primary key,
     digest text not null,
     published_at timestamptz not null default clock_timestamp(),
     published_by text not null default current_user,
     message text,
     restores integer references skillway.versions,
     skills integer not null,
     added integer not null,
     changed integer not null,
     removed integer not null
   );

   -- A skill is in the versions from "since" up to, but not including, "until".
   create table skillway.entries (
     location text collate "C" not null,
     since integer not null references skillway.versions,
     until integer references skillway.versions,
     name text not null,
     manifest text collate "C" not null references skillway.manifests,
     main text collate "C" not null references skillway.blobs,
     main_size integer not null,
     primary key (since, location)
   );
   create unique index on skillway.entries (location) where until is null;
   create index on skillway.entries (until) where until is not null;

   create table skillway.usage (
     day date not null,
     event text not null,
     subject text collate "C" not null,
     count bigint not null,
     primary key (day, event, subject)
   );`,
];

/** Brings the schema up to date. One that is so already is only read, so a replica needs no right to change it. */
export async function migrate(client: ClientBase): Promise<void> {
  if ((await versionOf(client)) === MIGRATIONS.length) return;
  // Taken before the transaction begins, so that the transaction sees all that the lock's last holder made.
  await client.query('select pg_advisory_lock($1)', [MIGRATION_LOCK]);
  await client.query('begin');
  // "if not exists" would ask for the right to create a schema even where an administrator has made this one.
  const { rows } = await client.query(`select to_regnamespace('skillway') as found`);
  if (!rows[0].found) await client.query('create schema skillway');
  for (const step of MIGRATIONS.slice(await versionOf(client))) await client.query(step);
  await client.query('update skillway.schema set version = $1', [MIGRATIONS.length]);
  await client.query('commit');
  await client.query('select pg_advisory_unlock($1)', [MIGRATION_LOCK]);
}

async function versionOf(client: ClientBase): Promise<number> {
  const table = await client.query(`select to_regclass('skillway.schema') as found`);
  if (!table.rows[0].found) return 0;
  const [{ version }] = (await client.query('select version from skillway.schema')).rows;
  if (version <= MIGRATIONS.length) return version;
  const message = `The database has schema version ${version}, and this skillway knows up to ${MIGRATIONS.length}.`;
  throw new SkillwayError('newer-schema', message, { hint: 'Upgrade skillway.' });
}
