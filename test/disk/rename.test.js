import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { dirname, join } from 'node:path';
import { patchSkill } from 'skillway/authoring';
import { expect, it, onTestFinished, vi } from 'vitest';
import { folder, skillText } from '../support/folders.js';

const [before, after] = ['Old.', 'New.'].map((body) => skillText('kite', undefined, { body }));
const edit = (file) =>
  patchSkill(dirname(file), { version: 1, operations: [{ type: 'replace', before: 'Old.', after: 'New.' }] });

/** A skill's main file, on a system whose first two renames are refused. */
function busyFileOn(platform) {
  const file = join(folder({ 'kite/SKILL.md': before }), 'kite/SKILL.md');
  const refuse = () => {
    throw Object.assign(new Error('EPERM: in use'), { code: 'EPERM' });
  };
  vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
  vi.spyOn(fs, 'renameSync').mockImplementationOnce(refuse).mockImplementationOnce(refuse);
  syncBuiltinESMExports();
  onTestFinished(() => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  });
  return file;
}

it('tries a rename again on Windows while the file is in use', async () => {
  const file = busyFileOn('win32');
  await edit(file);
  expect(fs.readFileSync(file, 'utf8')).toBe(after);
});

it('fails at once elsewhere, and leaves the file as it was', async () => {
  const file = busyFileOn('linux');
  await expect(edit(file)).rejects.toThrow('EPERM');
  expect(fs.readdirSync(dirname(file))).toEqual(['SKILL.md']);
  expect(fs.readFileSync(file, 'utf8')).toBe(before);
});
