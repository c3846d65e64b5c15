// How a database is reached. The driver has no "prefer" mode, so that is one pool with TLS and one without.
import { Socket } from 'node:net';
import type { Pool, PoolClient } from 'pg';

/** One of them may be listening. */
const MOST_CONNECTIONS = 5;
const CONNECT_TIMEOUT_MS = 5000;
const QUERY_TIMEOUT_MS = 20_000;
/** With one of these, the URL has asked for TLS itself, or has turned it off. */
const TLS_SETTINGS = ['ssl', 'sslrootcert', 'sslcert', 'sslkey', 'sslnegotiation'];
/** The SQLSTATE of a connection that pg_hba.conf does not allow. */
const NOT_ALLOWED = '28000';

/** A few connections, each made when it is first needed. */
export class Connections {
  readonly #url: string;
  /**
   * Tracked so that they can be closed. The driver leaves a socket open after a failed sign-in, and waits for a server
   * that may never answer.
   */
  readonly #sockets = new Set<Socket>();
  #pools: Promise<Pool[]> | undefined;
  #closed: Promise<void> | undefined;

  constructor(url: string) {
    this.#url = url.trim();
  }

  /** Each new connection tries TLS first, so a server that gains a certificate is noticed. */
  async take(): Promise<PoolClient> {
    if (this.#closed) throw new Error('It has been closed');
    const [first, plain] = await (this.#pools ??= this.#openPools());
    if (!plain) return first.connect();
    if (plain.idleCount > 0 || plain.totalCount === MOST_CONNECTIONS) return plain.connect();
    return first.connect().catch((error: NodeJS.ErrnoException) => {
      if (!refusesTls(error)) throw error;
      return plain.connect().catch((next: NodeJS.ErrnoException) => {
        throw error.code === NOT_ALLOWED && next.code === NOT_ALLOWED ? error : next;
      });
    });
  }

  /** Aborts any running queries. */
  close(): Promise<void> {
    return (this.#closed ??= Promise.resolve(this.#pools).then((pools = []) => {
      for (const pool of pools) void pool.end();
      for (const socket of this.#sockets) socket.destroy();
    }));
  }

  async #openPools(): Promise<Pool[]> {
    const { Pool } = await import('pg');
    const config = {
      fallback_application_name: 'skillway',
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: QUERY_TIMEOUT_MS,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      max: MOST_CONNECTIONS,
      allowExitOnIdle: true,
      stream: () => {
        const socket: Socket = new Socket().on('close', () => this.#sockets.delete(socket));
        this.#sockets.add(socket);
        return socket;
      },
    };
    // A lost connection also emits an error event, which would crash the process. Ignore it: the next query reports it.
    return urlsToTry(this.#url).map((connectionString) =>
      new Pool({ ...config, connectionString })
        .on('connect', (client) => client.on('error', () => {}))
        .on('error', () => {}),
    );
  }
}

/** The URL, with its `sslmode` in the driver's terms. There are two where TLS is only preferred. */
function urlsToTry(url: string): string[] {
  const [place, query = ''] = url.split(/\?(.*)/s);
  const settings = new URLSearchParams(query);
  const others = query.split('&').filter((each) => each && !/^(sslmode|uselibpqcompat)=/.test(each));
  const withMode = (mode: string): string => `${place}?${[...others, `sslmode=${mode}`].join('&')}`;
  const mode = settings.get('sslmode');
  const isOptional = ['prefer', 'allow'].includes(mode || process.env.PGSSLMODE || 'prefer');
  if (isOptional && !TLS_SETTINGS.some((name) => settings.has(name))) return ['no-verify', 'disable'].map(withMode);
  // The driver takes these for verify-full today, with a long warning that it will stop verifying.
  const isAlias = ['prefer', 'require', 'verify-ca'].includes(mode ?? '') && settings.get('uselibpqcompat') !== 'true';
  return [isAlias ? withMode('verify-full') : url];
}

/** The cases in which libpq goes on without TLS: none is offered, the handshake fails, or only plain text is allowed. */
function refusesTls({ message, code = '' }: NodeJS.ErrnoException): boolean {
  return /does not support SSL/.test(message) || /^(ERR_SSL_|EPROTO$)/.test(code) || code === NOT_ALLOWED;
}
