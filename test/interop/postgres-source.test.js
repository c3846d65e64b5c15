import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { publish } from '../../src/publish/index.ts';
import { openUsage } from '../../src/usage/index.ts';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { describeSource } from '../sources/contract.js';
import { codesOf, idsOf, manySkills, opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';
import { describeUsageStore, listed, record, reportAt } from '../usage/contract.js';
import { PASSWORD, sql, startPostgres } from './postgres-server.js';

let postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres?.close());

const put = (to, files) => publish(folder(files), { to, as: 'team', prune: true });
const skill = (name) => ({ [`${name}/SKILL.md`]: skillText(name), [`${name}/notes.md`]: `Notes on ${name}.` });
const nameOf = (url) => url.split('/').at(-1);

async function published(files) {
  const url = await postgres.database();
  await put(url, files);
  return url;
}

/** A way to the database that can be cut, or go silent as a lost network does. */
async function relayed(url) {
  const sockets = new Set();
  let state = 'open';
  const server = createServer((near) => {
    if (state === 'cut') return near.destroy();
    const pair = [near, connect(postgres.port, '127.0.0.1')];
    for (const [at, socket] of pair.entries()) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => pair[1 - at].destroy());
      socket.on('data', (data) => state === 'open' && pair[1 - at].write(data));
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const set = (next) => (state = next) === 'cut' && sockets.forEach((socket) => socket.destroy());
  onTestFinished(() => void (set('cut'), server.close()));
  return { url: url.replace(`:${postgres.port}/`, `:${server.address().port}/`), set };
}

describeSource('PostgreSQL', async (files) => {
  const url = await published(files);
  return { source: url, update: (next) => put(url, next) };
});

describeUsageStore('PostgreSQL', () => postgres.database());

it('starts before anything is published, and hears of the first version', async () => {
  const url = await postgres.database();
  const skills = await opened(url, { watch: true });
  expect(codesOf(skills)).toEqual(['nothing-published']);
  await put(url, skill('tides'));
  await expect.poll(() => idsOf(skills)).toEqual(['tides']);
  expect(codesOf(skills)).toEqual([]);
});

it('reports only the skills that changed, a supporting file included', async () => {
  const url = await published({ ...skill('tides'), ...skill('bread') });
  const skills = await opened(url, { watch: true });
  const [changes, notes] = [[], await skills.open('tides', 'notes.md')];
  skills.onChange(({ ids }) => changes.push(ids));
  await put(url, { ...skill('tides'), ...skill('bread'), 'tides/notes.md': 'Other notes.' });
  await expect.poll(() => changes).toEqual([['tides']]);
  expect(notes.isCurrent()).toBe(false);
});

it('listens again when its connections are ended', async () => {
  const url = await published(skill('tides'));
  await opened(url, { watch: true });
  const listeners = `select pid from pg_stat_activity where datname = current_database() and query like 'listen%'`;
  await expect.poll(() => sql(url, listeners)).toHaveLength(1);
  const [{ pid }] = await sql(url, listeners);
  await sql(url, 'select pg_terminate_backend($1)', [pid]);
  await expect.poll(() => sql(url, `${listeners} and pid <> $1`, [pid])).toHaveLength(1);
});

it('finds a version that was never announced', async () => {
  const url = await published(skill('tides'));
  await put(url, skill('bread'));
  const skills = await opened(url, { watch: true });
  await sql(
    url,
    `insert into skillway.versions (number, digest, skills, added, changed, removed)
     select 3, digest, 1, 1, 0, 1 from skillway.versions where number = 1;
     update skillway.entries set until = 3 where until is null;
     insert into skillway.entries select location, 3, null, digest, files from skillway.entries where since = 1`,
  );
  await expect.poll(() => idsOf(skills)).toEqual(['tides']);
});

it.each(['cut', 'silent'])('serves every file while the network is %s, says so, and catches up', async (fault) => {
  const url = await published(skill('tides'));
  const relay = await relayed(url);
  const skills = await opened(relay.url, { watch: true });
  const usage = openUsage({ to: relay.url });
  await put(url, { ...skill('tides'), ...skill('knots') });
  await expect.poll(() => idsOf(skills)).toEqual(['knots', 'tides']);

  relay.set(fault);
  await expect.poll(() => skills.healthy).toBe(false);
  for (const id of idsOf(skills)) expect(String(await skills.read(id, 'notes.md'))).toBe(`Notes on ${id}.`);
  expect(JSON.stringify(skills.diagnostics)).not.toContain(PASSWORD);
  usage.loaded('tides');
  if (fault === 'cut') await expect(usage.report([])).rejects.toMatchObject({ code: 'database-failed' });

  await put(url, skill('bread'));
  relay.set('open');
  await expect.poll(() => [skills.healthy, idsOf(skills)]).toEqual([true, ['bread']]);
  await usage.close();
  expect((await reportAt(url, listed('tides'))).totals.loaded).toBe(1);
});

it('does not tell a caller where the database is when a file cannot be fetched', async () => {
  const relay = await relayed(await published(skill('tides')));
  const skills = await opened(relay.url);
  relay.set('cut');
  const failure = { code: 'source-down', message: expect.not.stringContaining('127.0.0.1') };
  await expect(skills.read('tides', 'notes.md')).rejects.toMatchObject(failure);
});

it('holds on through a restore, and then follows the restored history', async () => {
  const [url, backup] = [await published(skill('tides')), await published(skill('knots'))];
  await put(backup, { ...skill('knots'), ...skill('bread') });
  const skills = await opened(url, { watch: true });
  await sql(url, 'drop schema skillway cascade');
  await expect.poll(() => [skills.healthy, idsOf(skills)]).toEqual([false, ['tides']]);
  await sql(backup, `drop database ${nameOf(url)} with (force)`);
  await sql(await postgres.database(), `alter database ${nameOf(backup)} rename to ${nameOf(url)}`);
  await expect.poll(() => [skills.healthy, idsOf(skills)]).toEqual([true, ['bread', 'knots']]);
});

it('needs only the rights that the manual names, and keeps one cache whatever the password', async () => {
  const url = await published(manySkills(450));
  await sql(
    url,
    `create role replica login password 'other';
     grant usage on schema skillway to replica;
     grant select on all tables in schema skillway to replica;
     grant insert, update, delete on skillway.usage to replica`,
  );
  const [limited, cache] = [url.replace(`admin:${PASSWORD}`, 'replica:other'), folder()];
  for (const each of [url, limited]) {
    const skills = await opened(each, { cache });
    expect((await skills.search('word449'))[0].skill.id).toBe('skill-449');
    expect((await skills.load('skill-7')).body).toContain('word7');
    await skills.close();
  }
  expect(readdirSync(cache)).toHaveLength(1);
  await record({ to: limited }, (usage) => usage.loaded('skill-7'));
  expect((await reportAt(limited, listed('skill-7'))).totals.loaded).toBe(1);
  await expect(put(limited, skill('tides'))).rejects.toThrow('permission denied');
});

it('withholds the credentials that an earlier release has stored', async () => {
  const npmrc = '//registry.example.com/:_authToken=a1b2c3d4';
  const url = await published({ ...skill('tides'), 'tides/first': 'A=1', 'tides/second': npmrc });
  const rename = `replace(replace(files::text, '"first"', '"prod.env"'), '"second"', '".npmrc"')::json`;
  await sql(url, `update skillway.entries set files = ${rename}`);
  const skills = await opened(url);
  for (const path of ['prod.env', '.npmrc', 'first', 'second'])
    await expect(skills.read('tides', path), path).rejects.toMatchObject({ code: 'file-not-found' });
  expect(await skills.paths('tides')).toEqual(['SKILL.md', 'notes.md']);
});

it('stores no file that git ignores', async () => {
  const to = await postgres.database();
  const root = folder({ '.git/info/exclude': 'notes.md', ...skill('tides') });
  await publish(root, { to, as: 'team' });
  expect(await (await opened(to)).paths('tides')).toEqual(['SKILL.md']);
});
