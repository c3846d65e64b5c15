import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder } from '../support/folders.js';
import { project, steps, withTides } from './project.js';

const tides = () => folder({ 'tides/SKILL.md': steps('tides') });

test('SKILLWAY_USER moves every command to the home folder, when it is on', async () => {
  const HOME = folder();
  const here = project(folder(), { HOME, SKILLWAY_USER: 'true' });
  const installed = join(HOME, '.agents/skills/tides');
  await here.run('add', tides());
  expect([existsSync(installed), here.files('tides')]).toEqual([true, undefined]);
  expect((await project(here.root, { HOME, SKILLWAY_USER: 'false' }).run('install')).status).toBe(2);
  for (const args of [['install'], ['update'], ['remove', 'tides']]) expect((await here.run(...args)).status).toBe(0);
  expect(existsSync(installed)).toBe(false);
});

test.each([
  ['kiro, claude-code', [], ['claude-code', 'kiro']],
  ['kiro', ['--host', 'claude-code'], ['claude-code']],
  ['', [], undefined],
])('SKILLWAY_HOSTS=%j with the flags %j', async (SKILLWAY_HOSTS, flags, hosts) => {
  const here = project(folder(), { SKILLWAY_HOSTS });
  await here.run('add', tides(), ...flags);
  expect(here.lock().skills.tides.hosts).toEqual(hosts);
});

test('SKILLWAY_FROZEN and SKILLWAY_PREFER stand for their flags', async () => {
  const { here, publish } = await withTides();
  const run = (env, ...args) => project(here.root, env).run(...args);
  here.edit('tides', { 'SKILL.md': steps('tides', { 1: 'Mine.' }) });
  expect((await run({ SKILLWAY_FROZEN: '1' }, 'install')).status).toBe(1);
  expect((await run({ SKILLWAY_FROZEN: '0' }, 'install')).status).toBe(0);
  publish({ 'SKILL.md': steps('tides', { 1: 'Theirs.' }) });
  expect((await run({ SKILLWAY_PREFER: 'mine' }, 'update')).stderr).toContain('SKILLWAY_PREFER');
  expect((await run({ SKILLWAY_PREFER: 'local' }, 'update')).status).toBe(0);
  expect(here.files('tides')['SKILL.md']).toContain('Mine.');
});
