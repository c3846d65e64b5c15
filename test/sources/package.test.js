import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { openSkills } from 'skillway';
import { expect, it } from 'vitest';
import { httpServer } from '../client/servers.js';
import { codesOf, idsOf, opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';
import { describeSource } from './contract.js';

const unix = (mode, text) => [Buffer.from(text), { os: 3, attrs: mode << 16 }];
const zip = (files) =>
  zipSync(
    Object.fromEntries(
      Object.entries(files).map(([path, content]) => [path, Array.isArray(content) ? content : Buffer.from(content)]),
    ),
  );
const packageOf = (files, name = 'kit.skill') => join(folder({ [name]: zip(files) }), name);

describeSource('a package by its path', (files) => {
  const source = packageOf(files);
  return { source, update: (next) => writeFileSync(source, zip(next)) };
});

describeSource('a package by its URL', async (files) => {
  let bytes = zip(files);
  const { url } = await httpServer((_, response) => response.end(bytes));
  return { source: `${url}/kit.zip?download=1`, update: (next) => (bytes = zip(next)) };
});

it.each(['', 'tides/', 'kit-1.2/'])(
  'finds a skill under %j at one location, and leaves no files behind',
  async (wrapper) => {
    const files = {
      [`${wrapper}SKILL.md`]: skillText('tides'),
      [`${wrapper}run`]: unix(0o100755, ''),
      '__MACOSX/._a': '',
    };
    const skills = await opened(packageOf(files));
    const { location, path } = skills.get('tides');
    expect([location, codesOf(skills), (await skills.files('tides'))[1].executable]).toEqual(['SKILL.md', [], true]);
    await skills.close();
    expect(existsSync(path)).toBe(false);
  },
);

it("walks a repository's archive as it would the repository", async () => {
  const skills = await opened(
    packageOf({
      'kit-main/skills/.curated/tides/SKILL.md': skillText('tides'),
      'kit-main/skills/.curated/tides/shared': unix(0o120777, '../../../shared'),
      'kit-main/shared/units.md': 'Metres.',
    }),
  );
  expect(await skills.paths('tides')).toEqual(['SKILL.md', 'shared/units.md']);
});

it.each([
  ['unsafe-path', zip({ '../SKILL.md': '' })],
  ['path-clash', zip({ 'a/SKILL.md': '', 'A/b.md': '' })],
  ['path-clash', zip({ a: unix(0o120777, 'b'), 'a/SKILL.md': '' })],
  ['link-leaves-skill', zip({ a: unix(0o120777, '../b') })],
  ['invalid-archive', '<html>'],
])('refuses a package with %s', async (code, bytes) => {
  await expect(openSkills(join(folder({ 'kit.zip': bytes }), 'kit.zip'))).rejects.toMatchObject({ code });
});

it('reads the plain URL of a main file, and takes a folder named like a package for a folder', async () => {
  const { url } = await httpServer((_, response) => response.end(skillText('tides')));
  for (const source of [`${url}/docs/SKILL.md#usage`, `${url}/skill.md`]) {
    const skills = await opened(source);
    expect([idsOf(skills), codesOf(skills), skills.get('tides').origin]).toEqual([['tides'], [], url]);
  }
  expect(idsOf(await opened(join(folder({ 'a.skill/SKILL.md': skillText('a') }), 'a.skill')))).toEqual(['a']);
});
