import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { packSkills } from 'skillway/authoring';
import { expect, test } from 'vitest';
import { treeOf } from '../client/servers.js';
import { skillway } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';

const files = {
  'skills/tides/SKILL.md': skillText('tides'),
  'skills/tides/scripts/run.sh': '#!/bin/sh\n',
  'skills/tides/marée.md': 'a\r\n',
  'skills/moon/SKILL.md': skillText('moon'),
};
const pack = (root, options) => packSkills(join(root, 'skills'), { out: join(root, 'out'), name: 'kit', ...options });
const namesIn = (zip) => Object.keys(unzipSync(readFileSync(zip)));

test('the same files give the same bytes, at any time and in any zone', async () => {
  const [first, second] = [folder(files), folder(Object.fromEntries(Object.entries(files).toReversed()))];
  utimesSync(join(second, 'skills/tides/SKILL.md'), 1e9, 1e9);
  chmodSync(join(second, 'skills/tides/marée.md'), 0o600);
  const [east, west] = await Promise.all([
    skillway(['pack', '--name', 'kit'], { cwd: first, env: { TZ: 'Pacific/Kiritimati' } }),
    skillway(['pack', '--name', 'kit'], { cwd: second, env: { TZ: 'America/Adak' } }),
  ]);
  expect(east).toMatchObject({ status: 0, stdout: expect.stringMatching(/^moon.zip {2}sha256:.*\ntides.zip /) });
  expect(west.stdout).toBe(east.stdout);
  expect(treeOf(join(second, 'packed'))).toEqual(treeOf(join(first, 'packed')));
});

test("a root skill's zip holds no second copy of the other skills", async () => {
  const root = folder({ ...files, 'SKILL.md': skillText('kit') });
  const { out } = await packSkills(root, { out: join(folder(), 'out'), name: 'kit' });
  expect(namesIn(join(out, 'kit.zip'))).toEqual(['kit/SKILL.md']);
});

test('add installs a zip whole, with its executable bit', async () => {
  const [root, cwd] = [folder(files), folder()];
  chmodSync(join(root, 'skills/tides/scripts/run.sh'), 0o755);
  await pack(root);
  expect(await skillway(['add', join(root, 'out/tides.zip'), '--yes'], { cwd })).toMatchObject({ status: 0 });
  expect(treeOf(join(cwd, '.agents/skills/tides'))).toEqual(treeOf(join(root, 'skills/tides')));
  expect(statSync(join(cwd, '.agents/skills/tides/scripts/run.sh')).mode & 0o100).toBe(0o100);
});

test.each([
  ['comment-cuts-value', { 'skills/x/SKILL.md': skillText('x', 'Posts to #sky') }],
  ['secret', { 'skills/moon/a.txt': `ghp_${'q7Rz'.repeat(9)}` }],
  ['duplicate-name', { 'skills/other/SKILL.md': skillText('moon', 'Another.') }],
  ['invalid-name', { 'skills/x/SKILL.md': skillText('../x') }],
  ['link-leaves-skill', { 'skills/moon/a.md': { symlink: '../tides/marée.md' } }],
])('%s refuses the whole pack', async (code, more) => {
  const cwd = folder({ ...files, ...more });
  const { status, stderr } = await skillway(['pack'], { cwd });
  expect([status, existsSync(join(cwd, 'packed'))]).toEqual([1, false]);
  expect(stderr).toContain(`error  ${code}`);
});

test('withheld files, internal skills and fixtures stay behind, and a file outside the skill is named', async () => {
  const root = folder({
    ...files,
    'skills/moon/SKILL.md': skillText('moon', 'Phases.', { body: '[Tides](../tides/SKILL.md)' }),
    'skills/moon/.env': 'A=1',
    'skills/release/SKILL.md': skillText('release', 'Ours.', { fields: 'metadata:\n  internal: true' }),
    'skills/fixtures/broken/SKILL.md': 'No header.',
  });
  const { skills, leftOut, findings } = await pack(root);
  expect(skills.map(({ name }) => name)).toEqual(['moon', 'tides']);
  expect(leftOut.map(({ reason }) => reason)).toEqual(['fixture', 'internal']);
  expect(findings.map(({ code, severity }) => `${severity} ${code}`)).toEqual([
    'warning secret',
    'warning missing-file',
  ]);
  expect(namesIn(join(root, 'out/moon.zip'))).toEqual(['moon/SKILL.md']);
});

test('a later run replaces only its own files', async () => {
  const root = folder({ ...files, 'out/CNAME': 'example.com', 'out/sun.zip': 'Mine.' });
  const version = () => JSON.parse(readFileSync(join(root, 'out/plugins/kit/.claude-plugin/plugin.json'))).version;
  await pack(root, { dryRun: true });
  expect(readdirSync(join(root, 'out'))).toEqual(['CNAME', 'sun.zip']);
  await pack(root);
  const before = version();
  rmSync(join(root, 'skills/moon'), { recursive: true });
  await pack(root);
  expect(version()).not.toBe(before);
  const tree = treeOf(join(root, 'out'));
  expect(Object.keys(tree).filter((path) => /moon|CNAME/.test(path))).toEqual(['CNAME']);

  writeFiles(root, { 'skills/sun/SKILL.md': skillText('sun') });
  await expect(pack(root)).rejects.toMatchObject({ code: 'output-taken' });
  expect(treeOf(join(root, 'out'))).toEqual(tree);
});

test.each(['{"version":1,"files":["../skills/moon/SKILL.md"]}', '{"version":2,"files":[]}', '{'])(
  'the record %s is refused',
  async (record) => {
    await expect(pack(folder({ ...files, 'out/skillway-pack.json': record }))).rejects.toMatchObject({
      code: 'output-taken',
    });
  },
);

test('a skill at the root does not pack its earlier output', async () => {
  const cwd = folder({ 'SKILL.md': skillText('tides') });
  for (let run = 0; run < 2; run++) expect(await skillway(['pack'], { cwd })).toMatchObject({ status: 0 });
  expect(namesIn(join(cwd, 'packed/tides.zip'))).toEqual(['tides/SKILL.md']);
});
