import type { ClientBase, Pool, QueryResultRow } from 'pg';
import { explain, SkillwayError } from '../errors.ts';
import { migrate } from './schema.ts';
import { labelOf } from './url.ts';

const CONNECT_TIMEOUT_MS = 5000;

/** A few connections to one database, each made when it is first needed. */
export class Database {
  readonly label: string;
  readonly #url: string;
  #pool: Promise<Pool> | undefined;

  constructor(url: string) {
    this.label = labelOf(url);
    this.#url = url.trim();
  }

  query<Row extends QueryResultRow>(text: string, values?: unknown[]): Promise<Row[]> {
    return this.use(async (client) => (await client.query<Row>(text, values)).rows);
  }

  transaction<Result>(work: (client: ClientBase) => Promise<Result>): Promise<Result> {
    return this.use(async (client) => {
      await client.query('begin');
      const result = await work(client);
      await client.query('commit');
      return result;
    });
  }

  async use<Result>(work: (client: ClientBase) => Promise<Result>): Promise<Result> {
    let client;
    try {
      this.#pool ??= import('pg').then(({ Pool }) =>
        new Pool({ connectionString: this.#url, connectionTimeoutMillis: CONNECT_TIMEOUT_MS, allowExitOnIdle: true })
          .on('connect', (each) => each.on('error', () => {}))
          .on('error', () => {}),
      );
      client = await (await this.#pool).connect();
      await migrate(client);
      const result = await work(client);
      client.release();
      return result;
    } catch (error) {
      client?.release(true);
      throw SkillwayError.is(error) ? error : new SkillwayError('database-failed', `${this.label}: ${explain(error)}`);
    }
  }

  async close(): Promise<void> {
    await (await this.#pool)?.end();
  }
}
