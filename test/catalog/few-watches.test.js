import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';

/** Makes the system run out of watches at each folder of this name. Gives the folders that have been watched. */
function runOutOfWatchesAt(name) {
  const { watch } = fs;
  const watched = new Set();
  fs.watch = (path, ...rest) => {
    if (basename(path) === name) throw Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' });
    watched.add(path);
    return watch(path, ...rest);
  };
  syncBuiltinESMExports();
  onTestFinished(() => {
    fs.watch = watch;
    syncBuiltinESMExports();
  });
  return watched;
}

it.runIf(process.platform === 'linux')("watches the skills' own folders when watches are too few for all", async () => {
  const root = folder({
    'one/SKILL.md': skillText('one'),
    'one/inner/refs/a.md': '',
    'two/SKILL.md': skillText('two'),
    'two/docs/a.md': '',
  });
  const watched = runOutOfWatchesAt('refs');
  const skills = await opened(root, { watch: true });
  await expect.poll(() => watched.has(join(root, 'two/docs'))).toBe(true);
  writeFiles(root, { 'one/SKILL.md': skillText('one', 'Edited.') });
  await expect.poll(() => skills.get('one').description).toBe('Edited.');
  expect(skills.diagnostics).toEqual([]);

  watched.clear();
  fs.renameSync(join(root, 'two/SKILL.md'), join(root, 'two/docs/SKILL.md'));
  await expect.poll(() => watched.has(join(root, 'two/docs'))).toBe(true);
  writeFiles(root, { 'two/docs/SKILL.md': skillText('two', 'Moved.') });
  await expect.poll(() => skills.get('two')?.description).toBe('Moved.');
});
