import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { httpServer } from '../client/servers.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { change, project, repository } from './project.js';

const skill = (place, body = `In ${place}.`, fields) => ({
  [`${place}/SKILL.md`]: skillText(place.split('/').at(-1), undefined, { body, fields }),
});
const INTERNAL = 'metadata:\n  internal: true';
const locationsIn = (here) =>
  Object.values(here.lock().skills).map(({ location }) => location.replace('/SKILL.md', ''));
const plugin = (name) => ({ [`plugins/${name}/.claude-plugin/plugin.json`]: JSON.stringify({ name }) });

/** The arguments of each command that a report tells the user to run. */
const commandsIn = (text) => Array.from(text.matchAll(/: skillway (add .*)/g), ([, words]) => words.split(' '));

test('adding all of a source takes each public skill once, and says what it leaves out', async () => {
  const far = { name: 'far', source: { source: 'github', repo: 'acme/far' } };
  const { url } = repository({
    ...skill('skills/.curated/tides'),
    ...skill('skills/test/unit'),
    ...skill('skills/moon'),
    ...skill('.cursor/skills/moon'),
    ...skill('.claude/skills/release', 'Ours.', INTERNAL),
    ...skill('plugins/test/skills/cover'),
    ...skill('tests/fixtures/sample'),
    ...skill('test-skills/dummy'),
    'tests/fixtures/broken/SKILL.md': '---\nname: [',
    ...skill('.drafts/later'),
    '.claude-plugin/marketplace.json': JSON.stringify({ plugins: [far] }),
  });
  const here = project();
  const { status, stderr } = await here.run('add', url);
  expect([status, locationsIn(here)]).toEqual([
    0,
    ['plugins/test/skills/cover', 'skills/moon', 'skills/.curated/tides', 'skills/test/unit'],
  ]);
  for (const said of [
    /internal: \S+release/,
    /fixtures: .*sample/,
    /host: \S+cursor/,
    /\.drafts: .*later/,
    /github:acme\/far/,
  ])
    expect(stderr).toMatch(said);
  expect(await here.report('add', url, 'release', 'sample', 'dummy')).toMatchObject({
    release: { status: 'added' },
    sample: { status: 'added' },
  });
  expect((await here.run('add', url)).stderr).not.toMatch(/internal|fixtures/);
  expect((await here.run('add', url, 'far:x')).stderr).toContain('skillway add github:acme/far');
});

test("a plugin's name lists its skills", async () => {
  const source = folder({ ...plugin('mail'), ...skill('plugins/mail/skills/send') });
  expect((await project().run('add', source, 'mail')).stderr).toContain('Its skills are mail:send.');
});

test.each([
  ['Overview.', ['SKILL.md', 'skills/README.md']],
  ['Read skills/moon/SKILL.md.', ['SKILL.md', 'skills/README.md', 'skills/moon/SKILL.md']],
])('a root skill that says "%s" is installed with %j', async (body, paths) => {
  const files = { 'SKILL.md': skillText('kit', undefined, { body }), 'skills/README.md': '', ...skill('skills/moon') };
  const here = project();
  await here.run('add', folder(files));
  expect([Object.keys(here.files('kit')).sort(), locationsIn(here)]).toEqual([paths, ['SKILL.md', 'skills/moon']]);
});

test('an ambiguous name installs nothing, and lists choices that work', async () => {
  const { url } = repository({
    ...plugin('mail'),
    ...plugin('pager'),
    ...Object.assign(
      ...['plugins/mail/skills', 'plugins/pager/skills', 'loose', 'test'].map((at) => skill(`${at}/setup`)),
    ),
  });
  const { status, stderr } = await project().run('add', url, 'setup');
  const choices = /Name one of them: (.*)\./.exec(stderr)[1].split(', ');
  expect([status, choices]).toEqual([2, ['./loose/setup', 'mail:setup', 'pager:setup']]);
  for (const [at, place] of ['loose', 'plugins/mail/skills', 'plugins/pager/skills'].entries()) {
    const here = project();
    await here.run('add', url, choices[at]);
    expect((await here.run('add', url, 'setup')).status).toBe(0);
    expect(locationsIn(here)).toEqual([`${place}/setup`]);
  }
});

test('outside plugins a name means the skill with that id, and the others are named', async () => {
  const here = project();
  const { stderr } = await here.run('add', folder({ ...skill('english/review'), ...skill('maths/review') }), 'review');
  expect([locationsIn(here), stderr]).toEqual([
    ['english/review'],
    expect.stringContaining('that name: ./maths/review.'),
  ]);
});

test('update mentions the skills that are new, and not those that were passed by', async () => {
  const source = repository({ ...skill('tides'), ...skill('knots') });
  const here = project();
  await here.run('add', source.url, 'tides');
  source.commit({ ...skill('moon'), ...skill('.claude/skills/tides'), ...skill('release', 'Ours.', INTERNAL) });
  expect((await here.run('update')).stderr).toContain(`New in ${source.url}: moon. `);
  expect(locationsIn(here)).toEqual(['tides']);
});

describe('what a skill needs', () => {
  const files = {
    ...plugin('sea'),
    ...skill(
      'plugins/sea/skills/tides',
      'See [it](../moon/phases.md), `../../NOTES.md`, ../none.md and cd ../..\nRun ${CLAUDE_PLUGIN_ROOT}/bin/go.py.',
    ),
    ...skill('plugins/sea/skills/moon'),
    'plugins/sea/skills/moon/phases.md': '',
    'plugins/sea/NOTES.md': '',
    'plugins/sea/bin/go.py': '',
  };

  test.each([
    ['a repository', ({ url }) => [url, 'tides']],
    ['one folder of a repository', ({ url }) => [`${url}#main:plugins/sea/skills/tides`]],
    ['one local folder', ({ root }) => [join(root, 'plugins/sea/skills/tides')]],
  ])('is named when it comes from %s, with commands that bring it', async (_, argumentsOf) => {
    const here = project();
    const { status, stdout } = await here.run('add', ...argumentsOf(repository(files)));
    expect(stdout).toContain('skills that are not installed: moon.');
    expect(stdout).toContain('not installed: ../../NOTES.md, ${CLAUDE_PLUGIN_ROOT}/bin/go.py.');
    const [sibling, library] = commandsIn(stdout);
    expect([status, await here.report(...sibling)]).toMatchObject([0, { moon: { status: 'added' } }]);
    const [, { movedTo }] = Object.entries(await here.report(...library)).find(([name]) => name === 'tides');
    for (const path of ['../moon/phases.md', '../../NOTES.md', '../../bin/go.py'])
      expect(readFileSync(join(here.root, movedTo, path), 'utf8')).toBe('');
  });

  test('is named in whatever way the skill asks for it', async () => {
    const siblings = ['by-code', 'by-header', 'by-label', 'by-path', 'by-plugin', 'by-slash', 'moon'];
    const body = [
      'Use the `by-code` skill, the moon skill, /by-slash, ~/.claude/skills/by-path/a.py and sea:by-plugin. **Skill:** `by-label`.',
      'Read [this](<../../my notes.md>). Run `scripts/go.py` on src/app.py, unasked.',
    ].join('\n');
    const source = folder({
      ...skill('skills/tides', body, 'requires:\n  - by-header'),
      ...Object.assign(...[...siblings, 'unasked'].map((name) => skill(`skills/${name}`))),
      'skills/tides/more.md': 'See ${CLAUDE_PLUGIN_ROOT}/bin/x.sh, or for example ${CLAUDE_PLUGIN_ROOT}/your.sh.',
      ...Object.fromEntries(['my notes.md', 'scripts/go.py', 'src/app.py', 'bin/x.sh'].map((path) => [path, ''])),
    });
    const here = project();
    const { stdout } = await here.run('add', source, 'tides');
    const named = Array.from(stdout.matchAll(/not installed: (.*)\. To /g), ([, list]) => list.split(', ').sort());
    expect(named).toEqual([siblings, ['${CLAUDE_PLUGIN_ROOT}/bin/x.sh', '../../my notes.md', '../../scripts/go.py']]);
    const { tides } = await here.report('add', '--library', source, 'tides');
    expect(readFileSync(join(here.root, tides.movedTo, '../../scripts/go.py'), 'utf8')).toBe('');
  });

  test('is not named when it comes along', async () => {
    const { url } = repository({ ...skill('a', 'See ../b/SKILL.md and ../a/SKILL.md.'), ...skill('b') });
    expect((await project().run('add', url)).stdout).not.toContain('warning');
  });
});

test("a package is locked by its path in the project, and a main file's URL says what it lacks", async () => {
  const zipOf = (body) => zipSync({ 'tides/SKILL.md': Buffer.from(skillText('tides', undefined, { body })) });
  const here = project(folder({ 'vendor/tides.skill': zipOf('One.') }));
  await here.run('add', 'vendor/tides.skill');
  writeFiles(here.root, { 'vendor/tides.skill': zipOf('Two.') });
  expect(await here.report('update')).toMatchObject({ exit: 0, tides: { status: 'updated' } });
  expect(here.lock().skills.tides.source).toBe('./vendor/tides.skill');

  const { url } = await httpServer((_, response) => response.end(skillText('moon', undefined, { body: '[a](a.md)' })));
  expect(await here.run('add', `${url}/SKILL.md?raw=1`)).toMatchObject({
    stdout: expect.stringContaining('these are missing: a.md.'),
    stderr: expect.stringContaining(`will ask for ${url}/SKILL.md.`),
  });
  change(here.root, { '.agents': null });
  expect(await here.report('install')).toMatchObject({
    exit: 0,
    moon: { status: 'added' },
    tides: { status: 'added' },
  });
});

test('a bare owner/repo is fetched only after a yes, and never when it is a path into a folder that is here', async () => {
  const config = `[url "${repository(skill('tides')).url}"]\ninsteadOf = https://github.com/acme/kit\n`;
  const env = { GIT_CONFIG_GLOBAL: join(folder({ config }), 'config'), GIT_ALLOW_PROTOCOL: 'file' };
  const here = project(folder(), env);
  expect(await here.run('add', 'acme/kit')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('github:acme/kit'),
  });
  expect((await project(folder({ 'acme/kid': '' }), env).run('add', 'acme/kit', '--yes')).status).toBe(2);
  expect((await here.run('add', 'acme/kit', '--yes')).stderr).toContain('https://github.com/acme/kit is fetched');
  expect(here.lock().skills.tides.source).toBe('github:acme/kit');
});

describe('a project of release 0.1.0, with builds for hosts, a group, an internal skill and a root skill', () => {
  const released = JSON.parse(readFileSync(new URL('../fixtures/repositories-0.1.0.json', import.meta.url), 'utf8'));

  test('updates each skill in its folder from where it came, though its id has changed', async () => {
    const here = project(folder(released));
    const before = locationsIn(here);
    expect((await here.run('install', '--frozen')).status).toBe(0);
    const main = 'vendor/.agents/skills/tides/SKILL.md';
    change(here.root, { [main]: `${released[main]}More.\n` });
    expect(await here.report('update')).toMatchObject({
      exit: 0,
      tides: { status: 'updated' },
      'claude-skills-tides': { status: 'unchanged' },
      kit: { status: 'unchanged' },
      moon: { status: 'unchanged' },
      release: { status: 'updated', changed: ['.env.sample', 'prod.env'] },
    });
    expect([locationsIn(here), here.files('tides')['SKILL.md']]).toEqual([before, `${released[main]}More.\n`]);
  });

  test('gets no second copy of a skill when its source is added again', async () => {
    const here = project(folder(released));
    const before = Object.keys(here.lock().skills);
    for (const names of [[], ['tides']]) expect((await here.run('add', 'vendor', ...names)).status).toBe(0);
    expect(Object.keys(here.lock().skills)).toEqual(before);
  });
});
