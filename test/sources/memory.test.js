import { memorySource } from 'skillway';
import { expect, it } from 'vitest';
import { idsOf, opened } from '../support/catalog.js';
import { skillText } from '../support/folders.js';
import { describeSource } from './contract.js';

describeSource('memory', (files) => {
  const source = memorySource(files);
  return { source, update: (next) => source.replace(next) };
});

it('finds skills and leaves out files as a folder does', async () => {
  const skills = await opened(
    memorySource({
      'group/outer/skill.md': skillText('outer'),
      'group/outer/sample/SKILL.md': skillText('inner'),
      'group/outer/.gitignore': 'data/\n*.log\n',
      'group/outer/data/rows.csv': '',
      'group/outer/sample/.gitignore': '!kept.log\n',
      'group/outer/sample/kept.log': '',
      'group/outer/run.log': '',
      'lone.skill.md': skillText('lone'),
      'README.md': '',
    }),
  );
  expect(idsOf(skills)).toEqual(['lone', 'outer']);
  expect(await skills.paths('outer')).toEqual([
    '.gitignore',
    'SKILL.md',
    'sample/.gitignore',
    'sample/SKILL.md',
    'sample/kept.log',
  ]);
});

it('follows a replacement when watched', async () => {
  const source = memorySource();
  const skills = await opened(source, { watch: true });
  source.replace({ 'knots/SKILL.md': skillText('knots') });
  await expect.poll(() => idsOf(skills)).toEqual(['knots']);
});

it.each(['../a/SKILL.md', '/a/SKILL.md', 'a//SKILL.md'])('refuses the path %s', (path) => {
  expect(() => memorySource({ [path]: '' })).toThrow('not a plain relative path');
});
