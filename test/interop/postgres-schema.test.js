// Who creates and migrates the schema, and what release 0.1.0 stored.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listVersions, publish, rollBack } from '../../src/publish/index.ts';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { call, faces, serve } from '../server/faces.js';
import { idsOf, opened } from '../support/catalog.js';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';
import { listed, record, reportAt } from '../usage/contract.js';
import { runPeer } from './peers.js';
import { PASSWORD, sql, startPostgres } from './postgres-server.js';

let postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres?.close());

async function version1() {
  const url = await postgres.database();
  await sql(url, readFileSync(join(import.meta.dirname, 'fixtures/database-version-1.sql'), 'utf8'));
  return url;
}
const schemaVersion = async (url) => (await sql(url, 'table skillway.schema'))[0].version;
const bodyAt = async (url, id) => (await (await opened(url)).load(id)).body.trim();

/** The fixture's skill `tides`, as its folder had it. */
function tides(edition) {
  const root = folder({
    'tides/SKILL.md': `---\nname: tides\ndescription: Explains tides. Use when asked about tides.\n---\n${edition} edition.\n`,
    'tides/run.sh': '#!/bin/sh\n',
  });
  chmodSync(join(root, 'tides/run.sh'), 0o755);
  return root;
}

it('reads version 1 whole, and leaves it as it is', async () => {
  const to = await version1();
  const skills = await opened(to, { watch: true });
  expect(idsOf(skills)).toEqual(['bread', 'knots', 'tides']);
  expect(await skills.files('tides')).toEqual(await (await opened(tides('Second'))).files('tides'));
  expect(await listVersions(to)).toMatchObject([{ restores: 2 }, { removed: 1 }, { message: 'Second' }, { number: 1 }]);
  await record({ to }, (usage) => usage.loaded('tides'));
  expect((await reportAt(to, listed('tides'))).totals.loaded).toBe(2);
  await publish(tides('Fourth'), { to, dryRun: true });
  expect(await schemaVersion(to)).toBe(1);
});

it('lets a publisher adopt only the skills that it has, with their history', async () => {
  const to = await version1();
  const { published } = await publish(tides('Second'), { to, as: 'sea', prune: true });
  expect(published).toMatchObject({ version: { number: 4 }, adopted: ['tides/SKILL.md'], changed: [], removed: [] });
  expect(published.kept).toEqual(['bread/SKILL.md', 'knots/SKILL.md']);
  await expect(publish(tides('Other'), { to, as: 'land' })).rejects.toMatchObject({ code: 'skill-owned' });
  await rollBack({ to });
  expect([await bodyAt(to, 'tides'), idsOf(await opened(to))]).toEqual(['First edition.', ['bread', 'knots', 'tides']]);
});

it('rolls back a catalog that has no publisher yet as a whole', async () => {
  const to = await version1();
  await rollBack({ to, version: 3 });
  expect([await bodyAt(to, 'tides'), idsOf(await opened(to))]).toEqual(['Third edition.', ['knots', 'tides']]);
});

it("migrates under a running replica, and carries the readers' grants over", async () => {
  const to = await version1();
  await sql(
    to,
    `create role "Read Only" login password 'other';
     grant usage on schema skillway to "Read Only";
     grant select on all tables in schema skillway to "Read Only"`,
  );
  const limited = to.replace(`admin:${PASSWORD}`, 'Read%20Only:other');
  const replica = await opened(limited, { watch: true });
  expect(await listVersions(limited)).toHaveLength(4);
  await publish(tides('Fourth'), { to });
  expect(await schemaVersion(to)).toBe(2);
  await expect.poll(async () => (await replica.load('tides')).body).toContain('Fourth');
  expect(await sql(limited, 'table skillway.vectors')).toEqual([]);
  await expect(sql(limited, 'delete from skillway.vectors')).rejects.toThrow('permission denied');
});

it('creates nothing as a reader, so a backup restores under a running replica', async () => {
  const [from, empty] = [await postgres.database(), await postgres.database()];
  await publish(folder({ 'tides/SKILL.md': skillText('tides') }), { to: from });
  for (const command of ['list', 'stats']) expect((await skillway([command, '--from', empty])).status).not.toBe(2);
  const stopped = serve({ skills: empty, usage: true });
  await call(await faces[0].open(stopped), 'search_skills', { query: 'high water' });
  await stopped.close();
  const replica = await opened(empty, { watch: true });

  const dump = join(folder(), 'skillway.dump');
  await runPeer('pg_dump', ['--schema', 'skillway', '--format', 'custom', '--file', dump, from]);
  expect(await runPeer('pg_restore', ['--dbname', empty, dump])).toMatchObject({ status: 0, stderr: '' });
  await expect.poll(() => [replica.healthy, idsOf(replica)]).toEqual([true, ['tides']]);
});
