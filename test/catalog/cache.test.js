import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openSkills } from 'skillway';
import { expect, it } from 'vitest';
import { manySkills } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';

/** Enough for the workers. */
const COUNT = 850;

async function stateOf(root, cache) {
  const skills = await openSkills(root, { cache });
  const state = [skills.list(), skills.diagnostics, await skills.search('topic3 area5 word12 zebra', { limit: 30 })];
  await skills.close();
  return state;
}

const filesIn = (cache) =>
  readdirSync(cache, { recursive: true })
    .map((path) => join(cache, path))
    .filter((path) => statSync(path).isFile());

it('is used when whole, and changes no result when stale, damaged or unwritable', async () => {
  const [root, cache] = [folder(manySkills(COUNT)), folder()];
  const cold = await stateOf(root, cache);
  const written = filesIn(cache);
  expect(cold[0]).toHaveLength(COUNT);
  expect(written).not.toEqual([]);
  expect(await stateOf(root, cache)).toEqual(cold);
  expect(filesIn(cache)).toEqual(written);

  // An edit of the same size, with the modification time put back.
  const edited = join(root, 'skill-3/SKILL.md');
  const { atime, mtime } = statSync(edited);
  writeFileSync(edited, readFileSync(edited, 'utf8').replace('word3', 'zebra'));
  utimesSync(edited, atime, mtime);
  rmSync(join(root, 'skill-12'), { recursive: true });
  writeFiles(root, { 'new/SKILL.md': skillText('new', 'Handles topic3.') });
  const fresh = await stateOf(root, false);
  expect(fresh).not.toEqual(cold);
  expect(await stateOf(root, cache)).toEqual(fresh);

  const damages = [(bytes) => bytes.subarray(0, bytes.length >> 1), (bytes) => bytes.fill(7, 500, 510)];
  for (const damage of damages) {
    for (const file of filesIn(cache)) writeFileSync(file, damage(readFileSync(file)));
    expect(await stateOf(root, cache)).toEqual(fresh);
  }
  expect(await stateOf(root, join(edited, 'not-a-folder'))).toEqual(fresh);
});

it('is not written for a small catalog', async () => {
  const cache = folder();
  await stateOf(folder(manySkills(20)), cache);
  expect(readdirSync(cache)).toEqual([]);
});

it('prunes its own old entries and nothing else', async () => {
  const cache = folder();
  const old = [`index-${'0'.repeat(32)}`, 'holiday-photos'];
  for (const name of old) {
    mkdirSync(join(cache, name));
    utimesSync(join(cache, name), 0, 0);
  }
  await stateOf(folder(manySkills(250)), cache);
  expect(old.filter((name) => readdirSync(cache).includes(name))).toEqual(['holiday-photos']);
});

it('stops opening when told to', async () => {
  const stop = new AbortController();
  const opening = openSkills(folder(manySkills(COUNT)), {
    cache: false,
    signal: stop.signal,
    onProgress: () => stop.abort(new Error('Enough.')),
  });
  await expect(opening).rejects.toThrow('Enough.');
});
