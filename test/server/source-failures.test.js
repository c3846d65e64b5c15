import { memorySource, SkillwayError } from 'skillway';
import { expect, test } from 'vitest';
import { mcpServer } from '../client/servers.js';
import { opened } from '../support/catalog.js';
import { skillText } from '../support/folders.js';
import { rpc, serve, serveCommand } from './faces.js';

const INDEX = '/.well-known/agent-skills/index.json';
const skills = { tea: { 'SKILL.md': skillText('tea') }, toast: { 'SKILL.md': skillText('toast') } };

function site(catalog) {
  const heard = [];
  const server = serve({ skills: catalog, onError: (error) => heard.push(error.message) });
  const get = (path, init) => server.fetch(new Request(`http://localhost${path}`, init));
  const ask = async (method, params) => (await get('/mcp', rpc('modern', method, params))).json();
  return { heard, get, ask };
}

test('an outage fails a list, and only the owner hears where the source is', async () => {
  const upstream = await mcpServer('extension', skills);
  const { heard, get, ask } = site(await opened(upstream.url));
  await upstream.stop();
  const message = "The skills' source cannot be read now. Try again shortly.";

  for (const path of [INDEX, '/api/skills/tea', '/api/skills/tea/files']) {
    const reply = await get(path);
    expect([reply.status, await reply.json()]).toEqual([503, { error: { code: 'source-down', message } }]);
  }
  expect(heard).toHaveLength(3);
  expect(heard.join()).toContain('127.0.0.1');
  expect((await ask('skills/list')).error.message).toBe(message);
  expect((await ask('resources/read', { uri: 'skill://tea/SKILL.md' })).error.message).toBe(message);
  const loaded = await ask('tools/call', { name: 'load_skill', arguments: { name: 'tea' } });
  expect(loaded.result.content[0].text).toBe(message);
});

test("one skill's failure leaves it out of a list, and its words stay on the server", async () => {
  const source = memorySource({ 'tea/SKILL.md': skillText('tea'), 'toast/SKILL.md': skillText('toast') });
  const { get, ask } = site(await opened(source));
  const files = source.files.bind(source);
  source.files = (entry) =>
    entry.location.startsWith('tea') ? Promise.reject(new SkillwayError('odd', 'See /srv/vault.')) : files(entry);

  const reason = 'The skill cannot be read from its source.';
  expect(await (await get(INDEX)).json()).toMatchObject({ skills: [{ name: 'toast' }], skipped: [{ reason }] });
  expect((await (await get('/api/skills/tea/files')).json()).error).toEqual({ code: 'odd', message: reason });
  expect((await ask('skills/list')).result.skills.map(({ uri }) => uri)).toEqual(['skill://toast/SKILL.md']);
});

test('the start and the end of an outage are each told once', async () => {
  const upstream = await mcpServer('extension', skills);
  const { child } = await serveCommand([upstream.url], { SKILLWAY_REFRESH_SECONDS: '0.1' });
  let said = '';
  child.stderr.on('data', (chunk) => (said += chunk));
  const told = () => said.match(/^warning:|Every source can be read again/gm);
  await upstream.stop();
  await expect.poll(told).toEqual(['warning:']);
  await upstream.start();
  await expect.poll(told).toEqual(['warning:', 'Every source can be read again']);
});
