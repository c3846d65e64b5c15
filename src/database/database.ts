import { Socket } from 'node:net';
import type { ClientBase, ClientConfig, Pool, QueryResultRow } from 'pg';
import { SkillwayError } from '../errors.ts';
import { isUpToDate, migrate } from './schema.ts';
import { labelOf } from './url.ts';

const MOST_CONNECTIONS = 4;
const CONNECT_TIMEOUT_MS = 5000;
const QUERY_TIMEOUT_MS = 20_000;
/** Long, since a statement may wait for the whole of another process's transaction. */
const TRANSACTION_QUERY_TIMEOUT_MS = 600_000;

/** Whatever the server's defaults: a commit is on disk, and a client that hangs does not keep its locks. */
const BEGIN = `
  begin isolation level read committed;
  set local idle_in_transaction_session_timeout = '2min';
  select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off'`;

/** A database, or a transaction in one. */
export interface Session {
  query<Row extends QueryResultRow>(text: string, values?: unknown[], timeoutMs?: number): Promise<Row[]>;
}

/** A few connections, each made when it is first needed. Whatever fails is a `SkillwayError` without the password. */
export class Database implements Session {
  readonly label: string;
  readonly #config: ClientConfig;
  /** The driver leaves one open after a failed sign-in, and waits for a server that may never answer. */
  readonly #sockets = new Set<Socket>();
  #pool: Promise<Pool> | undefined;
  /** Once only: a replica must not make an empty schema in a database that is being restored. */
  #isMigrated = false;
  #closed: Promise<void> | undefined;

  constructor(url: string) {
    this.label = labelOf(url);
    this.#config = {
      connectionString: url.trim(),
      fallback_application_name: 'skillway',
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: QUERY_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      stream: () => {
        const socket: Socket = new Socket().on('close', () => this.#sockets.delete(socket));
        this.#sockets.add(socket);
        return socket;
      },
    };
  }

  query<Row extends QueryResultRow>(text: string, values?: unknown[], timeoutMs?: number): Promise<Row[]> {
    return this.#use(async (client) => {
      await this.#migrate(client);
      return sessionOf(client, QUERY_TIMEOUT_MS).query<Row>(text, values, timeoutMs);
    });
  }

  /** A dry run is rolled back, and so is any migration that it needed. */
  transaction<Result>(work: (session: Session) => Promise<Result>, { dryRun = false } = {}): Promise<Result> {
    return this.#use(async (client) => {
      if (!dryRun) await this.#migrate(client);
      const session = sessionOf(client, TRANSACTION_QUERY_TIMEOUT_MS);
      const isBehind = dryRun && !(await isUpToDate(client));
      await client.query(BEGIN);
      if (isBehind) await migrate(client);
      const result = await work(session);
      await session.query(dryRun ? 'rollback' : 'commit');
      return result;
    });
  }

  /** Calls `hear` for each notification. Resolves when its connection is lost or the database is closed. */
  async listen(channel: string, hear: () => void): Promise<void> {
    const { Client } = await import('pg');
    if (this.#closed) return;
    const client = new Client(this.#config).on('notification', hear);
    const lost = new Promise((resolve) => client.on('error', resolve).on('end', () => resolve(undefined)));
    // A standby refuses to listen, and is no reason to fail.
    await client
      .connect()
      .then(() => client.query(`listen ${channel}`))
      .then(
        () => lost,
        () => {},
      );
    client.connection.stream.destroy();
  }

  /** Gives up on whatever is under way. */
  close(): Promise<void> {
    return (this.#closed ??= Promise.resolve(this.#pool).then((pool) => {
      void pool?.end();
      for (const socket of this.#sockets) socket.destroy();
    }));
  }

  async #migrate(client: ClientBase): Promise<void> {
    if (!this.#isMigrated && !(await isUpToDate(client))) {
      await client.query(BEGIN);
      await migrate(client);
      await client.query('commit');
    }
    this.#isMigrated = true;
  }

  async #use<Result>(work: (client: ClientBase) => Promise<Result>): Promise<Result> {
    let client;
    try {
      if (this.#closed) throw new Error('It has been closed');
      client = await (await (this.#pool ??= this.#openPool())).connect();
      const result = await work(client);
      client.release();
      return result;
    } catch (error) {
      // Ending the connection also ends its transaction.
      client?.release(true);
      throw SkillwayError.is(error) ? error : this.#failure(error as NodeJS.ErrnoException);
    }
  }

  async #openPool(): Promise<Pool> {
    const { Pool } = await import('pg');
    // A lost connection is also emitted, which would end the process. The query that meets it reports it.
    return new Pool({ ...this.#config, max: MOST_CONNECTIONS, allowExitOnIdle: true })
      .on('connect', (client) => client.on('error', () => {}))
      .on('error', () => {});
  }

  /** The driver's error is not kept as the cause, since it can hold the client, and so the password. */
  #failure({ message, code = '' }: NodeJS.ErrnoException): SkillwayError {
    const hint = /client password must be/.test(message) ? HINTS['28P01'] : HINTS[code];
    const reason = (message || code).replace(/\.$/, '');
    return new SkillwayError('database-failed', `Cannot use ${this.label}: ${reason}.`, { hint });
  }
}

/** Opens a database for the time of one transaction. */
export async function inTransaction<Result>(
  url: string,
  work: (session: Session) => Promise<Result>,
  options?: { dryRun?: boolean },
): Promise<Result> {
  const database = new Database(url);
  return database.transaction(work, options).finally(() => database.close());
}

/** By the system's error code, or by PostgreSQL's SQLSTATE. */
const HINTS: Record<string, string | undefined> = {
  ECONNREFUSED: 'Is PostgreSQL running there?',
  '28P01': 'Give the right password in the URL, or in PGPASSWORD.',
  '3D000': 'Create the database first; skillway makes its own tables.',
  '42501': 'docs/postgres.md lists the rights that each role needs.',
};

function sessionOf(client: ClientBase, usualTimeoutMs: number): Session {
  return {
    async query<Row extends QueryResultRow>(text: string, values?: unknown[], timeoutMs = usualTimeoutMs) {
      const query = { text, values, query_timeout: timeoutMs };
      return (await client.query<Row>(query)).rows;
    },
  };
}
