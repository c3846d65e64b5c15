// A PostgreSQL of one's own, on a loopback port and in a temporary folder. The benchmarks use it too.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, relative } from 'node:path';
import pg from 'pg';
import { peerEnv } from './peers.js';

/** Distinctive, so that a test can look for it where it must not be. */
export const PASSWORD = 'hush-7Qz';

/** PostgreSQL refuses to run as root, so root runs it as nobody. */
const account = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : {};

export async function startPostgres() {
  const root = mkdtempSync(join(tmpdir(), 'skillway-postgres-'));
  const options = { ...account, cwd: root, env: { PATH: process.env.PATH, HOME: root, LC_ALL: 'C', TZ: 'GMT' } };
  if (account.uid) chownSync(root, account.uid, account.gid);
  const programs = programsFor(options);
  const port = await freePort();
  let server;
  let log = '';
  let databases = 0;

  /** `files` are first written into the data folder. */
  async function start(files = {}) {
    for (const [name, content] of Object.entries(files)) {
      writeFileSync(join(root, 'data', name), content, { mode: 0o600 });
      if (account.uid) chownSync(join(root, 'data', name), account.uid, account.gid);
    }
    const settings = ['listen_addresses=127.0.0.1', `port=${port}`, 'unix_socket_directories=', 'jit=off'];
    const args = ['-D', 'data', ...settings.flatMap((setting) => ['-c', setting])];
    const child = spawn(join(programs, 'postgres'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    server = { child, exited: once(child, 'close') };
    log = '';
    await new Promise((resolve, reject) => {
      child.stderr.on('data', (chunk) => /ready to accept/.test((log = log.slice(-100_000) + chunk)) && resolve());
      server.exited.then(() => reject(new Error(log)), reject);
    });
  }

  /** `crash` skips the shutdown checkpoint, so that the next start has to recover from the log. */
  async function stop({ crash = false } = {}) {
    server?.child.kill(crash ? 'SIGQUIT' : 'SIGINT');
    await server?.exited;
  }

  async function close() {
    await stop({ crash: true });
    rmSync(root, { recursive: true, force: true });
  }

  const urlOf = (database) => `postgres://admin:${PASSWORD}@127.0.0.1:${port}/${database}`;

  /** The URL of a new database: empty, or a copy of the one at `from`. */
  async function database(from) {
    const name = `skills_${++databases}`;
    await sql(urlOf('postgres'), `create database ${name} ${from ? `template ${from.split('/').at(-1)}` : ''}`);
    return urlOf(name);
  }

  try {
    writeFileSync(join(root, 'password'), PASSWORD);
    chmodSync(join(root, 'password'), 0o644);
    const args = ['-D', 'data', '-U', 'admin', '--pwfile=password', '-A', 'scram-sha-256', '-E', 'UTF8', '--no-sync'];
    execFileSync(join(programs, 'initdb'), args, { ...options, stdio: 'pipe' });
    await start();
  } catch (error) {
    await close();
    throw error;
  }
  return { port, database, start, stop, close, log: () => log };
}

/** Runs one statement, and resolves to its rows. */
export async function sql(url, text, values) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** The folder of PostgreSQL's programs, or of a copy if its account cannot reach them, as under root's home. */
function programsFor(options) {
  const found = peerEnv.PATH.split(delimiter).find((folder) => existsSync(join(folder, 'initdb')));
  if (!found) throw new Error('PostgreSQL is not installed. Run .ci/install-peers.');
  const programs = dirname(realpathSync(join(found, 'initdb')));
  if (spawnSync(join(programs, 'initdb'), ['--version'], options).status === 0) return programs;

  const prefix = dirname(programs);
  const ask = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' }).trim().split('\n');
  const [share, modules] = ask(join(programs, 'pg_config'), '--sharedir', '--pkglibdir');
  const binaries = [join(programs, 'initdb'), join(programs, 'postgres')];
  const needed = [
    ...binaries,
    ...ask('ldd', ...binaries).flatMap((line) => /=> (.+) \(/.exec(line)?.[1] ?? []),
    ...['plpgsql.so', 'dict_snowball.so'].map((name) => join(modules, name)),
    ...readdirSync(share)
      .filter((name) => /\.(bki|sample|sql|txt)$|^(extension|timezonesets|zoneinfo|tsearch_data)$/.test(name))
      .map((name) => join(share, name)),
  ];
  const copy = join(options.cwd, 'programs');
  for (const path of new Set(needed.map((each) => relative(prefix, each)).filter((each) => !each.startsWith('..')))) {
    mkdirSync(dirname(join(copy, path)), { recursive: true });
    cpSync(join(prefix, path), join(copy, path), { recursive: true, dereference: true });
  }
  for (const path of binaries) relocate(join(copy, relative(prefix, path)), prefix, copy);
  for (const path of ['', ...readdirSync(copy, { recursive: true })])
    chownSync(join(copy, path), options.uid, options.gid);
  return join(copy, 'bin');
}

/** Conda writes an installation's place into its programs, and leaves zeros after it as room for a longer one. */
function relocate(program, from, to) {
  const bytes = readFileSync(program);
  for (let at = -1; (at = bytes.indexOf(from, at + 1)) >= 0;) {
    const end = bytes.indexOf(0, at);
    const moved = Buffer.from(`${bytes.toString('utf8', at, end).replace(from, () => to)}\0`);
    if (bytes.subarray(end, at + moved.length).every((byte) => byte === 0)) moved.copy(bytes, at);
  }
  writeFileSync(program, bytes);
}
