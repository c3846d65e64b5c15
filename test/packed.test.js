// What the tarball holds, which is all that a user has.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { expect, it } from 'vitest';
import { links, repository } from './docs/pages.js';

const read = (path) => readFileSync(join(repository, path), 'utf8');
const { files, dependencies, devDependencies, optionalDependencies } = JSON.parse(read('package.json'));

const isUnder = (path, entry) => `${path}/`.startsWith(`${entry}/`);
/** npm adds the README and the licence to `files`. */
const isPacked = (path) =>
  [...files, 'README.md', 'LICENSE'].some((entry) => isUnder(path, entry)) &&
  !files.some((entry) => isUnder(`!${path}`, entry));

it('has all that its pages link to', () => {
  expect(links.filter(({ from }) => from === 'README.md').length).toBeGreaterThan(10);
  expect(links.filter(({ to }) => !isPacked(to))).toEqual([]);
});

it('imports no package that a user lacks, and has the licence of each one that it holds', () => {
  const code = readdirSync(join(repository, 'dist'), { recursive: true })
    .map((path) => `dist/${path.replaceAll(sep, '/')}`)
    // The hook's script cannot import at all.
    .filter((path) => /\.c?js$/.test(path) && isPacked(path) && !path.endsWith('hook-main.cjs'))
    .map(read)
    .join('\n');
  const imported = new Set(
    Array.from(code.matchAll(/(?:\bfrom ?|\bimport\()["']((?:@[\w-]+\/)?[\w-]+)["'/]/g), ([, name]) => name),
  );
  expect([...imported]).toEqual(expect.arrayContaining(Object.keys(dependencies)));
  expect([...imported].filter((name) => name in devDependencies)).toEqual([]);
  expect(read('dist/licenses.txt').split('\n')).toEqual(
    expect.arrayContaining(['@ai-sdk/openai', '@anthropic-ai/sandbox-runtime', '@parcel/watcher', 'commander', 'tar']),
  );
});

it("has the sandbox's helper programs", () => {
  for (const arch of ['x64', 'arm64'])
    expect(statSync(join(repository, 'dist/agent/workspace/vendor/seccomp', arch, 'apply-seccomp')).size).not.toBe(0);
});

it("depends on the watcher's native code in the version that was bundled, for every system but Linux", () => {
  const native = Object.entries(JSON.parse(read('node_modules/@parcel/watcher/package.json')).optionalDependencies);
  expect(optionalDependencies).toEqual(Object.fromEntries(native.filter(([name]) => !name.includes('linux'))));
});
