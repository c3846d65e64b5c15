import { chmodSync, readlinkSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folder } from '../support/folders.js';
import { change, cloneOf, commitAll, git, project, steps, treeOf, withTides } from './project.js';

const tides = (replaced) => ({ 'SKILL.md': steps('tides', replaced) });
const withLockOf = (here) => project(folder({ 'skillway-lock.json': here.lockText() }));

test('reproduces the lock after the source has moved on, and then touches nothing', async () => {
  const { here, publish } = await withTides({ 'run.sh': 'echo\n' });
  publish(tides({ 1: 'New.' }));
  const other = withLockOf(here);
  expect(await other.report('install', '--frozen')).toMatchObject({ exit: 0, tides: { status: 'added' } });
  expect(treeOf(other.root)).toEqual(treeOf(here.root));
  expect(statSync(other.skill('tides', 'run.sh')).mode & 0o100).toBe(0o100);

  const stamps = () => Object.keys(treeOf(other.root)).map((path) => statSync(join(other.root, path)).ctimeMs);
  const before = stamps();
  expect(await other.report('install')).toMatchObject({ exit: 0, tides: { status: 'unchanged' } });
  expect(stamps()).toEqual(before);
});

test('refuses a source that no longer has the locked bytes, line endings aside', async () => {
  const source = folder({ 'tides/SKILL.md': steps('tides') });
  const here = project();
  await here.run('add', source);
  change(source, { 'tides/SKILL.md': steps('tides').replaceAll('\n', '\r\n') });
  const [second, third] = [withLockOf(here), withLockOf(here)];
  await second.run('install');
  expect(second.files('tides')).toEqual(tides());
  change(source, { 'tides/SKILL.md': steps('tides', { 1: 'New.' }) });
  expect(await third.report('install')).toMatchObject({ exit: 2, tides: { code: 'digest-mismatch' } });
  expect([third.files('tides'), third.lockText()]).toEqual([undefined, here.lockText()]);
});

test('restores what is missing and keeps edits, which only --force discards', async () => {
  const { here } = await withTides({ 'a.md': 'a', 'run.sh': 'echo\n' });
  const mine = { 'mine.md': 'mine', '.env': 'KEY=1' };
  here.edit('tides', { ...tides({ 1: 'Mine.' }), ...mine, 'a.md': null });
  chmodSync(here.skill('tides', 'run.sh'), 0o644);
  change(here.root, { '.claude': null });
  expect(await here.report('install')).toMatchObject({ exit: 0, tides: { status: 'restored', changed: ['a.md'] } });
  const rest = { ...mine, 'a.md': 'a', 'run.sh': 'echo\n' };
  expect(treeOf(join(here.root, '.claude/skills/tides'))).toEqual({ ...tides({ 1: 'Mine.' }), ...rest });
  await here.run('install', '--force');
  expect(here.files('tides')).toEqual({ ...tides(), ...rest });
  expect(statSync(here.skill('tides', 'run.sh')).mode & 0o100).toBe(0o100);
});

test.each([
  ['edited', (here) => here.edit('tides', { 'a.md': 'b' })],
  ['deleted', (here) => here.edit('tides', { 'a.md': null })],
  ['added', (here) => here.edit('tides', { 'b.md': 'b' })],
  ['mode', (here) => chmodSync(here.skill('tides', 'a.md'), 0o755)],
])('--frozen fails on drift (%s), and changes nothing', async (kind, drift) => {
  const { here } = await withTides({ 'a.md': 'a' });
  here.edit('tides', { '.env': 'KEY=1', '__pycache__/a.pyc': '' });
  expect((await here.run('install', '--frozen')).status).toBe(0);
  drift(here);
  const before = treeOf(here.root);
  expect(await here.report('install', '--frozen')).toMatchObject({
    exit: 1,
    tides: { status: 'drifted', edits: [{ kind }] },
  });
  expect(treeOf(here.root)).toEqual(before);
});

describe('a team that commits only the lock', () => {
  test("gets a teammate's update, merged with local edits", async () => {
    const { here, publish } = await withTides({ 'a.md': 'a' });
    const [clean, edited] = [withLockOf(here), withLockOf(here)];
    for (const each of [clean, edited]) await each.run('install');
    edited.edit('tides', tides({ 1: 'Mine.' }));
    publish({ ...tides({ 9: 'New.' }), 'a.md': null });
    await here.run('update');
    for (const each of [clean, edited]) change(each.root, { 'skillway-lock.json': here.lockText() });
    expect((await clean.run('install', '--frozen')).status).toBe(0);
    expect((await edited.run('install')).status).toBe(0);
    expect([clean.files('tides'), edited.files('tides')]).toEqual([
      tides({ 9: 'New.' }),
      tides({ 1: 'Mine.', 9: 'New.' }),
    ]);
  });

  test('loses a skill that a teammate removed, but not while it has edits', async () => {
    const { here } = await withTides();
    here.edit('tides', { ...tides({ 1: 'Mine.' }), '.env': 'KEY=1' });
    change(here.root, { 'skillway-lock.json': '{ "version": 1, "skills": {} }' });
    expect(await here.report('install')).toMatchObject({ exit: 0, tides: { status: 'modified' } });
    here.edit('tides', tides());
    expect(await here.report('install')).toMatchObject({ exit: 0, tides: { status: 'removed' } });
    expect([here.files('tides'), treeOf(join(here.root, '.claude'))]).toEqual([{ '.env': 'KEY=1' }, {}]);
  });

  test("leaves a teammate's own skill of the same name alone", async () => {
    const other = withLockOf((await withTides({ 'a.md': 'a' })).here);
    other.edit('tides', { 'SKILL.md': 'my own' });
    for (const command of ['install', 'update'])
      expect(await other.report(command)).toMatchObject({ exit: 1, tides: { status: 'refused' } });
    expect(other.files('tides')).toEqual({ 'SKILL.md': 'my own' });
  });
});

describe('a team that commits the skills too', () => {
  test.each([[], ['-c', 'core.autocrlf=true']])(
    'sees no drift in a clone, and needs no source %s',
    async (...options) => {
      const { source, here } = await withTides({ 'run.sh': 'echo\n' });
      commitAll(here.root);
      expect(git(here.root, 'ls-files')).not.toContain('.skillway');
      change(source.root, { '.git': null, tides: null });
      const clone = cloneOf(here, ...options);
      expect(await clone.report('install', '--frozen')).toMatchObject({ exit: 0, tides: { status: 'unchanged' } });
      expect(git(clone.root, 'status', '--porcelain')).toBe('');
    },
  );

  test("keeps a teammate's edit that undoes part of an update", async () => {
    const { here, publish } = await withTides({ 'a.md': 'a' });
    commitAll(here.root);
    const clone = cloneOf(here);
    await clone.run('install');
    publish({ ...tides({ 9: 'New.' }), 'a.md': 'b' });
    await here.run('update');
    here.edit('tides', { ...tides({ 9: 'Ours.' }), 'a.md': 'a' });
    commitAll(here.root);
    git(clone.root, 'pull', '-q');
    expect(await clone.report('install')).toMatchObject({ exit: 0, tides: { status: 'modified' } });
    expect(clone.files('tides')).toEqual(here.files('tides'));
  });

  test("keeps a teammate's edit that brings back the version last installed here", async () => {
    const { here, publish } = await withTides();
    commitAll(here.root);
    const clone = cloneOf(here);
    await clone.run('install');
    publish({ ...tides({ 9: 'New.' }) });
    await here.run('update');
    here.edit('tides', tides());
    commitAll(here.root);
    git(clone.root, 'pull', '-q');
    for (const command of ['install', 'update'])
      expect(await clone.report(command)).toMatchObject({ exit: 0, tides: { status: 'modified' } });
    expect(git(clone.root, 'status', '--porcelain')).toBe('');
  });

  test('undoes an update that is not committed, once the lock is put back', async () => {
    const { here, publish } = await withTides();
    commitAll(here.root);
    publish(tides({ 9: 'New.' }));
    await here.run('update');
    git(here.root, 'restore', 'skillway-lock.json');
    expect(await here.report('install')).toMatchObject({ exit: 0, tides: { status: 'updated' } });
    expect(git(here.root, 'status', '--porcelain')).toBe('');
  });

  test('says how to catch up when only the lock was committed', async () => {
    const { here, publish } = await withTides();
    commitAll(here.root);
    const clone = cloneOf(here);
    await clone.run('install');
    publish(tides({ 9: 'New.' }));
    await here.run('update');
    git(here.root, 'commit', '-qm', 'Lock', 'skillway-lock.json');
    git(clone.root, 'pull', '-q');
    expect((await clone.report('install')).tides.message).toContain('install --force');
    await clone.run('install', '--force');
    expect(clone.files('tides')).toEqual(here.files('tides'));
  });

  test('mends a link that git checked out as a text file', async () => {
    const { here } = await withTides();
    commitAll(here.root);
    const clone = cloneOf(here, '-c', 'core.symlinks=false');
    await clone.run('install');
    expect(readlinkSync(join(clone.root, '.claude/skills/tides'))).toBe('../../.agents/skills/tides');
  });
});

test("a teammate's committed edit to a file that is new in the lock is no conflict", async () => {
  const { here, publish } = await withTides();
  commitAll(here.root);
  const mate = cloneOf(here);
  publish({ 'a.md': 'new\n' });
  await mate.run('update');
  mate.edit('tides', { 'a.md': 'ours\n' });
  commitAll(mate.root);
  git(here.root, 'pull', '-q', mate.root, 'main');
  expect(await here.report('install')).toMatchObject({ exit: 0, tides: { status: 'modified' } });
  expect(here.files('tides')['a.md']).toBe('ours\n');
});

test('a virtual environment of any name is no drift', async () => {
  const { here } = await withTides();
  here.edit('tides', { 'py/pyvenv.cfg': '', 'py/lib/site.py': '' });
  expect(await here.report('install', '--frozen')).toMatchObject({ exit: 0, tides: { status: 'unchanged' } });
});
