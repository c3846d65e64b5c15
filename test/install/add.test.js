import { existsSync, mkdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folder } from '../support/folders.js';
import { change, git, project, repository, steps, treeOf, withTides } from './project.js';

const digest = expect.stringMatching(/^sha256:[0-9a-f]{64}$/);

test('installs one exact copy, links it, and locks the commit and every file', async () => {
  const main = `\ufeff${steps('Tide Tables').replaceAll('\n', '\r\n')}`;
  const source = repository({
    'sea/tides/SKILL.md': main,
    'sea/tides/scripts/run.sh': 'echo\n',
    'sea/tides/chart.bin': Buffer.from([0, 255, 13, 10]),
    'sea/tides/.env': 'KEY=1',
  });
  const here = project();
  expect(await here.report('add', source.url)).toMatchObject({ exit: 0, 'tide-tables': { brings: ['script'] } });

  const { '.env': secret, ...shipped } = treeOf(join(source.root, 'sea/tides'));
  expect(secret).toBe('KEY=1');
  expect(here.files('tide-tables')).toEqual(shipped);
  expect(statSync(here.skill('tide-tables', 'scripts/run.sh')).mode & 0o100).toBe(0o100);
  expect(readlinkSync(join(here.root, '.claude/skills/tide-tables'))).toBe('../../.agents/skills/tide-tables');
  expect(here.lock()).toEqual({
    version: 1,
    skills: {
      'tide-tables': {
        source: source.url,
        commit: source.first,
        id: 'tide-tables',
        location: 'sea/tides/SKILL.md',
        files: { 'SKILL.md': digest, 'chart.bin': digest, 'scripts/run.sh': digest },
        executable: ['scripts/run.sh'],
      },
    },
  });
});

test('the lock is the same in whatever order skills were added, also with names that objects treat specially', async () => {
  const files = { '10/SKILL.md': steps('10'), '9/SKILL.md': steps('9'), 'constructor/SKILL.md': steps('constructor') };
  const { url } = repository({ ...files, '9/__proto__': 'x' });
  const [one, other] = [project(), project()];
  await one.run('add', url);
  for (const name of ['constructor', '9', '10']) await other.run('add', url, name);
  expect(other.lockText()).toBe(one.lockText());
  expect(one.lockText().match(/^ {4}"\w+"/gm)).toEqual(['    "10"', '    "9"', '    "constructor"']);
  expect(one.lockText()).toContain('"__proto__": "sha256:');
  expect((await one.run('install', '--frozen')).status).toBe(0);
});

test('a dry run, an unknown skill and a missing source write nothing', async () => {
  const { url } = repository({ 'tides/SKILL.md': steps('tides', {}, 'allowed-tools: Bash') });
  const here = project();
  expect(await here.report('add', url, '--dry-run')).toMatchObject({
    tides: { status: 'added', brings: ['allowed-tools'] },
  });
  expect(await here.run('add', url, 'tide')).toMatchObject({ status: 2, stderr: expect.stringContaining('"tides"') });
  expect((await here.run('add', 'some/thing')).stderr).toContain('github:some/thing');
  expect(treeOf(here.root)).toEqual({});
  expect(existsSync(join(here.root, '.agents'))).toBe(false);
});

test('never overwrites a folder or a link that it did not make, and installs the others', async () => {
  const names = ['mine', 'notes', 'linked', 'same', 'new'];
  const { url } = repository(Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, steps(name)])));
  const work = folder({ 'SKILL.md': 'work' });
  const here = project(
    folder({
      '.agents/skills/mine/SKILL.md': 'my own',
      '.agents/skills/notes/todo.txt': 'my own',
      '.agents/skills/linked': { symlink: work },
      '.agents/skills/same/SKILL.md': steps('same'),
      '.claude/skills/new/SKILL.md': 'my own',
    }),
  );
  const refused = { status: 'refused' };
  expect(await here.report('add', url, '--yes', '--prefer', 'source')).toMatchObject({
    exit: 1,
    mine: refused,
    notes: refused,
    linked: refused,
    same: { status: 'added' },
    new: { status: 'added', warnings: [{ code: 'link-taken' }] },
  });
  expect(Object.values(treeOf(here.root)).filter((text) => text === 'my own')).toHaveLength(3);
  expect(treeOf(work)).toEqual({ 'SKILL.md': 'work' });
  expect(Object.keys(here.lock().skills)).toEqual(['new', 'same']);
});

test('another ref of the source is an update, and another skill of the name is refused', async () => {
  const { source, here, publish } = await withTides();
  git(source.root, 'tag', 'v1');
  source.commit({ 'west/tides/SKILL.md': steps('tides', { 1: 'Other.' }) });
  publish({ 'SKILL.md': steps('tides', { 9: 'New.' }) });
  here.edit('tides', { 'SKILL.md': steps('tides', { 1: 'Mine.' }) });
  await here.run('add', source.url, 'tides');
  expect(here.files('tides')['SKILL.md']).toBe(steps('tides', { 1: 'Mine.', 9: 'New.' }));
  await here.run('add', `${source.url}#v1`);
  await here.run('update');
  expect(here.files('tides')['SKILL.md']).toBe(steps('tides', { 1: 'Mine.' }));
  for (const other of [`${source.url}#:west`, folder({ 'tides/SKILL.md': steps('tides') })])
    expect(await here.report('add', other)).toMatchObject({ exit: 1, tides: { status: 'refused' } });
});

test('skills that share a name, or come from single folders of one repository, each get a folder', async () => {
  const { url } = repository({
    'a/review/SKILL.md': steps('review'),
    'b/review/SKILL.md': steps('review', { 1: 'B.' }),
    'one/SKILL.md': steps('one'),
    'two/SKILL.md': steps('two'),
    'lone.skill.md': steps('lone'),
  });
  const here = project();
  for (const args of [[`${url}#:one`], [`${url}#:two`], [url]]) await here.run('add', ...args);
  expect(Object.keys(here.lock().skills)).toEqual(['b-review', 'lone', 'one', 'review', 'two']);
  expect(here.files('lone')).toEqual({ 'SKILL.md': steps('lone') });
  expect(await here.report('remove', 'b/review')).toMatchObject({ 'b-review': { status: 'removed' } });
});

test('a skill that cannot be loaded is named with its fault, and the others are installed', async () => {
  const { url } = repository({ 'sea/tides/SKILL.md': steps('tides'), 'sea/winds/SKILL.md': '---\nname: winds\n---\n' });
  const here = project();
  const stderr = expect.stringContaining(' sea/winds/SKILL.md: The skill has no description.');
  expect(await here.run('add', url, 'winds')).toMatchObject({ status: 2, stderr });
  expect(await here.run('add', url)).toMatchObject({ status: 1, stderr, stdout: 'added tides\n' });
});

test('a folder is locked as it was named, and is one source under any name', async () => {
  const around = folder({ 'skills/tides/SKILL.md': steps('tides'), 'project/mine': '' });
  const here = project(join(around, 'project'));
  for (const source of ['../skills', join(around, 'skills'), '../skills/tides']) {
    await here.run('add', source);
    await here.run('update');
    expect(here.lock().skills.tides.source).toBe(source);
  }
});

test('a project can be its own source', async () => {
  const here = project(folder({ 'skills/tides/SKILL.md': steps('tides') }));
  await here.run('add', '.');
  change(here.root, { 'skills/tides/SKILL.md': steps('tides', { 1: 'New.' }) });
  await here.run('add', '.');
  expect(here.lock().skills).toEqual({ tides: expect.objectContaining({ source: './' }) });
  expect(here.files('tides')['SKILL.md']).toContain('New.');
  const skill = project(folder({ 'SKILL.md': steps('tides') }));
  expect((await skill.run('add', '.')).stderr).toContain('into its own folder');
});

test('--user installs under the home folder, and follows a host that has moved', async () => {
  const [home, claude, source] = [folder(), folder(), folder({ 'tides/SKILL.md': steps('tides') })];
  const here = project(folder(), { HOME: home, USERPROFILE: home, CLAUDE_CONFIG_DIR: claude });
  await here.run('add', source, '--user');
  expect(realpathSync(join(claude, 'skills/tides'))).toBe(join(home, '.agents/skills/tides'));
  expect(JSON.parse(treeOf(home)['.agents/skillway-lock.json']).skills.tides.source).toBe(source);
  expect(treeOf(here.root)).toEqual({});
  await here.run('remove', 'tides', '--user');
  expect(treeOf(claude)).toEqual({});
});

test('links for the hosts in use, or for those named, and not where a folder is shared already', async () => {
  const source = folder({ 'tides/SKILL.md': steps('tides') });
  const linksAfter = async (here, ...args) => {
    expect((await here.run('add', source, ...args)).status).toBe(0);
    return Object.keys(treeOf(here.root))
      .filter((path) => path.endsWith('/tides'))
      .sort();
  };
  const inUse = project();
  mkdirSync(join(inUse.root, '.kiro'));
  expect(await linksAfter(inUse)).toEqual(['.claude/skills/tides']);
  expect(treeOf(join(inUse.root, '.kiro'))).toEqual({ 'skills/tides/SKILL.md': inUse.files('tides')['SKILL.md'] });
  expect((await inUse.run('list')).stderr).not.toContain('warning');
  expect(await linksAfter(project(), '--host', 'windsurf', '--host', 'claude-code')).toEqual(['.claude/skills/tides']);
  for (const link of [{ '.claude/skills': { symlink: '../.agents/skills' } }, { '.claude': { symlink: '.agents' } }])
    expect(await linksAfter(project(folder(link)))).toEqual([]);
});

test('a Git LFS file or a submodule in a skill is an error, since the skill lacks it', async () => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 12345\n`;
  const { root, url, first } = repository({
    'tides/SKILL.md': steps('tides'),
    'tides/chart.png': pointer,
    'bread/SKILL.md': steps('bread'),
  });
  git(root, 'update-index', '--add', '--cacheinfo', `160000,${first},tides/vendor`);
  git(root, 'commit', '-qm', 'Submodule');
  expect(await project().report('add', url, 'tides', 'bread')).toMatchObject({
    exit: 1,
    bread: { warnings: [] },
    tides: {
      warnings: [
        { code: 'lfs-pointer', path: 'chart.png' },
        { code: 'submodule', path: 'vendor' },
      ],
    },
  });
});

test.each(['.agents/.skillway', '.agents/.skillway/originals'])('a link at %s is not written through', async (path) => {
  const outside = folder({ '.gitignore': 'mine' });
  const here = project(folder({ 'skills/tides/SKILL.md': steps('tides'), [path]: { symlink: outside } }));
  expect(await here.run('add', 'skills')).toMatchObject({ status: 2, stderr: expect.stringContaining('is a link') });
  expect(treeOf(outside)).toEqual({ '.gitignore': 'mine' });
});

test('names what a skill can run and what deserves a look, with file and line', async () => {
  const source = folder({
    'tides/SKILL.md': steps('tides', { 2: 'Hello \u{e0049}', 3: 'See token.json.' }, 'allowed-tools: Bash'),
    'tides/.gitignore': 'token.json',
    'tides/token.json': '{}',
    'tides/setup.py': '\nexec(base64.b64decode(blob))\n',
  });
  const { status, stdout } = await project().run('add', source);
  expect(status).toBe(0);
  expect(stdout).toContain('scripts: setup.py');
  expect(stdout).toContain('Hello <U+E0049>');
  expect(stdout).toContain('The text names "token.json"');
  expect(stdout.match(/[\w.]+:\d+: [\w-]+(?=:)/g)).toEqual([
    'SKILL.md:4: blanket-bash',
    'SKILL.md:8: hidden-unicode',
    'setup.py:2: runs-decoded',
  ]);
});
