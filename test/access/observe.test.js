import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { syncSkills } from 'skillway/client';
import { connect } from 'skillway/testing';
import { expect, test } from 'vitest';
import { call, rpc, serve } from '../server/faces.js';
import { folder } from '../support/folders.js';
import { ask, bearer, company, get, sharedFiles, signedIn, tokens } from './company.js';

const usageFile = () => join(folder(), 'usage.jsonl');
const reportAt = async (url, token) => (await (await get(url, '/api/console/usage', token)).json()).report;

test('every way to load a skill counts, cached answers too; reading on and other files do not', async () => {
  const { url } = await company({ usage: usageFile() });
  const client = await signedIn(url, tokens.support);
  const uri = 'skill://tea/SKILL.md';
  for (let round = 0; round < 3; round++) {
    await call(client, 'load_skill', { name: 'tea' });
    await call(client, 'read_resource', { uri });
    await client.readResource({ uri });
    await client.getPrompt({ name: 'skill', arguments: { name: 'tea' } });
    await call(client, 'load_skill', { name: 'tea', offset: 2 });
    await call(client, 'read_resource', { uri, offset: 2 });
    await call(client, 'load_skill', { name: 'payroll' });
    await client.readResource({ uri: 'skill://tea/notes.md' });
    await get(url, '/api/skills/tea', tokens.support);
  }
  expect((await reportAt(url, tokens.finance)).mostUsed.items).toEqual([{ id: 'tea', shown: 0, loaded: 12 }]);
  expect(await reportAt(url, tokens.support)).toBeUndefined();
});

test.each(['legacy', 'modern'])('a sync is no load, before or after a read that is one (%s)', async (era) => {
  const { url } = await company({ usage: usageFile() });
  const client = await signedIn(url, tokens.support, { era });
  for (let round = 0; round < 2; round++) {
    expect(await syncSkills(client, folder())).toHaveLength(1);
    await client.readResource({ uri: 'skill://tea/SKILL.md', _meta: {} });
  }
  expect((await reportAt(url, tokens.finance)).mostUsed.items).toEqual([{ id: 'tea', shown: 0, loaded: 2 }]);
});

test.each([false, true])('searches count, with keepQueries %s', async (keepQueries) => {
  const usage = usageFile();
  const server = serve({ skills: folder(sharedFiles), usage, keepQueries });
  const client = await connect(server);
  await call(client, 'search_skills', { query: 'brew green tea' });
  await call(client, 'search_skills', { query: 'tune a harp' });
  await server.close();
  const batch = JSON.parse(readFileSync(usage, 'utf8').split('\n')[1]);
  expect(batch).toMatchObject({ shown: [['tea', 1]], unanswered: [[keepQueries ? 'tune a harp' : '', 1]] });
});

test.each([
  [false, 1],
  [true, 0],
])('with public %s, a caller who has not signed in is shown %i queries', async (isPublic, total) => {
  const server = serve({ skills: folder(sharedFiles), usage: usageFile(), keepQueries: true });
  const { url } = await server.listen({ port: 0, public: isPublic });
  await ask(url, undefined, 'tools/call', { name: 'search_skills', arguments: { query: 'tune a harp' } });
  expect(await reportAt(url)).toMatchObject({ totals: { unanswered: 1 }, unanswered: { total } });
});

test('/metrics counts requests under a fixed set of names, for those who may read usage', async () => {
  const { url } = await company();
  for (let round = 0; round < 2; round++)
    await ask(url, tokens.finance, 'resources/read', { uri: 'skill://payroll/SKILL.md' });
  await ask(url, tokens.finance, 'payroll/run');
  await ask(url);
  for (const path of ['/api/skills/payroll', '/payroll']) await get(url, path, tokens.finance);
  expect((await get(url, '/metrics', tokens.support)).status).toBe(403);

  const text = await (await get(url, '/metrics', tokens.finance)).text();
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'skillway_requests_total{operation="resources/read",status="200"} 2',
      'skillway_requests_total{operation="/mcp",status="401"} 1',
      'skillway_requests_total{operation="/api/skills/:name",status="200"} 1',
      'skillway_request_duration_seconds_bucket{operation="resources/read",le="+Inf"} 2',
      'skillway_usage_total{event="loaded"} 2',
      'skillway_skills 2',
      'skillway_catalog_healthy 1',
    ]),
  );
  expect(text).not.toContain('payroll');
});

test('the log names the caller and the target, and holds no token or query', async () => {
  const entries = [];
  const { url } = await company({ log: (entry) => entries.push(entry) });
  await ask(url, tokens.support, 'tools/call', { name: 'search_skills', arguments: { query: 'harp' } });
  await ask(url, tokens.support, 'resources/read', { uri: 'skill://payroll/SKILL.md' });
  await get(url, '/api/search?q=harp', 'wrong-0123456789abcdef');
  expect(entries).toMatchObject([
    { level: 'info', event: 'request', operation: 'tools/call', target: 'search_skills', caller: 'support-user' },
    { target: 'skill://payroll/SKILL.md', status: 200, errorCode: -32602 },
    { level: 'warning', operation: '/api/search', status: 401, address: '127.0.0.1' },
  ]);
  expect(JSON.stringify(entries)).not.toMatch(/harp|0123456789/);
});

test('a stream that is dropped, or never sent, stops counting as a listener', async () => {
  const { url } = await company();
  const headers = { ...bearer(tokens.support), accept: 'text/event-stream' };
  const leaving = new AbortController();
  const { signal } = leaving;
  const listen = rpc(
    'modern',
    'subscriptions/listen',
    { notifications: { toolsListChanged: true } },
    { headers: bearer(tokens.support) },
  );
  await fetch(url, { ...listen, signal });
  for (const path of ['/mcp', '/api/console/changes'])
    for (const method of ['GET', 'HEAD']) await fetch(new URL(path, url), { method, headers, signal });
  const metrics = async () => (await get(url, '/metrics', tokens.finance)).text();
  expect(await metrics()).toContain('skillway_listeners 3');
  leaving.abort();
  await expect.poll(metrics).toContain('skillway_listeners 0');
});
