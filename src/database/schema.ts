import type { ClientBase } from 'pg';
import { SkillwayError } from '../errors.ts';

/** The key of the advisory lock that lets only one process migrate at a time. */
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

  `-- "since" and "restores" may name a version that has been dropped.
   alter table skillway.versions add publisher text, drop constraint versions_restores_fkey;
   alter table skillway.entries add publisher text, add name text, add provenance json,
     drop constraint entries_since_fkey;

   -- The vector of one text of a main file. "key" stands for the text, and both it and "vector" are as in the cache.
   -- "blob" is null for a text that every catalog needs.
   create table skillway.vectors (
     model text collate "C" not null,
     key text collate "C" not null,
     blob text collate "C" references skillway.blobs on delete cascade,
     vector bytea not null,
     unique (key, model, blob)
   );
   create index on skillway.vectors (blob);`,
];

export const SCHEMA_VERSION = MIGRATIONS.length;

/** Statements that give each role the same rights on the new tables as it has on `skillway.blobs`. */
const CARRIED_GRANTS = `
  select format('grant %s on skillway.%I to %s', privilege_type, tablename,
    case when grantee = 0 then 'public' else grantee::regrole::text end) as statement
  from pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner))), pg_tables
  where pg_class.oid = 'skillway.blobs'::regclass and schemaname = 'skillway' and tablename <> all($1)`;

/** Call it first in a transaction. Processes that start together take turns, and all but one find nothing to do. */
export async function migrate(client: ClientBase): Promise<void> {
  await client.query('select pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
  const steps = MIGRATIONS.slice(await schemaVersionOf(client));
  if (steps.length === 0) return;
  // "if not exists" would need the right to create a schema even where an administrator has made this one.
  const { rowCount } = await client.query(`select from pg_namespace where nspname = 'skillway'`);
  if (rowCount === 0) await client.query('create schema skillway');
  const { rows: tables } = await client.query(`select tablename from pg_tables where schemaname = 'skillway'`);
  for (const step of steps) await client.query(step);
  if (steps.length < SCHEMA_VERSION) {
    const { rows: grants } = await client.query(CARRIED_GRANTS, [tables.map(({ tablename }) => tablename)]);
    for (const { statement } of grants) await client.query(statement);
  }
  await client.query('update skillway.schema set version = $1', [SCHEMA_VERSION]);
}

/** Only reads. It is 0 without a schema, and while a restore has made the tables but not yet filled them. */
export async function schemaVersionOf(client: ClientBase): Promise<number> {
  const { rowCount } = await client.query(
    `select from pg_tables where (schemaname, tablename) = ('skillway', 'schema')`,
  );
  if (rowCount === 0) return 0;
  const version: number = (await client.query('select version from skillway.schema')).rows[0]?.version ?? 0;
  if (version <= SCHEMA_VERSION) return version;
  const message = `The database has schema version ${version}, and this skillway knows up to ${SCHEMA_VERSION}.`;
  throw new SkillwayError('newer-schema', message, { hint: 'Upgrade skillway.' });
}
