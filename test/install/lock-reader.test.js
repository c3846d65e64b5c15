import { writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readLock, writeLock } from '../../src/install/lock.ts';
import { damage } from '../support/damage.js';
import { folder } from '../support/folders.js';

const digest = `sha256:${'0'.repeat(64)}`;
const entry = {
  source: './skills',
  commit: 'a'.repeat(40),
  id: 'tides',
  location: 'tides/SKILL.md',
  hosts: ['kiro'],
  files: { 'SKILL.md': digest, 'run.sh': digest },
  executable: ['run.sh'],
};
const saved = (lock) => Buffer.from(JSON.stringify(lock));

const name = fc.oneof(
  fc.constantFrom('__proto__', 'constructor', 'toJSON', '7', '', 'others', 'version', 'skills', ...Object.keys(entry)),
  fc.string({ unit: fc.constantFrom('a', '.', '..', '/', '\\', ':', ' ', '\0', 'é', '\ud800'), maxLength: 4 }),
);
const value = fc.oneof(name, fc.jsonValue({ maxDepth: 2 }));
const withField = (fields, values) => fc.tuple(name, values).map(([key, each]) => ({ ...fields, [key]: each }));
const oddFiles = withField(entry.files, fc.constant(digest)).map((files) => ({ ...entry, files }));
const oddEntry = fc.oneof(fc.constant(entry), withField(entry, value), oddFiles, value);
const whole = { version: 1, skills: { tides: entry } };
const lockBytes = fc.oneof(
  damage.map((change) => change(saved(whole))),
  withField(whole, value).map(saved),
  withField(whole.skills, oddEntry).map((skills) => saved({ version: 1, skills })),
  oddEntry.map((tides) => saved({ version: 1, skills: { tides } })),
);

test('any lock is refused by its code, or stays in its folders and reads the same once written back', () => {
  const file = join(folder(), 'skillway-lock.json');
  const isSound = (bytes) => {
    writeFileSync(file, bytes);
    let lock;
    try {
      lock = readLock(file);
    } catch (error) {
      expect(error.code).toBe('unreadable-lock');
      return;
    }
    const paths = [...lock.skills].flatMap(([skill, { files }]) => [skill, ...files.keys()]);
    for (const path of paths) expect(posix.resolve('/root', path.replaceAll('\\', '/'))).toBe(`/root/${path}`);
    writeLock(file, lock);
    expect(readLock(file)).toEqual(lock);
  };
  fc.assert(fc.property(lockBytes, isSound), { numRuns: 200 });
});
