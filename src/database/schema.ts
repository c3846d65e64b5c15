import type { ClientBase } from 'pg';
import { SkillwayError } from '../errors.ts';

/** The key of the advisory lock that migrations take turns at. */
const MIGRATION_LOCK = '8316857158296641913';

/** Step `n` takes the schema from version `n` to the next. A released step never changes. */
const MIGRATIONS = [
  `create table skillway.schema (version integer not null);
   insert into skillway.schema values (0);

   create table skillway.blobs (digest text collate "C" primary key, deflated bytea not null);
   alter table skillway.blobs alter deflated set storage external;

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
     digest text not null,
     files text not null,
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

/** Only reads, so a replica of a schema that is up to date needs no right to change it. */
export async function isUpToDate(client: ClientBase): Promise<boolean> {
  return (await versionOf(client)) === MIGRATIONS.length;
}

/** Call it first in a transaction. Processes that start together take turns, and all but one find nothing to do. */
export async function migrate(client: ClientBase): Promise<void> {
  await client.query('select pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
  const steps = MIGRATIONS.slice(await versionOf(client));
  if (steps.length === 0) return;
  // "if not exists" would need the right to create a schema even where an administrator has made this one.
  const { rowCount } = await client.query(`select from pg_namespace where nspname = 'skillway'`);
  if (rowCount === 0) await client.query('create schema skillway');
  for (const step of steps) await client.query(step);
  await client.query('update skillway.schema set version = $1', [MIGRATIONS.length]);
}

async function versionOf(client: ClientBase): Promise<number> {
  const { rowCount } = await client.query(
    `select from pg_tables where (schemaname, tablename) = ('skillway', 'schema')`,
  );
  if (rowCount === 0) return 0;
  const [{ version }] = (await client.query('select version from skillway.schema')).rows;
  if (version <= MIGRATIONS.length) return version;
  const message = `The database has schema version ${version}, and this skillway knows up to ${MIGRATIONS.length}.`;
  throw new SkillwayError('newer-schema', message, { hint: 'Upgrade skillway.' });
}
