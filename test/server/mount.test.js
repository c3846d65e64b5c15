// Express is an interop peer: see test/interop/frameworks.test.js.
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { memorySource, openSkills } from 'skillway';
import { connectTo, listSkills } from 'skillway/client';
import { createServer } from 'skillway/server';
import { expect, onTestFinished, test } from 'vitest';
import { skillText } from '../support/folders.js';

function start(options) {
  const server = createServer({ skills: memorySource({ 'tides/SKILL.md': skillText('tides') }), ...options });
  onTestFinished(() => server.close());
  return server;
}

async function listen(listener) {
  const http = createHttpServer(listener);
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => http.close().closeAllConnections());
  return `http://127.0.0.1:${http.address().port}`;
}

const onNode = (fetch) => getRequestListener(fetch, { overrideGlobalObjects: false });
const basePath = '/api/our skills';
const mounts = {
  "Hono's route": ({ fetch }) => onNode(new Hono().all(`${basePath}/*`, (c) => fetch(c.req.raw, { basePath })).fetch),
  'a route handler': ({ fetch }) => onNode((request) => fetch(request, { basePath: `${basePath}/` })),
};

async function namesAt(url, options) {
  const client = await connectTo(url, options);
  onTestFinished(() => client.close());
  return (await listSkills(client)).map(({ name }) => name);
}

test.each(Object.entries(mounts))('under a path in %s, MCP, the web catalog and the console work', async (_, mount) => {
  const site = (await listen(mount(start()))) + basePath;
  expect([await namesAt(`${site}/mcp`), await namesAt(site)]).toEqual([['tides'], ['tides']]);
  const web = await openSkills(`${site}/.well-known/agent-skills/index.json`, { cache: false });
  expect((await web.load('tides')).body).toContain('Do it.');
  const page = await fetch(site);
  const [, script] = /src="([^"]+\.js)"/.exec(await page.text());
  expect((await fetch(new URL(script, page.url))).headers.get('content-type')).toContain('javascript');
});

test('every link that a mounted server gives out leads to it', async () => {
  const files = { 'tides/SKILL.md': skillText('tides'), 'tides/scripts/now.sh': 'date' };
  const server = start({ skills: memorySource(files) });
  async function archiveAt(url) {
    const client = await connectTo(url);
    onTestFinished(() => client.close());
    const { content } = await client.callTool({ name: 'load_skill', arguments: { name: 'tides' } });
    return /curl -fsS '(.*?)'/.exec(content[0].text)?.[1];
  }
  const site = (await listen(mounts['a route handler'](server))) + basePath;
  const index = await (await fetch(`${site}/llms.txt`)).text();
  const { skills } = await (await fetch(`${site}/api/skills`)).json();
  const links = [
    skills[0].href,
    /\]\((.*?)\)/.exec(index)[1],
    /get (\S+)/.exec(index)[1],
    await archiveAt(`${site}/mcp`),
  ];
  for (const link of links) {
    const response = await fetch(new URL(link, site));
    expect([response.status, response.url]).toEqual([200, expect.stringContaining(encodeURI(site))]);
  }
  expect(await archiveAt(`${await listen(server.middleware)}/lone`)).toBeUndefined();
});

test("with no basePath, MCP works at any path: in Hono's mount, a route handler and node:http", async () => {
  const server = start();
  const hono = new Hono().mount('/a/b', server.fetch);
  for (const listener of [onNode(hono.fetch), onNode((request) => server.fetch(request)), server.middleware])
    expect(await namesAt(`${await listen(listener)}/a/b/mcp`)).toEqual(['tides']);
});

test('no path of a mounted server leads past sign-in', async () => {
  const token = 'a-long-token-for-this-test-only-0123';
  const site = (await listen(mounts['a route handler'](start({ tokens: [{ token, name: 'ci' }] })))) + basePath;
  for (const path of ['', '/', '/mcp', '/healthz', '/index.html'])
    await expect(connectTo(site + path)).rejects.toMatchObject({ code: 'unauthorized' });
  expect((await fetch(`${site}/api/skills`)).status).toBe(401);
  expect(await namesAt(site, { token })).toEqual(['tides']);
});

test('a refused Host names the option that allows it', async () => {
  const response = await start().fetch(new Request('http://skills.invalid/mcp', { method: 'POST' }));
  expect([response.status, await response.text()]).toEqual([
    403,
    expect.stringMatching(/skills.invalid.*allowedHosts/),
  ]);
});
