import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { openSkills } from 'skillway';
import { describe, expect, test } from 'vitest';
import { serve } from '../server/faces.js';
import { folder } from '../support/folders.js';
import { change, cloneOf, commitAll, git, project, steps, treeOf } from './project.js';

/** A repository at `OWNER/skills`. */
function ownedBy(owner, files) {
  const root = join(folder(), owner, 'skills');
  const commit = (changes) => {
    change(root, changes);
    return commitAll(root);
  };
  return { root, first: commit(files), url: pathToFileURL(root).href, commit };
}

const skillsAt = (...folders) =>
  Object.fromEntries(folders.map((path) => [`${path}/SKILL.md`, steps(path.split('/').at(-1))]));
const libraryOf = ({ root }) => treeOf(join(root, '.agents/library'));
const inLibrary = (here) => Object.keys(libraryOf(here) ?? {}).sort();
const listed = async (here, ...flags) => (await here.run('list', ...flags)).stdout;

async function withLibrary(files, ...args) {
  const source = ownedBy('acme', files);
  const here = project();
  expect((await here.run('add', '--library', source.url, ...args)).status).toBe(0);
  return { source, here };
}

test("installs under the owner's name in the source's layout, where no host looks, and keeps namesakes", async () => {
  const { here } = await withLibrary(skillsAt('sea/tides', 'sky/moon'));
  const other = ownedBy('bolt', { 'tides/SKILL.md': steps('tides', { 1: 'Other.' }) });
  expect((await here.run('add', '--library', other.url)).status).toBe(0);
  expect(inLibrary(here)).toEqual([
    'acme-skills/sea/tides/SKILL.md',
    'acme-skills/sky/moon/SKILL.md',
    'bolt-skills/tides/SKILL.md',
  ]);
  expect([existsSync(here.skill('')), existsSync(join(here.root, '.claude'))]).toEqual([false, false]);
  expect(await listed(here)).toMatch(/bolt-skills\/tides[^]*moon[^]*tides/);
  expect((await here.run('remove', 'tides')).stderr).toContain('acme-skills/sea/tides, bolt-skills/tides');
  expect((await here.run('remove', 'bolt-skills')).status).toBe(0);
  expect((await here.run('remove', 'acme-skills')).status).toBe(0);
  expect([libraryOf(here), here.lock()]).toEqual([undefined, { version: 1, skills: {} }]);
});

test('two sources whose names would be the same get a folder each', async () => {
  const { here } = await withLibrary(skillsAt('tides'));
  await here.run('add', '--library', ownedBy('acme', skillsAt('moon')).url);
  expect(inLibrary(here)).toEqual(['acme-skills-2/moon/SKILL.md', 'acme-skills/tides/SKILL.md']);
});

test('check and test leave the library out', async () => {
  const { here } = await withLibrary({ 'tides/SKILL.md': steps('tides', { 1: '[Gone](missing.md)' }) });
  expect((await here.run('check', '.agents/library')).stdout).toContain('missing-file');
  expect((await here.run('check')).stdout).not.toContain('missing-file');
  change(here.root, skillsAt('skills/own'));
  expect((await here.run('check')).stdout).not.toContain('missing-file');
  expect((await here.run('test', 'tides')).stderr).toContain('No skill is named "tides"');
});

test('with --user, it is under the home folder', async () => {
  const home = folder();
  const here = project(folder(), { HOME: home });
  await here.run('add', '--library', '--user', ownedBy('acme', skillsAt('tides')).url);
  expect([inLibrary({ root: home }), treeOf(here.root)]).toEqual([['acme-skills/tides/SKILL.md'], {}]);
  expect(await listed(here, '--user')).toContain('tides');
});

test('a loaded skill shows its source and commit, and a policy grants by source', async () => {
  const { source, here } = await withLibrary(skillsAt('sea/tides'));
  await here.run('add', '--library', ownedBy('bolt', skillsAt('moon')).url);
  const library = join(here.root, '.agents/library');
  const skills = await openSkills(library);
  expect((await skills.load('tides')).provenance).toEqual({ source: source.url, commit: source.first });
  expect(await skills.tools().load_skill.execute({ name: 'tides' }, {})).toContain(
    `source="${source.url}" commit="${source.first}"`,
  );

  const server = serve({
    skills: library,
    policy: { version: 1, rules: [{ groups: '*', skills: 'acme-skills' }] },
    watch: false,
  });
  const authInfo = { token: '', clientId: 'test', scopes: [] };
  const get = (path) => server.fetch(new Request(`http://localhost/api/skills/${path}`), { authInfo });
  expect((await (await get('tides')).json()).provenance).toEqual({ source: 'acme/skills', commit: source.first });
  expect((await get('moon')).status).toBe(404);
});

test('names the siblings that a skill links to and that are left out, with the command that brings them', async () => {
  const { url } = ownedBy('acme', {
    ...skillsAt('sea/moon'),
    'sea/tides/SKILL.md': steps('tides', { 1: '[Moon](../moon/SKILL.md)' }),
  });
  const here = project();
  const [, command] = /To bring them: skillway (.*)/.exec((await here.run('add', '--library', url, 'tides')).stderr);
  expect((await here.run(...command.split(' '))).stderr).not.toContain('To bring them');
  expect(inLibrary(here)).toEqual(['acme-skills/sea/moon/SKILL.md', 'acme-skills/sea/tides/SKILL.md']);
});

describe('update', () => {
  const TIDES = 'acme-skills/sea/tides';

  test('merges edits, and follows a skill to its new folder', async () => {
    const { source, here } = await withLibrary(skillsAt('sea/tides'));
    change(join(here.root, '.agents/library', TIDES), { 'SKILL.md': steps('tides', { 1: 'Mine.' }), '.env': 'KEY=1' });
    source.commit({ sea: null, 'coast/tides/SKILL.md': steps('tides', { 9: 'New.' }) });
    expect(await here.report('update')).toMatchObject({ exit: 0, [TIDES]: { status: 'updated' } });
    expect(libraryOf(here)).toEqual({
      'acme-skills/coast/tides/SKILL.md': steps('tides', { 1: 'Mine.', 9: 'New.' }),
      'acme-skills/coast/tides/.env': 'KEY=1',
    });
    expect(Object.keys(here.lock().library)).toEqual(['acme-skills/coast/tides']);
  });

  test('adds the new skills of a whole source, but not excluded or removed ones, and asks before one can run things', async () => {
    const { source, here } = await withLibrary(
      skillsAt('sea/tides', 'sea/kelp', 'drafts/old'),
      '--exclude',
      'drafts/**',
      '--exclude',
      '*-beta',
    );
    await here.run('remove', 'kelp');
    source.commit({ ...skillsAt('sky/moon', 'sky/sun', 'sky/star-beta', 'drafts/new'), 'sky/sun/run.sh': 'echo\n' });
    expect(await here.report('update')).toMatchObject({ exit: 1, 'acme-skills/sky/sun': { status: 'needs-consent' } });
    expect(inLibrary(here)).toEqual([`${TIDES}/SKILL.md`, 'acme-skills/sky/moon/SKILL.md']);
    expect(await here.report('update', '--yes')).toMatchObject({ exit: 0, 'acme-skills/sky/sun': { status: 'added' } });
    await here.run('add', '--library', source.url, '--exclude', 'sky');
    expect(inLibrary(here)).toEqual([`${TIDES}/SKILL.md`]);
  });

  test('adds nothing to a source of which skills were named', async () => {
    const { source, here } = await withLibrary(skillsAt('sea/tides', 'sea/kelp'), 'tides');
    source.commit(skillsAt('sky/moon'));
    expect((await here.run('update')).status).toBe(0);
    expect(inLibrary(here)).toEqual([`${TIDES}/SKILL.md`]);
  });
});

describe("a source's shared files", () => {
  const plugin = {
    'kit/.claude-plugin/plugin.json': '{ "name": "kit", "version": "1" }',
    'kit/skills/tides/SKILL.md': steps('tides', { 1: 'Run ${CLAUDE_PLUGIN_ROOT}/scripts/table.sh.' }),
    'kit/scripts/table.sh': 'echo\n',
    'kit/scripts/.env': 'KEY=1',
    'kit/skills/draft/SKILL.md': steps('draft'),
    'kit/skills/draft/notes.md': 'notes',
    'plain/moon/SKILL.md': steps('moon', { 1: 'Read [this](../../docs/style.md#tone) and `../TERMS.md`.' }),
    'plain/TERMS.md': 'terms',
    'plain/README.md': 'not named',
    'docs/style.md': 'See ../LICENSE.',
    LICENSE: 'free',
    'site/index.html': 'not named',
  };
  const shared = [
    'LICENSE',
    'docs/style.md',
    'kit/.claude-plugin/plugin.json',
    'kit/scripts/table.sh',
    'plain/TERMS.md',
  ];

  test('stand where the skills look for them, also for a teammate', async () => {
    const { here } = await withLibrary(plugin, '--exclude', 'draft');
    const skills = ['kit/skills/tides/SKILL.md', 'plain/moon/SKILL.md'];
    expect(inLibrary(here)).toEqual([...shared, ...skills].map((path) => `acme-skills/${path}`).sort());
    const mate = project(folder({ 'skillway-lock.json': here.lockText() }));
    for (const _ of ['installs', 'finds no drift']) expect((await mate.run('install', '--frozen')).status).toBe(0);
    expect(libraryOf(mate)).toEqual(libraryOf(here));
    expect(statSync(join(mate.root, '.agents/library/acme-skills/kit/scripts/table.sh')).mode & 0o100).toBe(0o100);
  });

  test('need consent as scripts do, and go with the last skill', async () => {
    const { source, here } = await withLibrary(plugin);
    change(here.root, { '.agents/library/acme-skills/plain/moon/mine.md': 'mine' });
    source.commit({ 'kit/.claude-plugin/plugin.json': '{ "name": "kit", "version": "2" }' });
    expect(await here.report('update')).toMatchObject({ exit: 0, 'acme-skills/': { status: 'updated', edits: [] } });
    source.commit({ 'kit/scripts/table.sh': 'echo new\n' });
    expect(await here.report('update', 'tides')).toMatchObject({
      exit: 1,
      'acme-skills/': { status: 'needs-consent' },
    });
    await here.run('remove', 'tides', 'moon', 'draft');
    expect(libraryOf(here)).toEqual({ 'acme-skills/plain/moon/mine.md': 'mine' });
  });

  test('show no drift in a clone that has them committed', async () => {
    const { here } = await withLibrary(plugin);
    commitAll(here.root);
    const clone = cloneOf(here);
    expect((await clone.run('install', '--frozen')).status).toBe(0);
    expect(git(clone.root, 'status', '--porcelain')).toBe('');
  });
});

test('adding a skill to the other place moves it there, with its edits', async () => {
  const { source, here } = await withLibrary(skillsAt('sea/tides', 'sky/moon'));
  change(here.root, { '.agents/library/acme-skills/sea/tides/mine.md': 'mine' });
  expect((await here.run('add', source.url, 'tides')).status).toBe(0);
  for (const args of [['update'], ['add', '--library', source.url]]) {
    expect((await here.run(...args)).status).toBe(0);
    expect(inLibrary(here)).toEqual(['acme-skills/sky/moon/SKILL.md']);
  }
  expect(treeOf(join(here.root, '.claude/skills/tides'))).toEqual({ 'SKILL.md': steps('tides'), 'mine.md': 'mine' });
  await here.run('add', '--library', source.url, 'tides');
  expect([treeOf(join(here.root, '.claude')), libraryOf(here)['acme-skills/sea/tides/mine.md']]).toEqual([{}, 'mine']);
});

test('writes through no link in the library', async () => {
  const outside = folder();
  const here = project(folder({ '.agents/library/acme-skills': { symlink: outside } }));
  expect((await here.run('add', '--library', ownedBy('acme', skillsAt('tides')).url)).status).toBe(2);
  expect(treeOf(outside)).toEqual({});
});
