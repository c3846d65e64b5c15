import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder } from '../support/folders.js';
import { change, commitAll, git, project, repository, steps, treeOf, withFault, withTides } from './project.js';

const RULES = { '.gitignore': '.env\n', 'data/.gitignore': '*.csv\n', 'other/.gitignore': '*.log\n' };
const MINE = { '.env': 'KEY=1', 'data/harbours.csv': 'Brest' };

async function withHiddenFiles() {
  const made = await withTides(RULES);
  commitAll(made.here.root);
  made.here.edit('tides', MINE);
  return made;
}

const seenByGit = ({ root }) => git(root, 'ls-files', '--others', '--exclude-standard');

test('remove keeps each .gitignore that hides a file which stays, and the skill can be added again', async () => {
  const { source, here } = await withHiddenFiles();
  const { status, stdout } = await here.run('remove', 'tides');
  expect([status, seenByGit(here)]).toEqual([0, '']);
  expect(stdout).toContain('kept, to hide your files from git: .gitignore, data/.gitignore');
  expect(here.files('tides')).toEqual({ ...MINE, '.gitignore': '.env\n', 'data/.gitignore': '*.csv\n' });
  expect((await here.run('add', source.url)).status).toBe(0);
  expect(here.files('tides')).toEqual({ ...MINE, ...RULES, 'SKILL.md': steps('tides') });
});

test('remove takes a .gitignore that hides nothing', async () => {
  const { here } = await withTides(RULES);
  here.edit('tides', { 'notes.md': 'mine' });
  await here.run('remove', 'tides');
  expect(here.files('tides')).toEqual({ 'notes.md': 'mine' });
});

test("a line of the user's own in the .gitignore outlasts --force", async () => {
  const { here } = await withHiddenFiles();
  here.edit('tides', { '.gitignore': '.env\ntoken.txt\n', 'token.txt': 'secret' });
  expect(await here.report('install', '--force')).toMatchObject({ tides: { conflicts: [{ path: 'token.txt' }] } });
  expect((await here.run('remove', 'tides', '--force')).status).toBe(0);
  expect(seenByGit(here)).toBe('');
});

test('a skill that has left the lock leaves its hidden files hidden', async () => {
  const { here } = await withTides(RULES);
  git(here.root, 'init', '-q');
  here.edit('tides', MINE);
  change(here.root, { 'skillway-lock.json': '{ "version": 1, "skills": {} }' });
  expect(await here.report('install')).toMatchObject({ tides: { status: 'removed' } });
  expect(seenByGit(here)).not.toMatch(/\.env|csv/);
});

test('update keeps a deleted .gitignore only while no other does its work', async () => {
  const { here, publish } = await withHiddenFiles();
  publish({ '.gitignore': '.env\n*.csv\n', 'data/.gitignore': null });
  expect((await here.run('update')).status).toBe(0);
  expect(here.files('tides')).not.toHaveProperty(['data/.gitignore']);
  publish({ '.gitignore': null, 'SKILL.md': steps('tides', { 1: 'New.' }) });
  expect((await here.run('update')).status).toBe(0);
  expect([here.files('tides')['SKILL.md'], seenByGit(here)]).toEqual([steps('tides', { 1: 'New.' }), '']);
});

test('update does not take a .gitignore that would lay a file bare', async () => {
  const { here, publish } = await withHiddenFiles();
  publish({ '.gitignore': '*.tmp\n', 'SKILL.md': steps('tides', { 1: 'New.' }) });
  const refused = { exit: 1, tides: { conflicts: [{ path: '.env', kind: 'exposed' }] } };
  expect(await here.report('update')).toMatchObject(refused);
  expect(await here.report('update', '--prefer', 'source')).toMatchObject(refused);
  expect((await here.run('update', '--prefer', 'local')).status).toBe(0);
  expect([here.files('tides')['SKILL.md'], seenByGit(here)]).toEqual([steps('tides', { 1: 'New.' }), '']);
});

test("a host's copy keeps its hidden files hidden too", async () => {
  const source = repository({ 'tides/SKILL.md': steps('tides'), 'tides/.gitignore': '.env\n' });
  const here = project(folder(), withFault('no-links'));
  const copy = join(here.root, '.claude/skills/tides');
  const left = { '.env': 'KEY=1', '.gitignore': '.env\n' };
  await here.run('add', source.url);
  change(copy, { '.env': 'KEY=1' });
  await here.run('remove', 'tides');
  expect(treeOf(copy)).toEqual(left);
  await here.run('add', source.url);
  source.commit({ 'tides/.gitignore': '*.tmp\n' });
  expect(await here.report('update')).toMatchObject({ exit: 1, tides: { warnings: [{ code: 'link-failed' }] } });
  expect(treeOf(copy)).toEqual({ ...left, 'SKILL.md': steps('tides') });
});
