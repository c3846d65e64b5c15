import { getRequestListener } from '@hono/node-server';
import { connectTo, getSkillManifest, syncSkills } from 'skillway/client';
import { expect, it } from 'vitest';
import { serve } from '../server/faces.js';
import { idsOf, opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';
import { connected, httpServer, treeOf } from './servers.js';

const files = Object.fromEntries(['bread', 'knots', 'tides'].map((name) => [`${name}/SKILL.md`, skillText(name)]));

/** After `limit(wait, ms)`, every request is refused for that long, counted from the first. */
async function limitedServer() {
  const server = serve({ skills: folder(files) });
  let [headers, until, length] = [{}, 0, 0];
  const refused = [];
  const answer = (request) => {
    until ??= Date.now() + length;
    if (Date.now() >= until) return server.fetch(request);
    refused.push(request.url);
    return new Response('Slow down.', { status: 429, headers });
  };
  const { url } = await httpServer(getRequestListener(answer, { overrideGlobalObjects: false }));
  function limit(wait, ms = Infinity) {
    [headers, until, length] = [wait ? { 'retry-after': wait } : {}, undefined, ms];
    refused.length = 0;
  }
  return { site: url, url: `${url}/mcp`, limit, refused };
}

it('waits out a 429 in the handshake and in a sync', async () => {
  const { url, limit, refused } = await limitedServer();
  limit('1', 900);
  const client = await connected(url);
  expect(refused).toHaveLength(1);
  limit(new Date(Date.now() + 2000).toUTCString(), 900);
  const target = folder();
  await syncSkills(client, target, { timeout: 900 });
  expect(treeOf(target)).toEqual(files);
  expect(refused).not.toEqual([]);
});

it('gets every file through a real limit', async () => {
  const many = { ...files, ...Object.fromEntries(Array.from({ length: 55 }, (_, at) => [`tides/${at}.md`, `${at}`])) };
  const { url } = await serve({ skills: folder(many), rateLimit: 60 }).listen({ port: 0 });
  const target = folder();
  await syncSkills(await connected(url), target);
  expect(treeOf(target)).toEqual(many);
});

it('waits in a web source', async () => {
  const { site, limit } = await limitedServer();
  limit('1', 900);
  expect(idsOf(await opened(`${site}/.well-known/agent-skills/index.json`))).toEqual(['bread', 'knots', 'tides']);
});

it.each([undefined, 'soon', '3600'])('fails at once when Retry-After is %s', async (wait) => {
  const { url, limit, refused } = await limitedServer();
  const client = await connected(url);
  limit(wait);
  await expect(getSkillManifest(client, 'bread')).rejects.toMatchObject({ code: 'http-error' });
  expect(refused).toHaveLength(1);
  await expect(connectTo(url)).rejects.toMatchObject({ code: 'http-error' });
});

it('stops waiting when told to, at any place in the line', async () => {
  const { url, limit, refused } = await limitedServer();
  const client = await connected(url);
  limit('100');
  const waits = [];
  for (const stop of [new AbortController(), new AbortController()]) {
    waits.unshift({
      stop,
      failure: getSkillManifest(client, 'bread', { signal: stop.signal }).catch((error) => error),
    });
    await expect.poll(() => refused.length).toBe(waits.length);
  }
  for (const { stop, failure } of waits) {
    stop.abort(new Error('Enough.'));
    expect((await failure).message).toBe('Enough.');
  }
});
