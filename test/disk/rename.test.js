import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { writeAtomically } from '../../src/disk/write-atomically.ts';

/** A file that holds "old", on a system whose first two renames are refused. */
function busyFileOn(platform) {
  const file = join(fs.mkdtempSync(join(tmpdir(), 'skillway-')), 'file');
  fs.writeFileSync(file, 'old');
  const refuse = () => {
    throw Object.assign(new Error('EPERM: in use'), { code: 'EPERM' });
  };
  vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
  vi.spyOn(fs, 'renameSync').mockImplementationOnce(refuse).mockImplementationOnce(refuse);
  syncBuiltinESMExports();
  onTestFinished(() => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
    fs.rmSync(join(file, '..'), { recursive: true });
  });
  return file;
}

it('tries a rename again on Windows while the file is in use', () => {
  const file = busyFileOn('win32');
  writeAtomically(file, 'new');
  expect(fs.readFileSync(file, 'utf8')).toBe('new');
});

it('fails at once elsewhere, and leaves the file as it was', () => {
  const file = busyFileOn('linux');
  expect(() => writeAtomically(file, 'new')).toThrow('EPERM');
  expect(fs.readdirSync(join(file, '..'))).toEqual(['file']);
  expect(fs.readFileSync(file, 'utf8')).toBe('old');
});
