import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { openSkills } from 'skillway';
import { expect, test } from 'vitest';
import { readShard } from '../../src/catalog/shard-file.ts';
import { manySkills } from '../support/catalog.js';
import { damage } from '../support/damage.js';
import { folder } from '../support/folders.js';

test('a damaged file of the cache is refused, unless all that it held is whole', async () => {
  const cache = folder();
  await (await openSkills(folder(manySkills(200)), { cache })).close();
  const written = readdirSync(cache, { recursive: true, withFileTypes: true }).find((each) => each.isFile());
  const file = join(written.parentPath, written.name);
  const [bytes, whole] = [readFileSync(file), await readShard(file)];
  const isSound = async (change) => {
    writeFileSync(file, change(bytes));
    const shard = await readShard(file).catch(() => undefined);
    return !shard || isDeepStrictEqual(shard, whole);
  };
  expect(whole.records.length).toBeGreaterThan(0);
  await fc.assert(fc.asyncProperty(damage, isSound), { numRuns: 200 });
});
