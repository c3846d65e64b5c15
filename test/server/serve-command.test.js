import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { skillway } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { call, eras, hearChanges, overHttp, overStdio, rpc, serveCommand } from './faces.js';

const library = (files) => folder({ 'tea/SKILL.md': skillText('tea', 'Brews green tea.'), ...files });

describe.each(eras)('%s', (era) => {
  test('stdio serves a folder, and refuses an answer too long for its client', async () => {
    const root = library({ 'tea/fits.bin': Buffer.alloc(7 << 20), 'tea/large.bin': Buffer.alloc(8 << 20) });
    const client = await overStdio([root], { era });
    await expect(client.readResource({ uri: 'skill://tea/large.bin' })).rejects.toThrow('10 MiB');
    expect((await client.readResource({ uri: 'skill://tea/fits.bin' })).contents).toHaveLength(1);
    expect(await call(client, 'load_skill', { name: 'tea' })).toContain(join(root, 'tea'));
  });

  test('--http says how to try it, and SIGTERM stops it while a client listens', async () => {
    const { url, stderr, child, exited } = await serveCommand([library()]);
    expect(stderr).toContain(`curl ${url}`);
    const client = await overHttp(url, { era });
    await hearChanges(client, era);
    expect(await call(client, 'search_skills', { query: 'green tea' })).toContain('skill://tea/SKILL.md');
    child.kill('SIGTERM');
    expect(await exited).toEqual([0, null]);
  });
});

test('settings come from variables too', async () => {
  const { url } = await serveCommand([library()], { SKILLWAY_TOOLS: 'resources' });
  expect((await (await overHttp(url)).listTools()).tools).toHaveLength(2);
});

test('it stops when stdin closes, with nothing on stdout', async () => {
  expect(await skillway(['serve', library()])).toMatchObject({ status: 0, stdout: '' });
});

test('requests that are piped in are answered before it stops', async () => {
  const input = `${rpc('modern', 'tools/call', { name: 'load_skill', arguments: { name: 'tea' } }).body}\n`;
  expect(await skillway(['serve', library()], { input })).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Do it.'),
  });
});

test('an empty folder is served, with advice', async () => {
  expect((await serveCommand([folder()])).stderr).toContain('skillway new');
});

test('it says when an edit breaks a skill, and when the folder goes', async () => {
  const root = library();
  const { child } = await serveCommand([root]);
  let said = '';
  child.stderr.on('data', (chunk) => (said += chunk));
  writeFiles(root, { 'tea/SKILL.md': '---\nname: tea\n---\n' });
  await expect.poll(() => said).toMatch(/not loaded: .*SKILL\.md.*description/);
  rmSync(root, { recursive: true });
  await expect.poll(() => said).toContain('The folder is gone');
});

test('a folder that is gone shows in /healthz, and under a policy in Problems, until it is back', async () => {
  const root = library();
  const token = 'fakefakefakefake1';
  const policy = join(
    folder({ 'policy.yaml': 'version: 1\nrules:\n  - groups: "*"\n    skills: [tea]\n' }),
    'policy.yaml',
  );
  const { url } = await serveCommand([root, '--policy', policy], { SKILLWAY_TOKENS: `${token} intern` });
  const get = async (path) =>
    (await fetch(new URL(path, url), { headers: { authorization: `Bearer ${token}` } })).text();
  rmSync(root, { recursive: true });
  await expect.poll(() => get('/healthz')).toContain('degraded');
  expect(JSON.parse(await get('/api/console/problems')).problems).toMatchObject([
    { code: 'source-not-found', place: '' },
  ]);
  writeFiles(root, { 'tea/SKILL.md': skillText('tea') });
  await expect.poll(() => get('/healthz')).toContain('ok');
});

test("it says when one source takes over another's name, and when it gives it back", async () => {
  const [vendor, ours] = [folder(), library()];
  const { child } = await serveCommand([vendor, ours]);
  let said = '';
  child.stderr.on('data', (chunk) => (said += chunk));
  writeFiles(vendor, { 'tea/SKILL.md': skillText('tea') });
  await expect.poll(() => said).toContain(`an earlier source has "tea", at ${vendor}`);
  rmSync(join(vendor, 'tea'), { recursive: true });
  await expect.poll(() => said).toContain(`${join(ours, 'tea/SKILL.md')}: This skill is now served as "tea"`);
});

test('with no source, it serves the usual folders that are made after it started', async () => {
  const project = folder();
  const { url, stderr } = await serveCommand([], {}, project);
  expect(stderr).not.toContain('not loaded');
  const client = await overHttp(url);
  writeFiles(project, { 'skills/tea/SKILL.md': skillText('tea'), '.claude/skills/rum/SKILL.md': skillText('rum') });
  const names = async () =>
    (await client.listResources(undefined, { cacheMode: 'bypass' })).resources.map(({ uri }) => uri);
  await expect.poll(names).toEqual(expect.arrayContaining(['skill://rum/SKILL.md', 'skill://tea/SKILL.md']));
});

test.each([
  [['skils'], 'skils'],
  [['localhost:3000/mcp'], 'A URL starts with http://'],
  [['skils', '--http', '--port', '0'], 'skils'],
  [['.', '--http', '--port', '0', '--pin', 'tee'], 'Did you mean "tea"?'],
  [['.', '--http', '--port', '0', '--host', '0.0.0.0'], '--public'],
  [['.', '--http', '--port', '70000'], '65535'],
  [['.', '--port', '80'], '--port goes with --http'],
])('serve %j exits with 2', async (args, words) => {
  const { status, stderr } = await skillway(['serve', ...args], { cwd: library(), env: { SKILLWAY_PUBLIC: 'false' } });
  expect([status, stderr]).toEqual([2, expect.stringContaining(words)]);
});

test('a port in use is named', async () => {
  const { port } = new URL((await serveCommand([library()])).url);
  const { status, stderr } = await skillway(['serve', library(), '--http', '--port', port]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(`${port}: the port is in use`)]);
});
