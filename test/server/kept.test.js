// What a server keeps between requests is never out of date, and spares it reading a skill again.
import { appendFileSync, chmodSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { folderSource, memorySource } from 'skillway';
import { connect } from 'skillway/testing';
import { expect, test, vi } from 'vitest';
import { manySkills, opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { call, hearChanges, overHttp, serve } from './faces.js';

/** Waits until the clock that files are stamped with has moved on. */
async function nextFileTime() {
  const file = join(folder(), 'clock');
  const now = () => (appendFileSync(file, 'x'), statSync(file).ctimeMs);
  const start = now();
  await expect.poll(now).toBeGreaterThan(start + 1);
}

const library = {
  'tides/SKILL.md': skillText('tides'),
  'tides/tables/dover.md': 'high',
  'tides/drafts/.gitignore': '*',
  'tides/drafts/calais.md': 'low',
  'knots/SKILL.md': skillText('knots'),
  'flags.skill.md': skillText('flags'),
};

async function listsOf(source) {
  const server = serve({ skills: source, watch: false });
  const client = new SkillsClient(await connect(server));
  const lists = async () => ({
    index: await (await server.fetch(new Request('http://localhost/.well-known/agent-skills/index.json'))).json(),
    skills: (await client.list()).skills,
  });
  return { server, lists };
}

const write = (files) => (root) => writeFiles(root, files);

test.each([
  ['an edit of the same size', write({ 'tides/tables/dover.md': 'HIGH' })],
  ['an edit of the main file', write({ 'tides/SKILL.md': skillText('tides', 'Is new.') })],
  ['an edit of a lone file', write({ 'flags.skill.md': skillText('flags', 'Is new.') })],
  ['a first supporting file', write({ 'knots/bowline.md': 'loop' })],
  ['a file in folders that were empty', write({ 'tides/empty/inner/new.md': 'new' })],
  ['a new .gitignore', write({ 'tides/.gitignore': 'tables' })],
  ['an edit of a .gitignore that hid itself', write({ 'tides/drafts/.gitignore': '#' })],
  ['a removal', (root) => rmSync(join(root, 'tides/tables/dover.md'))],
  ['a new name', (root) => renameSync(join(root, 'tides/tables'), join(root, 'tides/charts'))],
  ['a new mode', (root) => chmodSync(join(root, 'tides/tables/dover.md'), 0o755)],
])('with no watcher, %s shows in the next lists', async (_, change) => {
  const root = folder(library);
  mkdirSync(join(root, 'tides/empty/inner'), { recursive: true });
  const { lists } = await listsOf(root);
  const before = await lists();
  await nextFileTime();
  change(root);
  const after = await lists();
  expect(after).not.toEqual(before);
  expect(after).toEqual(await (await listsOf(root)).lists());
});

test('with no watcher, a skill that is loaded again names a new supporting file', async () => {
  const root = folder(library);
  const client = await overHttp((await serve({ skills: root, watch: false }).listen({ port: 0 })).url);
  const load = () => call(client, 'load_skill', { name: 'knots' });
  expect([await load(), await load()].join()).not.toContain('bowline');
  writeFiles(root, { 'knots/bowline.md': 'loop' });
  expect(await load()).toContain('skill://knots/bowline.md');
});

test('after an edit, lists read that skill and no other', async () => {
  const root = folder(library);
  const source = folderSource(root);
  const spies = [vi.spyOn(source, 'read'), vi.spyOn(source, 'files')];
  const { server, lists } = await listsOf(source);
  await lists();
  writeFiles(root, { 'tides/SKILL.md': skillText('tides', 'Is new.') });
  await (await server.ready).refresh();
  for (const spy of spies) spy.mockClear();
  await lists();
  const touched = spies.flatMap((spy) => spy.mock.calls.map(([{ location }]) => location));
  expect(new Set(touched)).toEqual(new Set(['tides/SKILL.md']));
});

test('lists, completions and web names follow the catalog', async () => {
  const root = folder({ 'tides/SKILL.md': skillText('tides') });
  const skills = await opened(root);
  const server = serve({ skills });
  const client = await connect(server);
  const ref = { type: 'ref/prompt', name: 'skill' };
  const web = async (path) => (await server.fetch(new Request(`http://localhost${path}`))).text();
  const answers = async () => [
    await client.request({ method: 'tools/list' }),
    await client.request({ method: 'resources/list' }),
    await client.complete({ ref, argument: { name: 'name', value: 'tid' } }),
    ...(await Promise.all(
      ['/llms.txt', '/api/skills', '/api/skills/west-tides', '/api/console/search?q=tides'].map(web),
    )),
  ];
  for (const answer of await answers()) expect(JSON.stringify(answer)).not.toContain('west/tides');
  writeFiles(root, { 'west/tides/SKILL.md': skillText('tides', 'Explains western tides.') });
  await skills.refresh();
  for (const answer of await answers()) expect(JSON.stringify(answer)).toContain('west/tides');
});

test('a skill that is not on disk is read once', async () => {
  const source = memorySource(library);
  const { lists } = await listsOf(source);
  const first = await lists();
  const read = vi.spyOn(source, 'read');
  expect(await lists()).toEqual(first);
  expect(first.skills).toHaveLength(3);
  expect(read).not.toHaveBeenCalled();
});

test('when many skills change at once, a subscriber hears of the last of them too', async () => {
  const root = folder(library);
  const skills = await opened(root);
  const uris = ['skill://skill-999/SKILL.md', 'skill://tides/SKILL.md'];
  const heard = await hearChanges(await connect(serve({ skills }), { era: 'legacy' }), 'legacy', uris);
  writeFiles(root, manySkills(1000));
  rmSync(join(root, 'tides'), { recursive: true });
  await skills.refresh();
  await expect.poll(() => new Set(heard)).toEqual(new Set(['resources', ...uris]));
});
