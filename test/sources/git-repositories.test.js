// Repositories as they really are: with links, of any hash, large, and named by the address of a page.
import { randomBytes } from 'node:crypto';
import { chmodSync, lstatSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { openSkills } from 'skillway';
import { afterEach, expect, it, vi } from 'vitest';
import { gitSource } from '../../src/sources/git/index.ts';
import { remoteSource } from '../../src/sources/remote.ts';
import { codesOf, idsOf, opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { commitAll, git } from '../support/git.js';

afterEach(() => vi.unstubAllEnvs());

const urlOf = (root) => pathToFileURL(root).href;
const gitConfig = (text) => vi.stubEnv('GIT_CONFIG_GLOBAL', join(folder({ config: text }), 'config'));
const tides = { 'skills/tides/SKILL.md': skillText('tides') };
const textOf = async (skills, path) => String(await skills.read('tides', path));

function linked(more) {
  const root = folder({
    ...tides,
    'shared/units.md': 'Metres.',
    'shared/run': '',
    'shared/more': { symlink: '../docs' },
    'shared/.env': 'A=1',
    'docs/deep.md': 'Deep.',
    '.npmrc': '//registry.example.com/:_authToken=a1b2c3d4',
    '.ssh/config': '',
    'skills/tides/units.md': { symlink: '../../shared/units.md' },
    'skills/tides/run': { symlink: '../../shared/run' },
    'skills/tides/shared': { symlink: '../../shared' },
    'skills/tides/env.txt': { symlink: '../../shared/.env' },
    'skills/tides/npm.txt': { symlink: '../../.npmrc' },
    'skills/tides/ssh': { symlink: '../../.ssh' },
    'skills/tides/all': { symlink: '../..' },
    'skills/tides/loop': { symlink: 'loop' },
    'alias/tides': { symlink: '../skills/tides' },
    'other/tides/SKILL.md': { symlink: '../../skills/tides/SKILL.md' },
    ...more,
  });
  chmodSync(join(root, 'shared/run'), 0o755);
  return commitAll(root);
}

it.each(['', '#:skills/tides', '#:alias/tides', '#:skills/tides/SKILL.md'])(
  'gives copies of what links lead to in %j, unless that is excluded, with or without core.symlinks',
  async (part) => {
    const url = urlOf(linked()) + part;
    for (const setting of [true, false]) {
      gitConfig(`[core]\nsymlinks = ${setting}\nfileMode = ${setting}`);
      const skills = await opened(url, { cache: folder() });
      expect(idsOf(skills)).toEqual(['tides']);
      expect((await skills.files('tides')).map(({ path, executable }) => path + (executable ? '*' : ''))).toEqual([
        'SKILL.md',
        'run*',
        'shared/more/deep.md',
        'shared/run*',
        'shared/units.md',
        'units.md',
      ]);
      expect([await textOf(skills, 'units.md'), await textOf(skills, 'shared/more/deep.md')]).toEqual([
        'Metres.',
        'Deep.',
      ]);
      for (const path of ['env.txt', 'npm.txt', 'ssh/config', 'shared/.env', 'all/docs/deep.md'])
        await expect(skills.read('tides', path), path).rejects.toMatchObject({ code: 'file-not-found' });
    }
  },
);

it("takes a file's mode from the commit, where the disk has lost it", async () => {
  const skills = await opened(urlOf(linked()));
  chmodSync(join(skills.get('tides').path, '../run'), 0o644);
  expect((await skills.files('tides')).find(({ path }) => path === 'run').executable).toBe(true);
});

it('follows a commit that changes a shared file, or turns a link into a folder', async () => {
  const root = linked();
  const skills = await opened(`${urlOf(root)}#:skills/tides`);
  const before = skills.get('tides');
  writeFiles(root, { 'shared/units.md': 'Feet.' });
  commitAll(root);
  await skills.refresh();
  expect([await textOf(skills, 'units.md'), skills.get('tides') === before]).toEqual(['Feet.', false]);
  rmSync(join(root, 'skills/tides/shared'));
  writeFiles(root, { 'skills/tides/shared/units.md': 'Own.' });
  commitAll(root);
  await skills.refresh();
  expect([await textOf(skills, 'shared/units.md'), await textOf(skills, 'units.md')]).toEqual(['Own.', 'Feet.']);
});

it('fetches one folder, what its links lead to and its manifest, and needs no remote for them again', async () => {
  const root = linked({ 'media/film.bin': randomBytes(2 << 20), '.claude-plugin/plugin.json': '{"name":"sea"}' });
  git(root, 'config', 'uploadpack.allowFilter', 'true');
  const [cache, commit, spec] = [folder(), git(root, 'rev-parse', 'HEAD'), `${urlOf(root)}#main:skills/tides`];
  const skills = await opened(gitSource(spec, { cache, commit }));
  expect([await textOf(skills, 'shared/more/deep.md'), skills.get('tides').plugin.name]).toEqual(['Deep.', 'sea']);
  await skills.close();
  const packs = join(skills.get('tides').path, '../../../../../git/objects/pack');
  expect(readdirSync(packs).reduce((bytes, name) => bytes + lstatSync(join(packs, name)).size, 0)).toBeLessThan(20_000);
  rmSync(join(root, '.git'), { recursive: true });
  expect(idsOf(await opened(gitSource(spec, { cache, commit })))).toEqual(['tides']);
});

it.each([
  ['sha1', 'sha256'],
  ['sha256', 'sha1'],
  ['sha256', 'sha256'],
])('opens a %s repository where the default is %s, also by its commit', async (format, usual) => {
  const root = commitAll(folder(tides), `--object-format=${format}`);
  const commit = git(root, 'rev-parse', 'HEAD');
  vi.stubEnv('GIT_DEFAULT_HASH', usual);
  for (const source of [urlOf(root), `${urlOf(root)}#:skills`, gitSource(urlOf(root), { commit, cache: false })])
    expect(idsOf(await opened(source))).toEqual(['tides']);
});

it("does not hold a repository's name against the skill at its root", async () => {
  expect(codesOf(await opened(urlOf(commitAll(folder({ 'SKILL.md': skillText('tides') })))))).toEqual([]);
});

it.each([
  ['https://github.com/acme/kit/blob/main/a/SKILL.md?plain=1#L10-L12', 'https://github.com/acme/kit#main:a/SKILL.md'],
  ['https://github.com/acme/kit/tree/main/a#:~:text=tides', 'https://github.com/acme/kit#main:a'],
  ['https://github.com/acme/kit/blob/main/README.md#usage', 'https://github.com/acme/kit#main'],
  ['https://github.com/acme/kit?tab=readme-ov-file#usage', 'https://github.com/acme/kit'],
  ['https://github.com/acme/kit/tree/main/src/branch/a', 'https://github.com/acme/kit#main:src/branch/a'],
  ['https://github.com/acme/kit/src/skills', 'https://github.com/acme/kit#:src/skills'],
  ['https://github.com/acme/tides.skill', 'https://github.com/acme/tides.skill'],
  ['github.com/acme/kit', 'https://github.com/acme/kit'],
  ['https://github.com/acme/kit/blame/main/a/SKILL.md', 'https://github.com/acme/kit#main:a/SKILL.md'],
  ['https://github.com/acme/kit/releases/tag/v1.2', 'https://github.com/acme/kit#v1.2'],
  [
    'https://raw.githubusercontent.com/acme/kit/refs/heads/main/a/SKILL.md',
    'https://github.com/acme/kit#main:a/SKILL.md',
  ],
  ['https://git.example.test/a/b/kit/-/tree/main/x?ref_type=heads', 'https://git.example.test/a/b/kit#main:x'],
  ['https://bitbucket.org/acme/kit/src/main/x/', 'https://bitbucket.org/acme/kit#main:x'],
  [
    'https://git.example.test/projects/A/repos/kit/browse/x?at=refs%2Fheads%2Fa%2Fb',
    'https://git.example.test/scm/A/kit.git#a/b:x',
  ],
  ['https://codeberg.org/acme/kit/src/branch/main/x', 'https://codeberg.org/acme/kit#main:x'],
  ['https://git.example.test/acme/kit/src/tag/v1/x#top', 'https://git.example.test/acme/kit#v1:x'],
  ['https://github.com/acme/kit/blob/main/dist/a.skill', 'https://github.com/acme/kit/raw/main/dist/a.skill'],
  [
    'https://github.com/acme/kit/releases/download/v1/a.zip?x=1',
    'https://github.com/acme/kit/releases/download/v1/a.zip',
  ],
])('reads the pasted %s', async (spec, label) => {
  expect((await remoteSource(spec)).label).toBe(label);
  expect((await remoteSource(label)).label).toBe(label);
});

it('asks the repository where a branch ends, and whether a name is an anchor', async () => {
  const readme = '## 🚀 Quick start\n## v2\n\nSetup\n---\n<h2><b>Use</b> it</h2>\n<a name="top"></a>';
  const root = commitAll(folder({ ...tides, 'README.md': readme }));
  git(root, 'branch', 'release/2.x');
  const page = 'https://github.com/acme/kit';
  gitConfig(`[url "${urlOf(root)}"]\ninsteadOf = ${page}\n[protocol "https"]\nallow = never\n`);
  for (const [pasted, meant] of [
    ['/tree/release/2.x/skills/tides', '#release/2.x:skills/tides'],
    ['/tree/release/2.x', '#release/2.x'],
    ['#readme', ''],
    ...['#-quick-start', '#setup-1', '#use-it', '#top'].map((anchor) => [anchor, '']),
    ['#main', '#main'],
  ]) {
    const source = gitSource(page + pasted);
    expect([idsOf(await opened(source)), source.label]).toEqual([['tides'], page + meant]);
  }
  for (const pasted of ['#v2', '#mian', '/tree/release/3.x/skills'])
    await expect(openSkills(page + pasted), pasted).rejects.toMatchObject({ code: 'git-failed' });
});
