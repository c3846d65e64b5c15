import type { ClientBase, QueryResultRow } from 'pg';
import { SkillwayError } from '../errors.ts';
import { Connections } from './connections.ts';
import { failureOf } from './failure.ts';
import { migrate, SCHEMA_VERSION, schemaVersionOf } from './schema.ts';
import { labelOf } from './url.ts';

/** Long, since a statement may wait for the whole of another process's transaction. */
const TRANSACTION_QUERY_TIMEOUT_MS = 600_000;

/** Overrides the server's defaults, so that a commit is on disk and a client that hangs does not keep its locks. */
const BEGIN = `
  begin isolation level read committed;
  set local idle_in_transaction_session_timeout = '2min';
  select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off'`;

/** A database, or a transaction in one. */
export interface Queryable {
  query<Row extends QueryResultRow>(text: string, values?: unknown[], timeoutMs?: number): Promise<Row[]>;
}

/** Only `write` creates or migrates the schema. Whatever fails is a `SkillwayError` without the password. */
export class Database implements Queryable {
  readonly label: string;
  readonly #connections: Connections;
  #hasSchema = false;

  constructor(url: string) {
    this.label = labelOf(url);
    this.#connections = new Connections(url);
  }

  /** It is 0 for a database without a schema. One that is newer than this release fails with `newer-schema`. */
  schemaVersion(): Promise<number> {
    return this.#use(schemaVersionOf);
  }

  /** Readers ask this before they query. Once it is true, the database is not asked again. */
  async hasSchema(): Promise<boolean> {
    return (this.#hasSchema ||= (await this.schemaVersion()) > 0);
  }

  query<Row extends QueryResultRow>(text: string, values?: unknown[], timeoutMs?: number): Promise<Row[]> {
    return this.#use((client) => sessionOf(client).query<Row>(text, values, timeoutMs));
  }

  /** One transaction on the newest schema. A dry run is rolled back, and so is any migration that it needed. */
  write<Result>(work: (session: Queryable) => Promise<Result>, { dryRun = false } = {}): Promise<Result> {
    return this.#use(async (client) => {
      const session = sessionOf(client, TRANSACTION_QUERY_TIMEOUT_MS);
      const isBehind = (await schemaVersionOf(client)) < SCHEMA_VERSION;
      await session.query(BEGIN);
      if (isBehind) await migrate(client);
      // A migration locks readers out, so commit it at once and do the work in a second transaction.
      if (isBehind && !dryRun) await session.query(`commit; ${BEGIN}`);
      const result = await work(session);
      await session.query(dryRun ? 'rollback' : 'commit');
      return result;
    });
  }

  /** Calls `hear` for each notification. Resolves when its connection is lost, and at once on a standby. */
  async listen(channel: string, hear: () => void): Promise<void> {
    const [{ standby }] = await this.query('select pg_is_in_recovery() as standby');
    if (standby) return;
    const client = (await this.#connections.take()).on('notification', hear);
    const lost = new Promise((resolve) => client.on('error', resolve).on('end', () => resolve(undefined)));
    // Some poolers refuse to listen, which is no reason to fail.
    await client.query(`listen ${channel}`).then(
      () => lost,
      () => {},
    );
    client.release(true);
  }

  /** Aborts any running queries. */
  close(): Promise<void> {
    return this.#connections.close();
  }

  async #use<Result>(work: (client: ClientBase) => Promise<Result>): Promise<Result> {
    let client;
    try {
      client = await this.#connections.take();
      const result = await work(client);
      client.release();
      return result;
    } catch (error) {
      // Ending the connection also ends its transaction.
      client?.release(true);
      throw SkillwayError.is(error) ? error : failureOf(this.label, error as NodeJS.ErrnoException);
    }
  }
}

/** Opens a database, runs `work`, and closes it. */
export async function withDatabase<Result>(
  url: string,
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const database = new Database(url);
  return work(database).finally(() => database.close());
}

function sessionOf(client: ClientBase, usualTimeoutMs?: number): Queryable {
  return {
    async query<Row extends QueryResultRow>(text: string, values?: unknown[], timeoutMs = usualTimeoutMs) {
      const query = { text, values, query_timeout: timeoutMs };
      return (await client.query<Row>(query)).rows;
    },
  };
}
