import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { Header } from 'tar';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { addSkills } from '../../src/install/add.ts';
import { PARALLEL_SKILLS } from '../../src/install/step.ts';
import { digestOf, httpServer, mcpServer, privateKey } from '../client/servers.js';
import { folder } from '../support/folders.js';
import { change, project, repository, steps, treeOf } from './project.js';

const tides = (replaced) => ({ 'SKILL.md': steps('tides', replaced) });

/** Adds the source in a project that has a folder around it, and expects a clear refusal and no file anywhere. */
async function expectRefusal(source, reason) {
  const around = folder({ 'project/mine': 'mine' });
  const { status, stderr } = await project(join(around, 'project')).run('add', source);
  expect([status, stderr]).toEqual([2, expect.stringMatching(reason)]);
  expect(treeOf(around)).toEqual({ 'project/mine': 'mine' });
}

describe.each(['extension', 'manifest'])('an MCP server (%s)', (kind) => {
  test('is installed from, and merged with, after it has forgotten the old version', async () => {
    const server = await mcpServer(kind, { tides: { ...tides(), 'a.md': 'a' } });
    const here = project();
    await here.run('add', server.url);
    here.edit('tides', tides({ 1: 'Mine.' }));
    server.skills.tides['SKILL.md'] = steps('tides', { 9: 'New.' });
    await here.run('update');
    expect(here.files('tides')).toEqual({ ...tides({ 1: 'Mine.', 9: 'New.' }), 'a.md': 'a' });
    expect(server.reads.filter((uri) => uri.endsWith('a.md'))).toHaveLength(1);
  });

  test('has a private key of any name left out, with a warning', async () => {
    const server = await mcpServer(kind, { tides: { ...tides(), deploy: privateKey } });
    const here = project();
    const { stdout, stderr } = await here.run('add', server.url);
    expect([here.files('tides'), stdout + stderr]).toEqual([tides(), expect.stringContaining('private key')]);
  });

  test('gives scripts that can be run, as a download does', async () => {
    const server = await mcpServer(kind, { tides: { ...tides(), run: '#!/bin/sh\n', 'a.md': 'a' } });
    const here = project();
    await here.run('add', server.url);
    expect(await here.report('update')).toMatchObject({ exit: 0, tides: { status: 'unchanged' } });
    expect(here.lock().skills.tides.executable).toEqual(['run']);
    expect(statSync(here.skill('tides', 'run')).mode & 0o100).toBe(0o100);
  });

  test('with a wrong digest', async () => {
    const forge = (method, _, { uri }) => (uri?.endsWith('a.md') ? { contents: [{ uri, text: 'b' }] } : undefined);
    await expectRefusal((await mcpServer(kind, { tides: { ...tides(), 'a.md': 'a' } }, forge)).url, /digest/);
  });

  test.each([
    [{ '../../../up': 'x' }, /leads out|outside/],
    [{ '/up': 'x' }, /absolute|outside/],
    [{ 'a.md': 'x', 'A.md': 'y' }, /letter case/],
  ])('with the files %o', async (files, reason) => {
    await expectRefusal((await mcpServer(kind, { tides: { ...tides(), ...files } })).url, reason);
  });

  test('that pages without end', async () => {
    const again = (method, result) => (method.endsWith('/list') ? { ...result, nextCursor: 'again' } : undefined);
    await expectRefusal((await mcpServer(kind, { tides: tides() }, again)).url, /pag/);
  });
});

test.each([
  [
    'a path that leads out',
    () => zipSync({ 'SKILL.md': Buffer.from(steps('tides')), '../up': Buffer.from('x') }),
    /leads out/,
  ],
  [
    'an oversized file',
    () => {
      const header = Buffer.alloc(512);
      new Header({ path: 'SKILL.md', type: 'File', mode: 0o644, size: 2 ** 30 }).encode(header);
      return gzipSync(Buffer.concat([header, Buffer.alloc(1024)]));
    },
    /limit/,
  ],
])('a web archive with %s', async (_, pack, reason) => {
  const archive = pack();
  const index = {
    $schema: 'https://schemas.agentskills.io/discovery/0.2.0/schema.json',
    skills: [{ name: 'tides', description: 'Floods.', type: 'archive', url: '/archive', digest: digestOf(archive) }],
  };
  const site = await httpServer(({ url }, response) =>
    response.end(url === '/archive' ? archive : JSON.stringify(index)),
  );
  await expectRefusal(`${site.url}/.well-known/agent-skills/index.json`, reason);
});

test('a server that stalls is waited for once, not once for each skill', async () => {
  const skills = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`s${at}`, { 'SKILL.md': steps(`s${at}`) }]));
  const server = await mcpServer('extension', skills, (method) => (method === 'resources/read' ? null : undefined));
  const here = project();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const adding = addSkills(server.url, { project: here.root });
  while (server.reads.length < PARALLEL_SKILLS) await setTimeout(10);
  vi.advanceTimersByTime(30_000);
  const outcomes = (await adding).skills.map(({ status, message }) => [status, message]);
  expect(outcomes).toEqual(Array.from({ length: 30 }, () => ['failed', expect.stringMatching(/answer in time/)]));
  expect(treeOf(here.root)).toEqual({});
  expect(server.reads.length).toBeLessThan(15);
});

describe('a repository', () => {
  test('with names that differ only by case', async () => {
    const { url } = repository({ 'tides/SKILL.md': steps('tides'), 'tides/a.md': 'x', 'tides/A.md': 'y' });
    await expectRefusal(url, /letter case/);
  });

  test('with links that lead out is installed without them, and says so', async () => {
    const outside = folder({ 'SKILL.md': steps('outside') });
    const { url } = repository({
      'tides/SKILL.md': steps('tides'),
      'tides/inner.md': { symlink: 'SKILL.md' },
      'tides/outer.md': { symlink: join(outside, 'SKILL.md') },
      outside: { symlink: outside },
    });
    const here = project();
    const { status, stderr } = await here.run('add', url);
    expect([status, stderr]).toEqual([
      1,
      expect.stringMatching(/leads out of the source[^]*outer\.md.*leads out of the skill/),
    ]);
    expect([here.files('tides'), here.files('outside')]).toEqual([
      { ...tides(), 'inner.md': steps('tides') },
      undefined,
    ]);
  });

  test('is never named to git as an option, or through a shell', async () => {
    const { url } = repository({ 'tides/SKILL.md': steps('tides') });
    const here = project();
    const mark = join(here.root, 'mark');
    for (const source of [`${url}#--upload-pack=touch\t${mark}`, `${url}#$(>${mark})`, `git+ext::touch ${mark} .git`]) {
      const entry = { source, id: 'tides', files: { 'SKILL.md': digestOf('') } };
      change(here.root, { 'skillway-lock.json': JSON.stringify({ version: 1, skills: { tides: entry } }) });
      for (const args of [['add', source], ['install'], ['update']]) expect((await here.run(...args)).status).toBe(2);
    }
    expect(existsSync(mark)).toBe(false);
  });
});

describe('a token is in no file and no message', () => {
  const TOKEN = 'not-a-real-token';

  async function expectNoTrace(source, env) {
    const here = project(folder(), env);
    const runs = [await here.run('add', source), await here.run('add', source, '--json'), await here.run('update')];
    expect(here.files('tides')).toEqual(tides());
    expect(JSON.stringify([runs, treeOf(here.root)])).not.toContain(TOKEN);
  }

  test('of a server', async () => {
    const server = await mcpServer('extension', { tides: tides() });
    const env = { SKILLWAY_TOKEN: TOKEN, SKILLWAY_TOKEN_ORIGIN: new URL(server.url).origin };
    await expectNoTrace(`${server.url}?key=${TOKEN}`, env);
    expect(server.requests.at(-1).authorization).toBe(`Bearer ${TOKEN}`);
  });

  test.each([`git+http://user:${TOKEN}@HOST/sea.git`, `git+http://HOST/sea.git?key=${TOKEN}`])(
    'of %s',
    async (form) => {
      const { host } = new URL((await httpServer((_, response) => response.writeHead(404).end())).url);
      const source = form.replace('HOST', host);
      const { url } = repository({ 'tides/SKILL.md': steps('tides') });
      const rules = [source.slice('git+'.length), `http://${host}/sea.git`].map(
        (address) => `insteadOf = ${address}\n`,
      );
      const home = folder({ '.gitconfig': `[url "${url}"]\n${rules.join('')}` });
      await expectNoTrace(source, { HOME: home, GIT_ALLOW_PROTOCOL: 'file' });
    },
  );
});
