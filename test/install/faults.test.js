import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { exitCodeOf } from '../../src/cli/install/report.ts';
import { addSkills } from '../../src/install/add.ts';
import { removeSkills } from '../../src/install/remove.ts';
import { updateSkills } from '../../src/install/update.ts';
import { bin } from '../support/command.js';
import { folder } from '../support/folders.js';
import { withFullDisk } from './inject.js';
import { change, commitAll, project, repository, steps, treeOf, withFault, withTides } from './project.js';

function copyOf({ root }) {
  const copy = folder();
  cpSync(root, copy, { recursive: true, verbatimSymlinks: true });
  return project(copy);
}

/** Originals that are no longer needed may stay until the next change. */
const lasting = (tree) => Object.keys(tree).filter((path) => !/^\.git\/|\/originals\//.test(path));
const fresh = () => project(folder({ 'skills/tides/SKILL.md': steps('tides'), 'skills/tides/a/b.md': 'old\n' }));

async function installed() {
  const here = fresh();
  await addSkills(join(here.root, 'skills'), { project: here.root });
  here.edit('tides', { '.env': 'KEY=1' });
  return here;
}

/** Committed, since that is where a folder is otherwise taken to be at the lock's version. */
async function outdated() {
  const here = await installed();
  here.edit('tides', { 'SKILL.md': steps('tides', { 1: 'Mine.' }) });
  commitAll(here.root);
  change(here.root, { 'skills/tides/SKILL.md': steps('tides', { 9: 'New.' }), 'skills/tides/a/b.md': 'new\n' });
  return here;
}

describe.each([
  ['add', fresh, ['add', 'skills'], (root) => addSkills(join(root, 'skills'), { project: root })],
  ['update', outdated, ['update'], (root) => updateSkills({ project: root })],
  ['remove', installed, ['remove', 'tides'], (root) => removeSkills(['tides'], { project: root })],
])('%s leaves the skill whole, and the next run completes it', (_, prepare, args, call) => {
  /** A `remove` that got far enough has nothing left to remove. */
  const again = (root) => call(root).catch((error) => expect(error.code).toBe('skill-not-found'));

  async function expectRecovery(here, { start, done }, step) {
    // Between the two renames of a swap, the old folder waits beside the skills for the next run.
    const files = here.files('tides') ?? treeOf(join(here.root, '.agents/.skills.skillway-staging/old/tides'));
    expect([start.files('tides'), done.files('tides')], `step ${step}`).toContainEqual(files);
    if (existsSync(join(here.root, 'skillway-lock.json'))) expect(here.lock().version).toBe(1);
    await again(here.root);
    const [actual, expected] = [treeOf(here.root), treeOf(done.root)];
    expect(actual, `step ${step}`).toMatchObject(expected);
    expect(lasting(actual), `step ${step}`).toEqual(lasting(expected));
  }

  test('if it is killed at any step', async () => {
    const [start, stills] = [await prepare(), folder()];
    const done = copyOf(start);
    expect((await project(done.root, withFault(`stills:${stills}`)).run(...args)).status).toBe(0);
    const all = readdirSync(stills);
    expect(all.length).toBeGreaterThan(10);
    for (const step of all) await expectRecovery(project(join(stills, step)), { start, done }, step);
  });

  test('if the disk fills up at any step', async () => {
    const start = await prepare();
    const done = copyOf(start);
    await call(done.root);
    let step = 1;
    for (; ; step++) {
      const here = copyOf(start);
      let status;
      const work = async () => (status = await call(here.root).then(exitCodeOf, () => 2));
      if (!(await withFullDisk(here.root, step, work))) break;
      expect(status, `step ${step}`).not.toBe(0);
      await expectRecovery(here, { start, done }, step);
    }
    expect(step).toBeGreaterThan(5);
  });
});

test('a real kill in the middle of a swap loses nothing', async () => {
  const here = await outdated();
  expect((await project(here.root, withFault('kill')).run('update')).status).toBe('SIGKILL');
  expect((await here.run('update')).status).toBe(0);
  expect(here.files('tides')).toEqual({
    '.env': 'KEY=1',
    'SKILL.md': steps('tides', { 1: 'Mine.', 9: 'New.' }),
    'a/b.md': 'new\n',
  });
});

test('runs at once lose neither a skill nor an entry', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const { url } = repository(Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, steps(name)])));
  const [here, alone] = [project(), project()];
  const runs = await Promise.all([['a'], ['b', 'c'], ['c', 'd'], ['a']].map((some) => here.run('add', url, ...some)));
  expect(runs.map(({ status }) => status)).toEqual([0, 0, 0, 0]);
  await alone.run('add', url);
  expect(treeOf(here.root)).toEqual(treeOf(alone.root));
});

test('where links are not allowed, a copy follows the skill until it is edited', async () => {
  const here = project(fresh().root, withFault('no-links'));
  const copy = join(here.root, '.claude/skills/tides');
  await here.run('add', 'skills');
  for (const step of [1, 3]) {
    here.edit('tides', { 'SKILL.md': steps('tides', { [step]: 'Mine.' }) });
    change(here.root, { 'skills/tides/a/b.md': `new ${step}\n` });
    await here.run('update');
    expect(treeOf(copy)).toEqual({ 'SKILL.md': steps('tides', { [step]: 'Mine.' }), 'a/b.md': `new ${step}\n` });
  }
  const other = copyOf(here);
  await other.run('remove', 'tides', '--force');
  expect(existsSync(join(other.root, '.claude/skills/tides'))).toBe(false);
  change(copy, { 'a/b.md': 'mine' });
  expect(await here.report('install')).toMatchObject({ tides: { warnings: [{ code: 'link-taken' }] } });
  expect(treeOf(copy)['a/b.md']).toBe('mine');
});

describe('on a terminal', () => {
  /** Runs the command up to its question, then types what `reply` returns. */
  async function answer({ root }, args, reply) {
    const child = spawn(process.execPath, [bin, ...args], {
      cwd: root,
      env: { ...process.env, ...withFault('terminal') },
    });
    let shown = '';
    child.stderr.on('data', (text) => {
      shown += text;
      if (shown.includes('[y/N]') && child.stdin.writable) child.stdin.end(reply());
    });
    const [status] = await once(child, 'close');
    return { status, shown };
  }

  test('only a yes is consent', async () => {
    const { here, publish } = await withTides();
    publish({ 'run.sh': 'echo\n' });
    for (const typed of ['\r', 'no\r', '']) expect((await answer(here, ['update'], () => typed)).status).toBe(1);
    const before = treeOf(here.root);
    expect([(await answer(here, ['update'], () => '\x03')).status, treeOf(here.root)]).toEqual([2, before]);
    expect(await answer(here, ['update'], () => 'y\r')).toEqual({ status: 0, shown: expect.stringContaining('+echo') });
    expect(here.files('tides')['run.sh']).toBe('echo\n');
  });

  test('an edit that is made while the question waits is kept', async () => {
    const { here, publish } = await withTides();
    publish({ 'run.sh': 'echo\n', 'SKILL.md': steps('tides', { 9: 'New.' }) });
    const lock = here.lockText();
    const { status } = await answer(here, ['update'], () => {
      here.edit('tides', { 'SKILL.md': steps('tides', { 1: 'Mine.' }) });
      return 'y\r';
    });
    expect([status, here.lockText()]).toEqual([2, lock]);
    await here.run('update', '--yes');
    expect(here.files('tides')['SKILL.md']).toBe(steps('tides', { 1: 'Mine.', 9: 'New.' }));
  });
});
