import { posix, win32 } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { checkFileList } from '../../src/client/safe-paths.ts';

function codeOf(...paths) {
  try {
    checkFileList(paths.map((path) => ({ path })));
    return 'fine';
  } catch (error) {
    return error.code;
  }
}

it.each([
  '',
  '.',
  '..',
  'a/../b',
  'a//b',
  'a/',
  '/a',
  'C:a',
  'a\\b',
  'a\0',
  'a\n',
  '\ud800',
  '.. /a',
  'NUL',
  'a/com1.txt',
  'é'.repeat(128),
])('refuses %j', (path) => expect(codeOf(path)).toBe('unsafe-path'));

it.each([
  ['a', 'a'],
  ['a.md', 'A.md'],
  ['docs/a', 'Docs/b'],
  ['caf\u00e9', 'cafe\u0301'],
  ['a', 'a/b'],
  ['a/b/c', 'a/B'],
])('refuses %j beside %j', (...paths) => expect(codeOf(...paths)).toBe('path-clash'));

it('takes the names that skills really use', () => {
  expect(
    codeOf('SKILL.md', '.env.example', 'a/b/c', 'a/b/d', 'a/e', '..a', 'console.md', '50% #1?.md', '表/格.md'),
  ).toBe('fine');
});

it('holds a skill to its number of files', () => {
  expect(codeOf(...Array.from({ length: 10_001 }, (_, n) => `${n}`))).toBe('skill-too-large');
});

it('passes only paths that stay in their folder on every system', () => {
  const paths = fc.string({ unit: fc.constantFrom('a', 'c:', '.', '..', '/', '\\', ' '), maxLength: 6 });
  fc.assert(
    fc.property(paths, (path) => {
      fc.pre(codeOf(path) === 'fine');
      return (
        posix.resolve('/root', path).startsWith('/root/') && win32.resolve('D:\\root', path).startsWith('D:\\root\\')
      );
    }),
  );
});
