import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tryLockFolder } from '../../src/disk/folder-lock.ts';
import { changeFolders } from '../../src/client/replace-folder.ts';
import { runProgram } from '../support/command.js';
import { folder, writeFiles } from '../support/folders.js';
import { treeOf } from './servers.js';

const filesOf = (texts) => Object.entries(texts).map(([path, text]) => ({ path, bytes: Buffer.from(text) }));
const put = (root, replacement) => changeFolders(root, (replace) => replace('tides', replacement));
const run = (...args) => runProgram(process.execPath, [join(import.meta.dirname, 'faulty-writer.js'), ...args]);

const before = { 'SKILL.md': 'old', 'same.md': 'same', 'old.md': 'old', '.env': 'mine' };
const after = { 'SKILL.md': 'new', 'same.md': 'same', 'b/new.md': 'new', '.env': 'mine' };

function setUp() {
  const parent = folder();
  const [root, skill] = [join(parent, 'skills'), join(parent, 'skills/tides')];
  writeFiles(skill, before);
  return { parent, root, skill };
}

it('keeps local files, links, empty folders and permissions, and rewrites nothing unchanged', async () => {
  const { parent, root, skill } = setUp();
  writeFiles(skill, { link: { symlink: 'nowhere' } });
  mkdirSync(join(skill, 'private/empty'), { recursive: true });
  chmodSync(join(skill, 'private'), 0o700);
  const identity = () =>
    ['same.md', '.env'].map((path) => statSync(join(skill, path))).map(({ ino, mtimeMs }) => [ino, mtimeMs]);
  const was = identity();
  const files = [
    ...filesOf({ 'SKILL.md': 'new', 'same.md': 'same' }),
    { ...filesOf({ 'b/new.md': 'new' })[0], executable: true },
  ];

  expect(await put(root, { files, keep: (path) => path !== 'old.md' })).toBe(true);
  expect(treeOf(skill)).toEqual(after);
  expect(identity()).toEqual(was);
  expect(readlinkSync(join(skill, 'link'))).toBe('nowhere');
  expect(readdirSync(join(skill, 'private'))).toEqual(['empty']);
  expect(statSync(join(skill, 'private')).mode & 0o777).toBe(0o700);
  expect(statSync(join(skill, 'b/new.md')).mode & 0o100).toBe(0o100);
  expect(await put(root, { files })).toBe(false);
  expect(await put(root, { files: [], keep: () => false })).toBe(true);
  expect(readdirSync(parent, { recursive: true })).toEqual(['skills']);
});

it('writes through no link, and over no local file', async () => {
  const { root, skill } = setUp();
  const outside = folder();
  writeFiles(root, { 'tides/refs': { symlink: outside }, linked: { symlink: outside } });
  for (const path of ['refs/a.md', 'old.md/a.md'])
    await expect(put(root, { files: filesOf({ [path]: 'x' }) })).rejects.toMatchObject({
      code: 'local-file-in-the-way',
    });
  await expect(
    changeFolders(root, (replace) => replace('linked', { files: filesOf({ a: 'x' }) })),
  ).rejects.toMatchObject({ code: 'not-a-folder' });
  expect([treeOf(skill), treeOf(outside)]).toEqual([before, {}]);
});

it.each(['kill', 'full', 'full-once'])(
  'loses nothing to the fault "%s" at any step, and the next run completes',
  async (fault) => {
    let step = 1;
    for (; ; step++) {
      const { parent, root, skill } = setUp();
      const { stdout, stderr } = await run(root, fault, `${step}`);
      if (stdout.includes('untouched')) break;
      if (stderr) expect(stderr).toMatch(/^Cannot write .*no space left/);
      // Between the two renames of a swap, the old folder is whole but aside.
      const aside = join(parent, '.skills.skillway-staging/old/tides');
      expect([before, after], `step ${step}`).toContainEqual(treeOf(existsSync(skill) ? skill : aside));
      expect(
        Object.keys(treeOf(root)).filter((path) => path.endsWith('SKILL.md') && path !== 'tides/SKILL.md'),
      ).toEqual([]);

      await changeFolders(root, () => expect([before, after]).toContainEqual(treeOf(skill)));
      await put(root, { files: filesOf({ 'SKILL.md': 'new', 'b/new.md': 'new' }), keep: (path) => path !== 'old.md' });
      expect(treeOf(skill)).toEqual(after);
      expect([readdirSync(parent), readdirSync(root)]).toEqual([['skills'], ['tides']]);
    }
    expect(step).toBeGreaterThan(10);
  },
);

it('lets runs take turns, in one process and in several', async () => {
  const { root, skill } = setUp();
  writeFiles(skill, { count: '0' });
  const count = () =>
    changeFolders(root, async (replace) => {
      const seen = Number(readFileSync(join(skill, 'count')));
      await new Promise((resolve) => setImmediate(resolve));
      replace('tides', { files: filesOf({ count: `${seen + 1}` }) });
    });
  const [others] = await Promise.all([
    Promise.all([1, 2, 3].map(() => run(root, 'kill', '999'))),
    ...Array.from({ length: 8 }, count),
  ]);
  expect(others.map(({ stderr }) => stderr)).toEqual(['', '', '']);
  expect(treeOf(skill)).toEqual({ ...after, count: '8' });
});

it("respects another machine's lock until its heartbeat stops", () => {
  const ticket = '.skillway-lock-elsewhere-1-1-a';
  const root = folder({ [ticket]: '' });
  expect(tryLockFolder(root)).toBeUndefined();
  utimesSync(join(root, ticket), 1, 1);
  tryLockFolder(root).release();
  expect(readdirSync(root)).toEqual([]);
});
