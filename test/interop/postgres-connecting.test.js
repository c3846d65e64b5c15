// TLS, a standby, and a database that is down at the start.
import { readFileSync } from 'node:fs';
import { publish } from '../../src/publish/index.ts';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { rpc, serve } from '../server/faces.js';
import { idsOf, opened } from '../support/catalog.js';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';
import { makeCertificate } from './certificate.js';
import { sql, startPostgres } from './postgres-server.js';

let postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres?.close());

async function published() {
  const to = await postgres.database();
  await publish(folder({ 'tides/SKILL.md': skillText('tides') }), { to });
  return to;
}

/** Whether the connections of a catalog at this URL are encrypted. */
async function encryption(url, query = '') {
  const name = `test-${crypto.randomUUID()}`;
  await opened(`${url}?application_name=${name}${query}`);
  const ofCatalog =
    'select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name = $1';
  return (await sql(url, ofCatalog, [name])).map(({ ssl }) => ssl);
}

it('prefers TLS, and verifies the certificate when the URL requires TLS', async () => {
  const [url, plainOnly] = [await published(), await published()];
  const list = (query, env) => skillway(['list', '--from', url + query], { env });
  expect(await encryption(url)).toEqual([false]);
  expect((await list('?sslmode=require')).stderr).toContain('Turn on TLS');

  const { certificate, key } = await makeCertificate();
  await postgres.stop();
  await postgres.start({
    'server.crt': readFileSync(certificate),
    'server.key': readFileSync(key),
    'postgresql.auto.conf': 'ssl = on',
    'pg_hba.conf': `hostssl ${plainOnly.split('/').at(-1)} all all reject\nhost all all all scram-sha-256`,
  });
  const trusted = `&sslmode=require&sslrootcert=${certificate}`;
  for (const query of ['', '&sslmode=prefer', trusted, '&sslmode=require&uselibpqcompat=true'])
    expect(await encryption(url, query), query).toEqual([true]);
  expect(await encryption(url, '&sslmode=disable')).toEqual([false]);
  expect(await encryption(plainOnly)).toEqual([false]);
  for (const { status, stderr } of [await list('?sslmode=require'), await list('', { PGSSLMODE: 'require' })]) {
    expect([status, stderr]).toEqual([2, expect.stringMatching(/sslrootcert=FILE.*uselibpqcompat=true/)]);
    expect(stderr).not.toContain('SECURITY WARNING');
  }
});

it('waits for a database that is down at the start, answering 503', async () => {
  const [skills, heard] = [await published(), []];
  await postgres.stop();
  const { url } = await serve({ skills, onError: ({ message }) => heard.push(message) }).listen({ port: 0 });
  const stopped = serve({ skills });
  await stopped.listen({ port: 0 });
  const statuses = async () =>
    (
      await Promise.all([
        ...['/healthz', '/api/skills', '/'].map((path) => fetch(new URL(path, url))),
        fetch(url, rpc('modern', 'tools/list')),
      ])
    ).map(({ status }) => status);
  await expect.poll(statuses).toEqual([503, 503, 200, 503]);
  expect(heard[0]).toContain('Waiting for the database');
  await stopped.close();
  const overStdio = serve({ skills });
  await overStdio.connect({ start: async () => {}, send: async () => {}, close: async () => {} }).catch(() => {});
  await expect(overStdio.ready).rejects.toMatchObject({ code: 'database-failed' });

  await postgres.start();
  await expect.poll(statuses).toEqual([200, 200, 200, 200]);
});

it('serves from a standby without an error in its log, and listens once it is promoted', async () => {
  const url = await published();
  await postgres.stop();
  await postgres.start({ 'standby.signal': '', 'postgresql.auto.conf': 'log_statement = all' });
  const skills = await opened(url, { watch: true });
  await expect.poll(() => postgres.log().match(/pg_is_in_recovery/g)?.length).toBeGreaterThan(1);
  expect([skills.healthy, idsOf(skills)]).toEqual([true, ['tides']]);
  expect(postgres.log()).not.toContain('ERROR');
  await sql(url, 'select pg_promote()');
  await expect.poll(() => postgres.log()).toContain('listen skillway_versions');
});
