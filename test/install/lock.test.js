import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folder } from '../support/folders.js';
import { change, git, project, repository, steps, treeOf, withTides } from './project.js';

const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const tides = (replaced) => ({ 'SKILL.md': steps('tides', replaced) });
const lockOf = (skills) => JSON.stringify({ version: 1, skills });
const entry = { source: './skills', id: 'tides', files: { 'SKILL.md': `sha256:${'0'.repeat(64)}` } };

test.each([
  ['merge markers, from line 2', '{\n<<<<<<< HEAD\n=======\n>>>>>>> other\n}'],
  ['version 2, newer', '{ "version": 2, "skills": [] }'],
  ['not JSON, at line 2', '{\n"version": 1,}'],
  ['empty', '\n'],
  ['leads out of its folder', lockOf({ '../up': entry })],
  ['is absolute', lockOf({ tides: { ...entry, files: { '/up': '' } } })],
  ['"commit"', lockOf({ tides: { ...entry, commit: '--upload-pack=x' } })],
])('a lock that cannot be read (%s) stops every command, and is left alone', async (reason, text) => {
  const files = { 'skillway-lock.json': text, 'skills/tides/SKILL.md': steps('tides') };
  const here = project(folder(files));
  for (const args of [['add', 'skills'], ['install'], ['update'], ['remove', 'tides']])
    expect(await here.run(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(reason) });
  expect(treeOf(here.root)).toEqual(files);
});

test('a lock of version 1 opens however it was saved, and keeps the fields of a later release', async () => {
  const text = `{
  "version": 1,
  "policy": { "signed": true },
  "skills": {
    "tides": {
      "source": "./skills",
      "id": "tides",
      "location": "tides/SKILL.md",
      "hosts": ["kiro", "a-later-host"],
      "signature": "abc",
      "files": { "SKILL.md": "sha256:${sha256(steps('tides'))}" }
    }
  }
}`;
  for (const saved of [
    Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
    Buffer.from(`\ufeff${text}`, 'utf16le'),
  ]) {
    const here = project(folder({ 'skillway-lock.json': saved, 'skills/tides/SKILL.md': steps('tides') }));
    expect((await here.run('install', '--frozen')).status).toBe(0);
    expect(treeOf(join(here.root, '.kiro/skills/tides'))).toEqual(tides());
    expect(treeOf(here.root)['skillway-lock.json']).toBe(saved.toString('latin1'));
    change(here.root, { 'skills/tides/a.md': 'a' });
    await here.run('update');
    expect(here.lock()).toMatchObject({ policy: { signed: true }, skills: { tides: { signature: 'abc' } } });
  }
});

test('without a lock, says where there is one', async () => {
  const { here } = await withTides();
  const { status, stderr } = await project(join(here.root, '.claude')).run('install');
  expect([status, stderr]).toEqual([2, expect.stringContaining(`There is one in ${here.root}`)]);
});

describe('skills-lock.json', () => {
  function imported(installed, skillPath = 'tides/SKILL.md') {
    const source = repository({ [skillPath]: steps('tides') });
    const computedHash = sha256(`SKILL.md${steps('tides')}`);
    const text = lockOf({ tides: { source: source.url, sourceType: 'git', skillPath, computedHash } });
    const here = project(folder({ 'skills-lock.json': text }));
    if (installed) here.edit('tides', installed);
    return { source, here, text, moveOn: () => source.commit({ [skillPath]: steps('tides', { 9: 'New.' }) }) };
  }

  test.each(['tides/SKILL.md', 'skills/.chosen/tides/SKILL.md'])(
    'is pinned by install, and left (%s)',
    async (path) => {
      const { source, here, text } = imported(undefined, path);
      expect(await here.report('install', '--frozen')).toMatchObject({ exit: 1 });
      expect(treeOf(here.root)).toEqual({ 'skills-lock.json': text });
      expect((await here.run('install')).status).toBe(0);
      expect([here.files('tides'), here.lock().skills.tides.commit]).toEqual([tides(), source.first]);
      expect(treeOf(here.root)['skills-lock.json']).toBe(text);
      await here.run('remove', 'tides');
      expect(await here.report('install')).toEqual({ exit: 0 });
    },
  );

  test('keeps edits that were made before the import', async () => {
    const { here, moveOn } = imported(tides({ 1: 'Mine.' }));
    expect(await here.report('remove', 'tides')).toMatchObject({ tides: { status: 'refused' } });
    expect(await here.report('install')).toMatchObject({ exit: 0, tides: { status: 'modified' } });
    moveOn();
    await here.run('update');
    expect(here.files('tides')).toEqual(tides({ 1: 'Mine.', 9: 'New.' }));
  });

  test('tells an old version from an edit by its hash', async () => {
    const [old, edited, missing] = [imported(tides()), imported(tides({ 1: 'Mine.' })), imported()];
    for (const { moveOn } of [old, edited, missing]) moveOn();
    await old.here.run('install');
    expect(old.here.files('tides')).toEqual(tides());
    await old.here.run('update');
    expect(old.here.files('tides')).toEqual(tides({ 9: 'New.' }));
    expect(await edited.here.report('update')).toMatchObject({ tides: { status: 'conflict' } });
    expect((await missing.here.run('install')).stdout).toContain('not at the version that the imported lock recorded');
  });

  test("of the user is read too, with git's id of a folder from GitHub", async () => {
    const files = { ...tides(), 'a/b.md': 'b', 'a.md': 'a', 'run.sh': 'echo\n' };
    const source = repository(Object.fromEntries(Object.entries(files).map(([path, text]) => [`tides/${path}`, text])));
    const skillFolderHash = git(source.root, 'rev-parse', 'HEAD:tides');
    const skills = {
      tides: { source: 'sea/skills', sourceType: 'github', skillPath: 'tides/SKILL.md', skillFolderHash },
    };
    const home = folder({
      '.agents/.skill-lock.json': JSON.stringify({ version: 3, skills }),
      '.gitconfig': `[url "${source.url}"]\ninsteadOf = https://github.com/sea/skills\n`,
    });
    project(home).edit('tides', files);
    source.commit({ 'tides/a.md': 'new' });
    const here = project(folder(), { HOME: home, USERPROFILE: home, GIT_ALLOW_PROTOCOL: 'file' });
    expect(await here.report('update', '--user')).toMatchObject({ exit: 0, tides: { changed: ['a.md'] } });
    expect(treeOf(home)['.agents/skillway-lock.json']).toContain('"github:sea/skills"');
  });
});
