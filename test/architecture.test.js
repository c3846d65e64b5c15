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
