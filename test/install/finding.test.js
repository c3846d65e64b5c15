// A skill is found without reading the others where its folder has its name. The ids are the catalog's all the same.
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { openSkills } from 'skillway';
import { expect, test } from 'vitest';
import { addSkills } from '../../src/install/add.ts';
import { updateSkills } from '../../src/install/update.ts';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';
import { project } from './project.js';

const namesakes = fc.dictionary(
  fc.constantFrom('tides', 'a/tides', 'a/Tides', 'b/tides', 'b/winds', 'a/other'),
  fc.constantFrom('tides', 'Tides', 'winds'),
  { minKeys: 1 },
);
const sourceOf = (names) =>
  folder(Object.fromEntries(Object.entries(names).map(([place, name]) => [`${place}/SKILL.md`, skillText(name)])));

test('add and update give each skill the id that the catalog does', async () => {
  const property = fc.asyncProperty(namesakes, async (names) => {
    const source = sourceOf(names);
    const catalog = await openSkills(source, { cache: false });
    for (const { id, location } of catalog.list()) {
      const here = project();
      await addSkills(source, { project: here.root, skills: [id] });
      await updateSkills({ project: here.root });
      expect(Object.values(here.lock().skills)).toMatchObject([{ id, location }]);
    }
    await catalog.close();
  });
  await fc.assert(property, { numRuns: 25 });
});

test('a skill that is named twice is added once', async () => {
  const here = project();
  await addSkills(sourceOf({ tides: 'Tides' }), { project: here.root, skills: ['tides', 'Tides'] });
  expect(Object.keys(here.lock().skills)).toEqual(['tides']);
});

test('update follows skills that all moved, each to its own', async () => {
  const source = sourceOf({ 'old/tides': 'tides', 'old/x': 'winds' });
  const here = project();
  await addSkills(source, { project: here.root });
  renameSync(join(source, 'old'), join(source, 'new'));
  await updateSkills({ project: here.root });
  expect(here.lock().skills).toMatchObject({
    tides: { location: 'new/tides/SKILL.md' },
    winds: { location: 'new/x/SKILL.md' },
  });
});

test.each([
  [{ tides: 'tides', 'a/x': 'tides' }, { tides: 'tides' }, 0, 'tides'],
  [{ tides: 'winds', x: 'tides' }, { tides: 'tides' }, 0, 'x'],
  [{ tides: 'winds' }, { tides: 'tides' }, 1, 'tides'],
])('patch by id edits the skill that the catalog means, of %j and %j', async (first, second, at, place) => {
  const sources = [first, second].map(sourceOf);
  const input = JSON.stringify({
    version: 1,
    operations: [{ type: 'insert', anchor: 'description: ', text: 'New. ' }],
  });
  const { status } = await skillway(['patch', 'tides', '-', '--from', sources[0], '--from', sources[1]], { input });
  expect(status).toBe(0);
  expect(readFileSync(join(sources[at], place, 'SKILL.md'), 'utf8')).toContain('New. ');
});
