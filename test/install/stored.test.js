import { hash } from 'node:crypto';
import { lstatSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folder } from '../support/folders.js';
import { change, project, treeOf } from './project.js';

/** Every file of a project in which release 0.1.0 added two skills, removed one, and connected two hosts. */
const released = JSON.parse(readFileSync(new URL('../fixtures/project-0.1.0.json', import.meta.url), 'utf8'));
const [LOCK, LEDGER] = ['skillway-lock.json', '.agents/.skillway/installed.json'];

describe('a project of release 0.1.0', () => {
  function open() {
    const here = project(folder(released));
    for (const path of ['vendor/tides/scripts/run.sh', '.agents/skills/tides/scripts/run.sh'])
      change(here.root, { [path]: released[path] });
    return here;
  }

  test('is as its lock says, and Kiro gets a copy in place of its link', async () => {
    const here = open();
    expect(await here.report('install', '--frozen')).toMatchObject({ exit: 0, tides: { status: 'unchanged' } });
    expect(here.lockText()).toBe(released[LOCK]);
    expect(lstatSync(join(here.root, '.kiro/skills/tides')).isDirectory()).toBe(true);
    expect(treeOf(join(here.root, '.kiro/skills/tides'))).toEqual(here.files('tides'));
  });

  test('merges from the version that it installed, and knows the folder of the skill that it removed', async () => {
    const here = open();
    const text = released['vendor/tides/SKILL.md'];
    here.edit('tides', { 'SKILL.md': text.replace('One', 'Mine') });
    change(here.root, { 'vendor/tides/SKILL.md': text.replace('Three', 'New') });
    const report = await here.report('add', 'vendor');
    expect(report).toMatchObject({ exit: 0, tides: { status: 'updated' }, moon: { status: 'added' } });
    expect(here.files('tides')['SKILL.md']).toBe(text.replace('One', 'Mine').replace('Three', 'New'));
    expect(here.lock().skills.tides.hosts).toEqual(['claude-code', 'kiro']);
  });

  test('installs in a fresh clone, though its lock names files that are now withheld', async () => {
    const secrets = { 'prod.env': 'A=1', '.kube/config': 'a', '.npmrc': '_authToken=a1b2c3d4', 'run.log': 'b' };
    const lock = JSON.parse(released[LOCK]);
    const vendor = Object.entries(released).filter(([path]) => path.startsWith('vendor/'));
    const here = project(folder({ ...Object.fromEntries(vendor), 'vendor/.gitignore': '*.log\n' }));
    for (const [path, text] of Object.entries(secrets)) {
      lock.skills.tides.files[path] = `sha256:${hash('sha256', text)}`;
      change(here.root, { [`vendor/tides/${path}`]: text });
    }
    change(here.root, { [LOCK]: JSON.stringify(lock) });
    const { exit, tides } = await here.report('install', '--frozen');
    expect([exit, tides.warnings.map(({ path }) => path).sort()]).toEqual([0, Object.keys(secrets).sort()]);
    expect(Object.keys(here.files('tides')).sort()).toEqual(['SKILL.md', 'scripts/run.sh']);
    expect(await here.report('install', '--frozen')).toMatchObject({ exit: 0, tides: { status: 'unchanged' } });
    expect((await here.run('update', '--yes')).status).toBe(0);
    expect(Object.keys(here.lock().skills.tides.files)).toEqual(['SKILL.md', 'scripts/run.sh']);
  });

  test('is disconnected to the byte', async () => {
    const here = open();
    expect((await here.run('connect', '--remove')).status).toBe(0);
    const tree = treeOf(here.root);
    expect(tree['.mcp.json']).toBe('{\n  "mcpServers": {}\n}\n');
    expect(Object.keys(tree).filter((path) => /codex|connections|search-skillway/.test(path))).toEqual([]);
  });

  test('gets back a folder that a killed run had put aside', async () => {
    const here = open();
    change(here.root, { '.agents/.skills.skillway-staging/old/tides/.env': 'KEY=1' });
    expect((await here.run('install')).status).toBe(0);
    expect(here.files('tides')['.env']).toBe('KEY=1');
  });
});

test.each([
  [LOCK, ['install'], '256 MiB'],
  [LEDGER, ['install'], '256 MiB'],
  ['.agents/skillway-connections.json', ['connect', '--remove'], '16 MiB'],
])('a %s of 1 GB is refused by its size', async (path, args, limit) => {
  const here = project(folder(released));
  truncateSync(join(here.root, path), 2 ** 30);
  const stderr = expect.stringContaining(`over the limit of ${limit}`);
  expect(await here.run(...args)).toMatchObject({ status: 2, stderr });
});

test('a file too large to hold is copied and verified', async () => {
  const source = folder({ 'tides/SKILL.md': released['vendor/tides/SKILL.md'], 'tides/chart.bin': 'start' });
  truncateSync(join(source, 'tides/chart.bin'), 17 << 20);
  const here = project();
  expect((await here.run('add', source)).status).toBe(0);
  expect(readFileSync(here.skill('tides', 'chart.bin')).equals(readFileSync(join(source, 'tides/chart.bin')))).toBe(
    true,
  );
  truncateSync(join(source, 'tides/chart.bin'), 18 << 20);
  const other = project(folder({ [LOCK]: here.lockText() }));
  for (const flags of [['--dry-run'], []])
    expect(await other.report('install', ...flags)).toMatchObject({ exit: 2, tides: { code: 'digest-mismatch' } });
});
