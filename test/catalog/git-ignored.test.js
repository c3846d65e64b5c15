import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { afterEach, expect, it, vi } from 'vitest';
import { opened } from '../support/catalog.js';
import { skillway } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { commitAll, git } from '../support/git.js';

afterEach(() => vi.unstubAllEnvs());

const mail = (at, files = ['token.json', 'notes.md']) => ({
  [`${at}/SKILL.md`]: skillText('mail', 'Sends mail.', {
    body: 'Sign in with `token.json`. Keep a logbook/debug.log.',
  }),
  ...Object.fromEntries(files.map((path) => [`${at}/${path}`, path])),
});

function repository(files) {
  const root = folder(files);
  git(root, 'init', '-q');
  return root;
}

const pathsIn = async (root) => (await opened(root)).paths('mail');

function withHome(files) {
  vi.stubEnv('HOME', folder(files));
}

const RULE_FILES = {
  "the root's .gitignore": (root) => writeFiles(root, { '.gitignore': '/skills/*/token.json' }),
  'a .gitignore between': (root) => writeFiles(root, { 'skills/.gitignore': '\ufeffmail/token.json\r\n' }),
  'info/exclude': (root) => writeFiles(root, { '.git/info/exclude': 'token.json' }),
  "the user's default file": () => writeFiles(process.env.HOME, { '.config/git/ignore': 'token.*' }),
  "the user's core.excludesFile": () =>
    writeFiles(process.env.HOME, {
      '.gitconfig': '[include]\npath = more',
      more: '[core]\nexcludesFile = ~/never',
      never: '*.json',
    }),
};

it.each(Object.entries(RULE_FILES))('withholds what %s comes to hide', async (_, hide) => {
  withHome();
  const root = repository(mail('skills/mail'));
  const skills = await opened(join(root, 'skills'), { watch: true });
  const { isCurrent } = await skills.open('mail', 'token.json');
  hide(root);
  expect(isCurrent()).toBe(false);
  await expect(skills.read('mail', 'token.json')).rejects.toMatchObject({ code: 'file-not-found' });
  expect(await skills.paths('mail')).toEqual(['SKILL.md', 'notes.md']);
});

it('announces the skills below a .gitignore that changes', async () => {
  const root = repository({ ...mail('team/mail'), 'other/SKILL.md': skillText('other') });
  const skills = await opened(root, { watch: true });
  const changed = new Set();
  skills.onChange(({ ids }) => ids.forEach((id) => changed.add(id)));
  await expect.poll(() => (writeFiles(root, { 'team/.gitignore': 'token.json' }), [...changed])).toEqual(['mail']);
});

it("follows a linked worktree to its repository's rules and to its own index", async () => {
  const main = commitAll(folder({ 'README.md': '' }));
  const tree = join(folder(), 'tree');
  git(main, 'worktree', 'add', '-q', tree);
  writeFiles(main, { '.git/info/exclude': '*.json' });
  writeFiles(tree, mail('mail', ['token.json', 'schema.json']));
  git(tree, 'add', '-f', 'mail/schema.json');
  expect(await pathsIn(tree)).toEqual(['SKILL.md', 'schema.json']);
});

it('judges a linked skill by the repository that it really is in', async () => {
  const root = repository({ '.gitignore': 'token.json', ...mail('mail') });
  expect(await pathsIn(folder({ mail: { symlink: join(root, 'mail') } }))).toEqual(['SKILL.md', 'notes.md']);
});

it('serves a tracked file, even in an ignored folder, for as long as it is tracked', async () => {
  const root = repository({ '.gitignore': 'dist/', ...mail('mail', ['dist/run.js', 'dist/token.json']) });
  const skills = await opened(root);
  git(root, 'add', '-f', 'mail/dist/run.js');
  expect(await skills.paths('mail')).toEqual(['SKILL.md', 'dist/run.js']);
  git(root, 'rm', '-q', '--cached', 'mail/dist/run.js');
  expect(await skills.paths('mail')).toEqual(['SKILL.md']);
});

it.each(['.agents/', '*', '.*', '*/', '/.agents/skills/*', '.agents/**', '**/mail/*', '*\n!.gitignore'])(
  'hides nothing within a skill by the rule %j, while other rules go on holding',
  async (rule) => {
    const files = mail('.agents/skills/mail', ['.hidden', 'references/tone.md', 'token.json']);
    const root = repository({ '.gitignore': `token.json\r\n${rule} \r\n`, ...files });
    expect(await pathsIn(join(root, '.agents/skills'))).toEqual(['.hidden', 'SKILL.md', 'references/tone.md']);
  },
);

it("heeds the source's own .gitignore outside a repository, and none above the source", async () => {
  const root = folder({ '.gitignore': 'notes.md', 'skills/.gitignore': 'token.json', ...mail('skills/mail') });
  expect(await pathsIn(join(root, 'skills'))).toEqual(['SKILL.md', 'notes.md']);
});

it('withholds by the rule files alone when git is not installed', async () => {
  const root = repository({ '.gitignore': 'token.json', ...mail('mail') });
  vi.stubEnv('PATH', '');
  expect(await pathsIn(root)).toEqual(['SKILL.md', 'notes.md']);
});

it('lists what git itself would, whatever the rules', async () => {
  const files = ['a.log', 'A.LOG', 'b.txt', 'data/a.log', 'data/b.txt', 'data/deep/c.txt', 'x[1]/b.txt'];
  const patterns = [
    '*.log',
    'data/',
    'data',
    'data/*',
    '/data',
    'deep/',
    '**/deep/*',
    'b.*',
    'mail/data',
    'x*/',
    '[cd]ata',
    'd\\ata  ',
    '*.tx[st]',
    '*.txt',
  ];
  const rule = fc
    .tuple(fc.constantFrom('', '', '!'), fc.constantFrom(...patterns.slice(1)))
    .map((parts) => parts.join(''));
  const gap = fc.constantFrom('\n', `\n${'# A long file is read in groups of lines.\n'.repeat(70)}`);
  const rules = fc.tuple(fc.array(rule, { maxLength: 3 }), gap).map(([lines, between]) => lines.join(between));
  const places = ['.git/info/exclude', '.gitignore', 'skills/.gitignore', 'skills/mail/.gitignore'];
  const root = repository(mail('skills/mail', files));
  const skills = await opened(root);
  const agree = fc.asyncProperty(fc.tuple(...places.map(() => rules)), async (texts) => {
    for (const place of places) rmSync(join(root, place), { force: true });
    writeFiles(root, Object.fromEntries(places.map((place, at) => [place, `${at ? '' : '*.log\n'}${texts[at]}`])));
    const shown = git(join(root, 'skills/mail'), 'ls-files', '--others', '--exclude-standard').split('\n');
    expect((await skills.paths('mail')).toSorted()).toEqual(shown.toSorted());
  });
  await fc.assert(agree, { numRuns: 150 });
});

it('says on loading that the instructions name a withheld file, and names no other', async () => {
  const root = repository({ '.gitignore': 'token.json\n*.log', ...mail('mail', ['token.json', 'debug.log']) });
  const loaded = await (await opened(root)).tools().load_skill.execute({ name: 'mail' }, {});
  expect(loaded.split('</skill_content>')[1].trim()).toBe(
    'The instructions name "token.json", which is withheld, as git ignores it.',
  );
});

it('installs no ignored file from a folder', async () => {
  const source = repository({ '.gitignore': 'token.json', ...mail('skills/mail') });
  const cwd = folder();
  expect((await skillway(['add', join(source, 'skills')], { cwd })).status).toBe(0);
  expect(['notes.md', 'token.json'].map((path) => existsSync(join(cwd, '.agents/skills/mail', path)))).toEqual([
    true,
    false,
  ]);
});

it("installs and serves a repository's tracked files, though the skill's and the project's rules hide them", async () => {
  const source = commitAll(folder({ ...mail('mail', ['dist/run.js', 'a.log']), 'mail/.gitignore': 'dist' }));
  const cwd = repository({ '.gitignore': '*.log' });
  expect((await skillway(['add', pathToFileURL(source).href], { cwd })).status).toBe(0);
  expect(readFileSync(join(cwd, '.agents/skills/mail/dist/run.js'), 'utf8')).toBe('dist/run.js');
  writeFiles(cwd, { '.agents/skills/mail/debug.log': '', '.agents/skills/mail/dist/mine.js': '' });
  for (const hostFolder of ['.agents/skills', '.claude/skills'])
    expect(await pathsIn(join(cwd, hostFolder))).toEqual(['.gitignore', 'SKILL.md', 'a.log', 'dist/run.js']);
});
