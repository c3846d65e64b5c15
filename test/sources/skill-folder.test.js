import { expect, it } from 'vitest';
import { opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';

it.runIf(process.platform === 'linux')('serves files deep in a skill, and says where paths grow too long', async () => {
  const paths = Array.from({ length: 600 }, (_, depth) => `${'d/'.repeat(depth)}ab`);
  const files = Object.fromEntries(paths.map((path) => [`tea/${path}`, path]));
  const skills = await opened(folder({ 'tea/SKILL.md': skillText('tea'), ...files }));
  expect(await skills.paths('tea')).toEqual(['SKILL.md', ...paths.slice(0, 512)]);
  expect(skills.diagnostics.map(({ message }) => message)).toContainEqual(expect.stringContaining('1024 characters'));
  expect(Buffer.from(await skills.read('tea', paths[511])).toString()).toBe(paths[511]);
  await expect(skills.read('tea', paths[512])).rejects.toMatchObject({ code: 'file-not-found' });
});

it('follows an edit to a .gitignore at once', async () => {
  const root = folder({ 'tea/SKILL.md': skillText('tea'), 'tea/.gitignore': 'a', 'tea/a': '', 'tea/b': '' });
  const skills = await opened(root);
  expect(await skills.paths('tea')).toEqual(['.gitignore', 'SKILL.md', 'b']);
  writeFiles(root, { 'tea/.gitignore': 'b' });
  expect(await skills.paths('tea')).toEqual(['.gitignore', 'SKILL.md', 'a']);
});
