import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { moveToLibrary } from '../../src/install/library/move-in.ts';
import { moveToNative } from '../../src/install/library/move-out.ts';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { withInterruptions } from './inject.js';
import { change, git, project, steps, treeOf } from './project.js';

const statusesOf = (report) =>
  Object.fromEntries(Object.entries(report).flatMap(([name, { status }]) => (status ? [[name, status]] : [])));
const listedFiles = ({ root }) => Object.keys(treeOf(root)).filter((path) => /^\.\w+\/skills\//.test(path));

/** An installed and edited skill, one placed by hand and linked for a second host, and one that is only linked. */
async function mixed() {
  const here = project(
    folder({
      'vendor/sea/deep/tides/SKILL.md': steps('tides'),
      '.claude/skills/group/moon/SKILL.md': steps('moon'),
      '.claude/skills/group/moon/.env': 'KEY=1',
      '.cursor/skills/moon': { symlink: '../../.claude/skills/group/moon' },
      '.cursor/skills/tides': { symlink: '../../.agents/skills/tides' },
      'elsewhere/sun/SKILL.md': steps('sun'),
      '.claude/skills/sun': { symlink: '../../elsewhere/sun' },
    }),
  );
  await here.run('add', 'vendor/sea', '--host', 'claude-code,kiro');
  here.edit('tides', { 'SKILL.md': steps('tides', { 1: 'Mine.' }) });
  await here.run('install');
  return here;
}

test("empties the hosts' folders, keeps every skill in use, and is undone to the byte", async () => {
  const here = await mixed();
  const before = treeOf(here.root);
  expect((await here.run('move', '--library', '--dry-run')).stderr).toContain('3 moved');
  expect(treeOf(here.root)).toEqual(before);

  expect((await here.run('move', '--library')).status).toBe(0);
  expect(listedFiles(here)).toEqual([]);
  expect(treeOf(join(here.root, '.agents/library'))).toMatchObject({
    'vendor-sea/deep/tides/SKILL.md': steps('tides', { 1: 'Mine.' }),
    'local-claude/group/moon/.env': 'KEY=1',
  });
  expect((await here.run('list')).stdout).toMatch(/moon[^]*sun[^]*tides/);
  expect(statusesOf(await here.report('update'))).toEqual({ 'vendor-sea/deep/tides': 'modified' });

  expect((await here.run('move', '--native')).status).toBe(0);
  expect(treeOf(here.root)).toEqual(before);
  expect(existsSync(join(here.root, '.agents/library'))).toBe(false);
});

test('is completed by the next run, wherever it is killed', async () => {
  const here = await mixed();
  const lasting = () => Object.entries(treeOf(here.root)).filter(([path]) => !/\.skillway\/|\.draft$/.test(path));
  const before = Object.fromEntries(lasting());
  for (let step = 1, isKilled = true; isKilled; step++) {
    isKilled = false;
    for (const move of [moveToLibrary, moveToNative]) {
      let changes = 0;
      await withInterruptions(
        here.root,
        () => ++changes === step && 'kill',
        () => move({ project: here.root }),
      );
      isKilled ||= changes >= step;
      await move({ project: here.root });
      if (move === moveToLibrary) expect(listedFiles(here), `step ${step}`).toEqual([]);
    }
    expect(Object.fromEntries(lasting()), `step ${step}`).toEqual(before);
  }
});

test.each([
  ['only a person', { 'tides/SKILL.md': steps('tides', {}, 'disable-model-invocation: true') }],
  ['only a person', { 'tides/agents/openai.yaml': 'policy:\n  allow_implicit_invocation: false\n' }],
  ['hooks', { 'tides/SKILL.md': steps('tides', {}, 'hooks:\n  Stop: []') }],
  ['forked context', { 'tides/SKILL.md': steps('tides', {}, 'context: fork') }],
  ['by their path', { 'tides/SKILL.md': steps('tides', { 1: 'Run .claude/skills/tides/run.sh' }) }],
  ['../_shared/a.md', { 'tides/SKILL.md': steps('tides', { 1: 'See ../_shared/a.md.' }), '_shared/a.md': 'a' }],
  ['uses its files', { 'sun/SKILL.md': steps('sun', { 1: 'See ../tides/SKILL.md' }, 'context: fork') }],
])('a skill stays unless it is named: %s', async (reason, files) => {
  const here = project();
  writeFiles(join(here.root, '.claude/skills'), {
    'tides/SKILL.md': steps('tides'),
    'moon/SKILL.md': steps('moon'),
    ...files,
  });
  expect(await here.report('move', '--library')).toMatchObject({
    exit: 0,
    '.claude/skills/tides': { status: 'unchanged', message: expect.stringContaining(reason) },
    '.claude/skills/moon': { status: 'moved' },
  });
  expect(statusesOf(await here.report('move', '--library', 'tides'))).toEqual({ '.claude/skills/tides': 'moved' });
});

test('replaces nothing, and lays no ignored file bare', async () => {
  const here = project(
    folder({
      '.gitignore': '/.claude/skills/tides/token.json\n',
      '.claude/skills/tides/SKILL.md': steps('tides'),
      '.claude/skills/tides/token.json': '{}',
      '.claude/skills/moon/SKILL.md': steps('moon'),
    }),
  );
  git(here.root, 'init', '-q');
  expect(await here.report('move', '--library')).toMatchObject({
    exit: 1,
    '.claude/skills/tides': { status: 'refused', message: expect.stringContaining('token.json') },
  });
  change(here.root, { '.claude/skills/moon/SKILL.md': 'another' });
  const before = treeOf(here.root);
  expect(await here.report('move', '--native')).toMatchObject({ exit: 1, 'local-claude/moon': { status: 'refused' } });
  expect(treeOf(here.root)).toEqual(before);
});

test.each([
  ['/.agents/', 1],
  ['/.agents/\n/.claude/', 0],
  ['/build/', 0],
])('says when skills that were placed by hand leave git, with the rules %j', async (rules, notices) => {
  const root = folder({ '.gitignore': rules, '.claude/skills/own/SKILL.md': steps('own') });
  git(root, 'init', '-q');
  const report = await moveToLibrary({ project: root });
  expect(report.skills).toMatchObject([{ status: 'moved' }]);
  expect(report.notices).toEqual(Array(notices).fill(expect.stringContaining('Git ignores the library')));
});

test('--native takes what was moved, then what is named, and otherwise all', async () => {
  const here = project(folder({ '.claude/skills/own/SKILL.md': steps('own') }));
  await here.run('add', '--library', folder({ 'tides/SKILL.md': steps('tides'), 'moon/SKILL.md': steps('moon') }));
  await here.run('move', '--library');
  const moved = async (...names) =>
    (await moveToNative({ project: here.root, skills: names })).skills.map(({ movedTo }) => movedTo);
  expect([await moved(), await moved('moon'), await moved()]).toEqual([
    ['.claude/skills/own'],
    ['.agents/skills/moon'],
    ['.agents/skills/tides'],
  ]);
  expect(lstatSync(join(here.root, '.claude/skills/moon')).isSymbolicLink()).toBe(true);
});

test("follows no record that leads out of the hosts' folders", async () => {
  const record = { version: 1, skills: { 'local-claude/moon': { folder: '.git/hooks' } } };
  const here = project(
    folder({
      '.agents/library/local-claude/moon/SKILL.md': steps('moon'),
      '.agents/library/moved.json': JSON.stringify(record),
    }),
  );
  expect(await here.run('move', '--native')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("not in a host's folder"),
  });
});

test("with --user, it moves the user's skills", async () => {
  const home = folder({ '.claude/skills/moon/SKILL.md': steps('moon') });
  await project(folder(), { HOME: home }).run('move', '--library', '--user');
  expect(Object.keys(treeOf(join(home, '.agents/library')))).toEqual(['moved.json', 'local-claude/moon/SKILL.md']);
});

describe('with more skills than a host can show', () => {
  const wordy = (length) =>
    Object.fromEntries(
      Array.from({ length }, (_, at) => [`skill-${at}/SKILL.md`, skillText(`skill-${at}`, 'Long. '.repeat(150))]),
    );

  test('add says so, and doctor shows the tokens that a move then saves', async () => {
    const here = project(folder({ '.claude/skills/manual/SKILL.md': steps('manual', {}, 'context: fork') }));
    expect((await here.run('add', folder(wordy(2)))).stderr).not.toContain('move --library');
    await here.run('remove', 'skill-0', 'skill-1');
    expect((await here.run('add', folder(wordy(40)))).stderr).toMatch(
      /Claude Code has room for about \d+ of 41[^]*move --library/,
    );
    const claude = async () =>
      JSON.parse((await here.run('doctor', '--json')).stdout).hosts.find(({ id }) => id === 'claude-code');
    const before = await claude();
    expect((await here.run('doctor')).stdout).toContain(
      `${before.tokensSavedByMove.toLocaleString('en')} in Claude Code`,
    );
    await here.run('move', '--library');
    const { tokens } = await claude();
    expect([tokens > 0, before.tokens - tokens]).toEqual([true, before.tokensSavedByMove]);
    expect((await here.run('doctor')).stdout).toContain('has 40 skills, which no host lists');
  });
});
