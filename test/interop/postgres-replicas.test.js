import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import pg from 'pg';
import { listVersions, publish } from '../../src/publish/index.ts';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { rpc, serveCommand } from '../server/faces.js';
import { bin, skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';
import { PASSWORD, sql, startPostgres } from './postgres-server.js';

let postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres?.close());

/** More than one page. */
const SKILLS = 260;
const MOST_REQUESTS = 5000;

/** Every description, body and file name says which edition it is of, so a reply that mixes two shows it. */
function edition(number) {
  const mark = `edition-${number}-`;
  const files = Array.from({ length: SKILLS }, (_, n) => [
    [`skill-${n}/SKILL.md`, skillText(`skill-${n}`, `Handles topic${n % 7} in ${mark}`, { body: mark })],
    [`skill-${n}/${mark}.md`, `${mark} ${n}`],
  ]);
  return folder(Object.fromEntries(files.flat()));
}

const editionsIn = (result) => [...new Set(JSON.stringify(result).match(/(?<=edition-)\d+/g))].map(Number);

async function ask({ url }, method, params) {
  const text = await (await fetch(url, rpc('modern', method, params))).text();
  const { result } = JSON.parse(/^(?:data: )?(\{.*)$/m.exec(text)[1]);
  if (!result || result.isError) throw new Error(text);
  return result;
}

const health = async ({ url }) => (await (await fetch(new URL('/healthz', url))).json()).status;
const served = async (replica) => editionsIn(await ask(replica, 'resources/read', { uri: 'skill://skill-0/SKILL.md' }));
const ofEach = (replicas, question) => Promise.all(replicas.map(question));

const requests = [
  (n) => ['tools/call', { name: 'search_skills', arguments: { query: `topic${n % 7}`, limit: 25 } }],
  (n) => ['tools/call', { name: 'load_skill', arguments: { name: `skill-${n % SKILLS}` } }],
  (n) => ['resources/read', { uri: `skill://skill-${n % SKILLS}/SKILL.md` }],
  (n) => ['skills/get', { uri: `skill://skill-${n % SKILLS}/SKILL.md` }],
  () => ['resources/list'],
  () => ['skills/list'],
];

/** Asks until it is stopped, and resolves to what went wrong and which editions it saw. */
function load(replica) {
  let isStopped = false;
  const outcome = { faults: [], seen: new Set() };
  async function run() {
    for (let n = 0; n < MOST_REQUESTS && !isStopped; n++) {
      const request = requests[n % requests.length](n);
      const note = (fault) => outcome.faults.push(`${JSON.stringify(request)}: ${fault}`);
      try {
        const editions = editionsIn(await ask(replica, ...request));
        if (editions.length !== 1) note(`editions ${editions.join(', ')}`);
        outcome.seen.add(editions[0]);
      } catch (error) {
        if (replica.child.killed) return;
        note(error.message);
      }
      await setTimeout(5);
    }
  }
  const running = Promise.all([run(), run()]);
  const stop = () => ((isStopped = true), running.then(() => outcome));
  onTestFinished(stop);
  return stop;
}

/** Kills a publish that has sent its files and waits to add its version. */
async function killPublish(root, to) {
  const blocker = new pg.Client(to);
  await blocker.connect();
  await blocker.query('begin; lock table skillway.entries in share mode');
  const child = spawn(process.execPath, [bin, 'publish', root, '--as', 'team', '--prune', '--to', to], {
    stdio: 'ignore',
  });
  onTestFinished(() => child.kill());
  await expect.poll(() => sql(to, `select from pg_stat_activity where wait_event = 'relation'`)).toHaveLength(1);
  child.kill('SIGKILL');
  await once(child, 'exit');
  await blocker.end();
  await expect.poll(() => sql(to, `select from pg_locks where locktype = 'advisory'`)).toEqual([]);
}

it('answers alike from every replica and from the folder, whichever gave the cursor', async () => {
  const [to, root] = [await postgres.database(), edition(1)];
  await publish(root, { to });
  const servers = await Promise.all([root, to, to].map((source) => serveCommand([source])));
  const same = async (method, params) => {
    const [first, ...others] = await ofEach(servers, (server) => ask(server, method, params));
    for (const other of others) expect(other).toEqual(first);
    return first;
  };
  for (const request of requests) await same(...request(3));
  for (const method of ['skills/list', 'resources/list']) {
    const { nextCursor: cursor } = await same(method);
    expect(cursor).toBeDefined();
    expect(await same(method, { cursor })).not.toHaveProperty('nextCursor');
  }
  const digestAt = (path) =>
    ofEach(servers, async ({ url }) => {
      const response = await fetch(new URL(path, url));
      return `${response.status} ${createHash('sha256')
        .update(Buffer.from(await response.arrayBuffer()))
        .digest('hex')}`;
    });
  expect([...new Set(await digestAt('/.well-known/agent-skills/index.json'))]).toEqual([
    expect.stringMatching(/^200 /),
  ]);
});

it('keeps three replicas right under load, through publishes, a kill and a crash of the database', async () => {
  const to = await postgres.database();
  const replicas = await Promise.all([1, 2, 3].map(() => serveCommand([to])));
  const acknowledged = [];
  async function release(number) {
    acknowledged.unshift((await publish(edition(number), { to, as: 'team', prune: true })).published.version);
  }
  const allServe = (some, number) => expect.poll(() => ofEach(some, served)).toEqual(some.map(() => [number]));

  await release(1);
  await expect.poll(() => ofEach(replicas, (replica) => served(replica).catch(() => []))).toEqual([[1], [1], [1]]);
  const loads = replicas.map(load);
  for (const number of [2, 3, 4]) await release(number);
  await allServe(replicas, 4);

  const [victim, ...survivors] = replicas;
  await Promise.all([release(5), setTimeout(100).then(() => victim.child.kill('SIGKILL'))]);
  const contents = () =>
    sql(
      to,
      `select (select count(*) from skillway.blobs) as blobs, (select count(*) from skillway.entries) as entries, (select count(*) from skillway.versions) as versions`,
    );
  const before = await contents();
  await killPublish(edition(99), to);
  expect(await contents()).toEqual(before);

  // The crash comes straight after an acknowledgement, so the replicas may not have that version yet.
  await release(6);
  await postgres.stop({ crash: true });
  await expect.poll(() => ofEach(survivors, health)).toEqual(['degraded', 'degraded']);
  await expect(release(98)).rejects.toMatchObject({ code: 'database-failed' });
  await postgres.start();
  const state = async (replica) => `${await health(replica)} ${(await served(replica)).join()}`;
  await expect.poll(() => ofEach(survivors, state), { timeout: 2000 }).toEqual(['ok 6', 'ok 6']);

  const successor = await serveCommand([to]);
  loads.push(load(successor));
  await release(7);
  await allServe([...survivors, successor], 7);

  const outcomes = await ofEach(loads, (stop) => stop());
  expect(outcomes.flatMap(({ faults }) => faults)).toEqual([]);
  for (const { seen } of outcomes.slice(0, 3)) expect(seen.size).toBeGreaterThan(1);
  expect(Math.max(...outcomes.flatMap(({ seen }) => [...seen]))).toBeLessThanOrEqual(7);
  expect(await listVersions(to)).toEqual(acknowledged);
  expect(successor.stderr).not.toContain(PASSWORD);
  for (const { child, exited } of survivors) expect(child.kill() && (await exited)).toEqual([0, null]);
});

it('sums up the usage of all replicas, repeated requests included', async () => {
  const to = await postgres.database();
  await publish(folder({ 'tides/SKILL.md': skillText('tides', 'Looks up high water.') }), { to });
  for (const replica of await Promise.all([1, 2].map(() => serveCommand([to, '--keep-queries'])))) {
    for (let n = 0; n < 3; n++) await ask(replica, 'tools/call', { name: 'load_skill', arguments: { name: 'tides' } });
    await ask(replica, 'tools/call', { name: 'search_skills', arguments: { query: 'bake sourdough' } });
    replica.child.kill();
    await replica.exited;
  }
  expect(JSON.parse((await skillway(['stats', '--from', to, '--json'])).stdout)).toMatchObject({
    mostUsed: { items: [{ id: 'tides', loaded: 6 }] },
    unanswered: { items: [{ query: 'bake sourdough', count: 2 }] },
  });
});
