import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder } from '../support/folders.js';
import { change, steps, treeOf, withTides } from './project.js';

test('removes the folder, the link, the entry and the kept originals', async () => {
  const { here } = await withTides({ 'a/b.md': 'b' });
  const before = treeOf(here.root);
  await here.run('remove', 'tides', '--dry-run');
  expect((await here.run('remove', 'tides', 'winds')).status).toBe(2);
  expect(treeOf(here.root)).toEqual(before);
  expect((await here.run('remove', 'tides')).status).toBe(0);
  expect(Object.keys(treeOf(here.root)).filter((path) => /tides|originals/.test(path))).toEqual([]);
  expect([here.files('tides'), here.lock().skills]).toEqual([undefined, {}]);
});

test('discards edits only when forced, and added files never', async () => {
  const { source, here } = await withTides();
  const added = { '.env': 'KEY=1', 'notes/mine.md': 'mine' };
  here.edit('tides', { 'SKILL.md': steps('tides', { 1: 'Mine.' }), ...added });
  const before = treeOf(here.root);
  expect(await here.report('remove', 'tides')).toMatchObject({ exit: 1, tides: { status: 'refused' } });
  expect(treeOf(here.root)).toEqual(before);
  expect((await here.run('remove', 'tides', '--force')).stdout).toContain('kept, added here: .env, notes/mine.md');
  expect(here.files('tides')).toEqual(added);
  await here.run('add', source.url);
  expect(here.files('tides')).toEqual({ 'SKILL.md': steps('tides'), ...added });
});

test('does not go through a link that stands in the place of the skill', async () => {
  const { here, publish } = await withTides();
  const work = folder({ 'SKILL.md': steps('tides') });
  change(here.root, { '.agents/skills/tides/': null, '.agents/skills/tides': { symlink: work } });
  publish({ 'a.md': 'a' });
  for (const command of ['update', 'install'])
    expect(await here.report(command)).toMatchObject({ tides: { status: 'refused' } });
  await here.run('remove', 'tides', '--force');
  expect(treeOf(work)).toEqual({ 'SKILL.md': steps('tides') });
});

test('leaves a folder that replaced the link and was edited', async () => {
  const { here, publish } = await withTides();
  const mine = { 'SKILL.md': steps('tides', { 1: 'Mine.' }) };
  change(here.root, { '.claude': null, '.claude/skills/tides/SKILL.md': mine['SKILL.md'] });
  publish({ 'a.md': 'a' });
  const warned = { tides: { warnings: [{ code: 'link-taken', path: '.claude/skills/tides' }] } };
  expect(await here.report('update')).toMatchObject(warned);
  expect(await here.report('install', '--frozen')).toMatchObject({ exit: 1, ...warned });
  expect(await here.report('remove', 'tides', '--force')).toMatchObject(warned);
  expect(treeOf(join(here.root, '.claude/skills/tides'))).toEqual(mine);
});
