import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, it } from 'vitest';

const source = join(import.meta.dirname, '../src');
const partOf = (file) => relative(source, file).split(sep)[0];

/** The table in the architecture page is the rule. */
const rows = new Map(
  [...readFileSync(join(source, '../docs/architecture.md'), 'utf8').matchAll(/^\| (\d+) \| (.*?) \|/gm)].flatMap(
    ([, row, names]) => [...names.matchAll(/`([\w.-]+)\/?`/g)].map(([, name]) => [name, Number(row)]),
  ),
);

const imports = readdirSync(source, { recursive: true })
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => join(source, path))
  .flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:from |import\(|^import )'([^']+)'/gm)].map(([, target]) => ({
      file,
      target,
    })),
  );

it('has a row for each part of the source, and no other', () => {
  expect([...rows.keys()].sort()).toEqual(readdirSync(source).sort());
});

it('imports only from lower rows', () => {
  const local = imports.filter(({ target }) => target.startsWith('.'));
  const upward = local.filter(({ file, target }) => {
    const [from, to] = [partOf(file), partOf(join(dirname(file), target))];
    // The small helpers of row 0 may use each other too.
    return from !== to && !(rows.get(to) < rows.get(from) || rows.get(to) === 0);
  });
  expect(local.length).toBeGreaterThan(100);
  expect(upward).toEqual([]);
});

/** The only inner modules that tests may import, by the reason why no public entry point will do. */
const innerModules = {
  'A seeded property or model test calls it hundreds of times': [
    'catalog/shard-file',
    'catalog/uri',
    'client/safe-paths',
    'install/connect/config-text',
    'install/lock',
    'search/index',
    'sources/folder/walk',
    'sources/folder/walk-again',
    'sources/postgres/index',
  ],
  'A test steps in between two of its writes': [
    'cli/install/report',
    'client/replace-folder',
    'disk/folder-lock',
    'install/add',
    'install/connect/disk',
    'install/install',
    'install/library/move-in',
    'install/library/move-out',
    'install/remove',
    'install/update',
  ],
  'A test sets its clock, its timeout or its commit': [
    'install/step',
    'sources/git/index',
    'sources/remote',
    'sources/web/index',
    'usage/index',
  ],
  'Tests set up their data with it': ['publish/index', 'routing/index'],
};

it('is tested through its public entry points, but for the inner modules listed here', () => {
  const filesIn = (folder) =>
    readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => name !== 'node_modules' && !name.startsWith('.'))
      .flatMap((entry) => (entry.isDirectory() ? filesIn(join(folder, entry.name)) : join(folder, entry.name)));
  const imported = filesIn(import.meta.dirname)
    .filter((file) => /\.[jt]s$/.test(file))
    .flatMap((file) => [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(?:\.\.\/)+src\/(.+)\.ts'/g)])
    .map(([, module]) => module);
  expect(new Set(imported)).toEqual(new Set(Object.values(innerModules).flat()));
});
