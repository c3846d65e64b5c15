import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { folderSource, openSkills } from 'skillway';
import { describe, expect, it, onTestFinished } from 'vitest';
import { codesOf, idsOf, opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';

const NOBODY = 65_534;

/** A folder with these modes. Root may read anything, so it is another user until the test ends. */
function restricted(files, modes) {
  const root = folder(files);
  chmodSync(root, 0o755);
  for (const [path, mode] of Object.entries(modes)) chmodSync(join(root, path), mode);
  const user = process.geteuid();
  if (user === 0) process.seteuid(NOBODY);
  onTestFinished(() => {
    process.seteuid(user);
    for (const path of Object.keys(modes)) chmodSync(join(root, path), 0o755);
  });
  return root;
}

describe.skipIf(process.platform === 'win32')('without permission', () => {
  const files = { 'one/SKILL.md': skillText('one'), 'one/a.md': '', 'one/sub/.gitignore': '', 'one/sub/b.md': '' };

  it.each([
    ['sub/b.md', 0o000, ['sub/.gitignore']],
    ['sub', 0o000, []],
    ['sub', 0o111, []],
    ['sub/.gitignore', 0o000, []],
  ])('to read %s (mode %i), serves the rest of the skill but gives no partial copy', async (path, mode, rest) => {
    const root = restricted(files, { [`one/${path}`]: mode });
    const skills = await opened(root);
    expect((await skills.files('one')).map((file) => file.path)).toEqual(['SKILL.md', 'a.md', ...rest]);
    expect(codesOf(skills)).toEqual(['unreadable']);

    const source = folderSource(root);
    const { message } = await source.files((await source.scan()).entries[0]).catch((error) => error);
    expect(message).toMatch(new RegExp(`"${path}/?" cannot be read: permission denied`));
    expect(message).not.toContain(root);
  });

  it('to read one skill, loads the others', async () => {
    const root = restricted({ ...files, 'two/SKILL.md': '', 'three/SKILL.md': '' }, { 'two/SKILL.md': 0, three: 0 });
    const skills = await opened(root);
    expect([idsOf(skills), codesOf(skills)]).toEqual([['one'], ['unreadable', 'unreadable']]);
  });

  it.each(['one', 'one/sub'])('to reach the source %s, says that and not that it is empty or absent', async (path) => {
    await expect(openSkills(join(restricted(files, { one: 0 }), path))).rejects.toThrow('permission denied');
  });
});
