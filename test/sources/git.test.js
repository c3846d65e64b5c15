import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, rmSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { openSkills } from 'skillway';
import { afterEach, expect, it, vi } from 'vitest';
import { gitSource } from '../../src/sources/git/index.ts';
import { remoteSource } from '../../src/sources/remote.ts';
import { httpServer, treeOf } from '../client/servers.js';
import { codesOf, idsOf, opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { describeSource } from './contract.js';

afterEach(() => vi.unstubAllEnvs());

function repository(files) {
  const root = folder();
  const git = (...args) =>
    execFileSync('git', ['-C', root, '-c', 'user.name=test', '-c', 'user.email=test@example.test', ...args], {
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  function commit(next) {
    if (next) for (const name of readdirSync(root)) if (name !== '.git') rmSync(join(root, name), { recursive: true });
    writeFiles(root, next ?? {});
    git('add', '--all', '--force');
    git('commit', '--message', 'Change');
    return git('rev-parse', 'HEAD');
  }
  git('init', '--initial-branch', 'main');
  return { root, git, commit, first: commit(files), url: pathToFileURL(root).href };
}

function gitConfig(text) {
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(folder({ config: text }), 'config'));
}

const skill = (name, at = name) => ({ [`${at}/SKILL.md`]: skillText(name) });

describeSource('a git repository', (files) => {
  const { url, commit } = repository(files);
  return { source: url, update: commit };
});

it.each([
  ['github:acme/kit', 'github:acme/kit'],
  ['github:acme/kit/a/b#v1', 'github:acme/kit#v1:a/b'],
  ['https://github.com/acme/kit/tree/main/my%20skills?tab=x', 'https://github.com/acme/kit#main:my skills'],
  ['https://gitlab.com/a/b/kit/-/tree/dev/x/', 'https://gitlab.com/a/b/kit#dev:x'],
  ['https://me:hush@example.test/kit.git/skills#release/2', 'https://example.test/kit.git#release/2:skills'],
  ['https://example.test/kit?key=hush#main', 'https://example.test/kit#main'],
  ['git+https://hush@example.test/kit', 'git+https://example.test/kit'],
  ['git@example.test:acme/kit.git#:skills', 'git@example.test:acme/kit.git#:skills'],
  [' ssh://git@example.test:2222/kit \r\n', 'ssh://git@example.test:2222/kit'],
  ...['skills', './a#b', 'C:\\skills', 'C:/kit.git', 'kit.git', '~/skills'].map((path) => [path, undefined]),
])('names %j as %j, which names it again', async (spec, label) => {
  expect((await remoteSource(spec))?.label).toBe(label);
  if (label) expect((await remoteSource(label)).label).toBe(label);
});

it('knows a repository at a plain URL by its answer', async () => {
  const { url } = await httpServer((request, response) =>
    request.url.startsWith('/kit/info/refs')
      ? response.end('001e# service=git-upload-pack\n')
      : response.writeHead(404).end(),
  );
  expect((await remoteSource(`${url}/kit`)).label).toBe(`git+${url}/kit`);
});

it('opens a branch, a tag, a commit and a subfolder', async () => {
  const { url, git, commit, first } = repository(skill('one'));
  git('tag', '--annotate', 'v1', '--message', 'First');
  git('branch', 'old/line');
  const second = commit({ ...skill('two'), ...skill('three', 'more/three') });
  for (const ref of ['v1', 'old/line', first, first.slice(0, 8)]) {
    const source = gitSource(`${url}#${ref}`);
    expect([idsOf(await opened(source)), source.commit]).toEqual([['one'], first]);
  }
  const latest = gitSource(`${url}#:more`);
  expect([idsOf(await opened(latest)), latest.commit]).toEqual([['three'], second]);
  expect(idsOf(await opened(gitSource(url, { commit: first })))).toEqual(['one']);
  await expect(openSkills(`${url}#none`)).rejects.toThrow(/Cannot fetch .*none/);
  await expect(openSkills(`${url}#abcdef12`)).rejects.toThrow('no commit abcdef12');
  await expect(openSkills(`${url}#:none`)).rejects.toThrow('no folder "none"');
});

it("uses the user's own git settings to reach a remote", async () => {
  const { url } = repository({ 'SKILL.md': '---\ndescription: Has no name.\n---\n' });
  gitConfig(`[url "${url}"]\ninsteadOf = https://github.com/acme/kit\n[protocol "https"]\nallow = never\n`);
  expect(idsOf(await opened('github:acme/kit'))).toEqual(['kit']);
});

it('keeps committed bytes and modes, and runs no filter or hook', async () => {
  const files = { ...skill('tides'), 'tides/a.txt': '$Id$\n', 'tides/b.txt': 'b\r\n', 'tides/run': '' };
  const { root, url, git } = repository(files);
  writeFiles(root, { '.gitattributes': '*.txt text eol=crlf ident filter=mark\n' });
  chmodSync(join(root, 'tides/run'), 0o755);
  git('add', '.gitattributes', 'tides/run');
  git('commit', '--message', 'Attributes');
  const marks = folder();
  const hooks = folder({ 'reference-transaction': `#!/bin/sh\ntouch ${marks}/hook\n` });
  chmodSync(join(hooks, 'reference-transaction'), 0o755);
  gitConfig(`[core]\nautocrlf = true\nhooksPath = ${hooks}\n[filter "mark"]\nsmudge = touch ${marks}/filter\n`);
  vi.stubEnv('GIT_INDEX_FILE', join(marks, 'index'));

  const skills = await opened(url);
  for (const [path, text] of Object.entries(files))
    expect(Buffer.from(await skills.read('tides', path.slice(6))).toString()).toBe(text);
  expect((await skills.files('tides')).filter((file) => file.executable).map(({ path }) => path)).toEqual(['run']);
  expect(readdirSync(marks)).toEqual([]);
});

it('follows no link out of the checkout or the skill, and refuses names that differ by case', async () => {
  const outside = folder({ ...skill('private'), secret: 'x' });
  const { url } = repository({
    ...skill('tides'),
    'tides/leak': { symlink: join(outside, 'secret') },
    away: { symlink: join(outside, 'private') },
    ...skill('twins'),
    'twins/a.md': '1',
    'twins/A.md': '2',
  });
  const skills = await opened(url);
  expect([idsOf(skills), await skills.paths('tides')]).toEqual([['tides', 'twins'], ['SKILL.md']]);
  expect(codesOf(skills)).toContain('link-leaves-source');
  await expect(skills.files('twins')).rejects.toMatchObject({ code: 'path-clash' });
  expect(codesOf(await opened(`${url}#:away`))).toEqual(['link-leaves-source']);
});

it('says that a submodule or a Git LFS file is not fetched', async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 12345\n`;
  const { url, git, first } = repository({ ...skill('tides'), 'tides/chart.png': pointer });
  git('update-index', '--add', '--cacheinfo', `160000,${first},vendor`);
  git('commit', '--message', 'Submodule');
  expect(codesOf(await opened(url))).toEqual(['lfs-pointer', 'submodule']);
});

it('lets no part of a spec become an option or a command', async () => {
  const { url } = repository(skill('tides'));
  for (const spec of [
    `${url}#--version`,
    `${url}#a b`,
    `${url}#*`,
    `${url}#:../..`,
    '-v@host:x',
    'git+ext::x://y',
    'github:acme',
  ])
    expect(() => gitSource(spec), spec).toThrow('not a git source');
  expect(() => gitSource(url, { commit: '--all' })).toThrow('whole id');
});

it('shows and stores no credentials, and gives up on a silent server', async () => {
  const cache = folder();
  const refusing = await httpServer((_, response) => response.writeHead(403).end());
  const error = await openSkills(gitSource(`${refusing.url.replace('//', '//me:hush@')}/kit.git`, { cache })).catch(
    (failure) => failure,
  );
  expect(error.message).toContain('403');
  expect(inspect([error, treeOf(cache)])).not.toContain('hush');
  const silent = await httpServer(() => {});
  await expect(openSkills(gitSource(`${silent.url}/kit.git`, { timeout: 500 }))).rejects.toMatchObject({
    code: 'timeout',
  });
});

it('follows commits on an interval, and serves its last state while the remote is down', async () => {
  const { root, url, commit } = repository({ ...skill('tides'), ...skill('bread') });
  const skills = await opened(gitSource(url, { interval: 50 }), { watch: true });
  const changes = [];
  skills.onChange(({ ids }) => changes.push(...ids));
  commit({ ...skill('tides'), ...skill('bread'), 'tides/new.md': 'new' });
  await expect.poll(() => changes).toEqual(['tides']);
  renameSync(join(root, '.git'), join(root, 'moved'));
  await expect.poll(() => codesOf(skills)).toEqual(['source-down']);
  expect(await skills.paths('tides')).toEqual(['SKILL.md', 'new.md']);
  renameSync(join(root, 'moved'), join(root, '.git'));
  await expect.poll(() => skills.healthy).toBe(true);
});

it('opens its cached copy of a remote that is down at the start, but only when that is allowed', async () => {
  const { root, url, commit, first } = repository(skill('tides'));
  const cache = folder();
  commit(skill('bread'));
  for (const options of [{}, { commit: first }]) await (await opened(gitSource(url, { cache, ...options }))).close();
  renameSync(join(root, '.git'), join(root, 'moved'));
  for (const options of [{}, { allowStale: true, commit: '0'.repeat(40) }, { allowStale: true, cache: folder() }])
    await expect(openSkills(gitSource(url, { cache, ...options }))).rejects.toMatchObject({ code: 'git-failed' });

  await expect(openSkills(`git+${url}`, { cache })).rejects.toMatchObject({ code: 'git-failed' });
  const skills = await opened(`git+${url}`, { cache, watch: true });
  expect([idsOf(skills), codesOf(skills), skills.healthy]).toEqual([['bread'], ['source-down'], false]);
  await skills.refresh();
  expect([codesOf(skills), skills.healthy]).toEqual([['source-down'], false]);
  renameSync(join(root, 'moved'), join(root, '.git'));
  await skills.refresh();
  expect([idsOf(skills), codesOf(skills)]).toEqual([['bread'], []]);
});

it('opens its cached copy of a tag that looks like a commit, and of a short commit id', async () => {
  const { root, url, git, first } = repository(skill('tides'));
  git('tag', '20260131');
  const cache = folder();
  const open = (ref) => opened(`git+${url}#${ref}`, { cache, watch: true });
  const refs = ['20260131', first.slice(0, 10)];
  for (const ref of refs) await (await open(ref)).close();
  rmSync(join(root, '.git'), { recursive: true });
  for (const ref of refs) expect(idsOf(await open(ref))).toEqual(['tides']);
});

it('keeps its cached copy through starts and stops at which the remote is silent', async () => {
  let asked = 0;
  const [{ url }, silent, cache] = [repository(skill('tides')), await httpServer(() => asked++), folder()];
  const open = (remote, options) => {
    gitConfig(`[url "${remote}"]\ninsteadOf = https://github.com/acme/kit\n[protocol "https"]\nallow = never\n`);
    return opened(gitSource('github:acme/kit', { cache, ...options }));
  };
  await (await open(url)).close();
  for (const _ of [1, 2]) {
    const skills = await open(`${silent.url}/kit.git`, { allowStale: true, timeout: 1000 });
    expect([idsOf(skills), codesOf(skills)]).toEqual([['tides'], ['source-down']]);
    const before = asked;
    void skills.refresh();
    await expect.poll(() => asked).toBeGreaterThan(before);
    await skills.close();
  }
  expect(codesOf(await open(url))).toEqual([]);
});

it('mends a cached copy that was edited or left by a killed git, and needs no remote for a known commit', async () => {
  const { root, url, first } = repository(skill('tides'));
  const cache = folder();
  async function use(options, work = () => {}) {
    const skills = await opened(gitSource(url, { cache, ...options }));
    const home = join(skills.get('tides').path, '..');
    expect(treeOf(home)).toEqual({ 'SKILL.md': skillText('tides') });
    work(home);
    await skills.close();
    return home;
  }
  await use({}, (home) => writeFiles(join(home, '../../..'), { busy: '', 'git/index.lock': '' }));
  await use({}, (home) => writeFiles(join(home, '../../..'), { 'git/shallow.lock': '', 'git/refs/latest.lock': '' }));
  await use({}, (home) => ['SKILL.md', 'added'].forEach((name) => writeFileSync(join(home, name), 'edited')));
  expect(existsSync(await use({ cache: false }))).toBe(false);
  rmSync(join(root, '.git'), { recursive: true });
  await use({ commit: first });
});

it('drops the cached copies that have long been unused, but none that is open', async () => {
  const cache = folder();
  async function use() {
    const skills = await opened(gitSource(repository(skill('tides')).url, { cache }));
    return { skills, copy: join(skills.get('tides').path, '../../../..') };
  }
  const [old, open, recent] = [await use(), await use(), await use()];
  for (const { skills } of [old, recent]) await skills.close();
  for (const { copy } of [old, open]) utimesSync(copy, 0, 0);
  await use();
  expect([old, open, recent].map(({ copy }) => existsSync(join(copy, 'files')))).toEqual([false, true, true]);
  expect(readdirSync(join(cache, 'git-v1'))).toHaveLength(3);
});

it('takes the path of a bare repository, or a path with a ref, for a repository', async () => {
  const { root, git, commit, first } = repository(skill('tides'));
  commit(skill('bread'));
  const bare = join(folder(), 'kit.git');
  git('clone', '--bare', root, bare);
  expect(idsOf(await opened(bare))).toEqual(['bread']);
  expect(idsOf(await opened(`${root}#${first}`))).toEqual(['tides']);
  expect(await remoteSource(root)).toBeUndefined();
});
