import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { memorySource } from 'skillway';
import { expect, it } from 'vitest';
import { opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { consoleSite } from './site.js';

const body = ['moon/phases.md', 'moon/gone.md', '../shared/units.md', '../shared/gone.md', '../../outside.md']
  .map((path) => `[a](../${path})`)
  .join('\n');
const [tides, moon] = [skillText('tides', 'Tide tables.', { body }), skillText('moon', 'Phases.')];

const missingIn = async (source) => missingAt(await consoleSite(await opened(source)));

async function missingAt({ url }) {
  let [problems, progress] = [[], 0];
  while (progress !== undefined) ({ problems, progress } = await (await fetch(`${url}/api/console/problems`)).json());
  return problems.filter(({ code }) => code === 'missing-file').map(({ message }) => message.split('"')[1]);
}

it('a link may lead to a sibling or a shared file, and asks nothing of the disk outside the source', async () => {
  const root = folder({
    'kit/skills/tides/SKILL.md': tides,
    'kit/skills/moon/SKILL.md': moon,
    'kit/skills/moon/phases.md': 'Full.',
    'kit/shared/units.md': 'Metres.',
  });
  expect(await missingIn(join(root, 'kit'))).toEqual(['../moon/gone.md', '../../shared/gone.md']);
});

it('a link to a sibling is judged again when that sibling comes or goes', async () => {
  const root = folder({ 'tides/SKILL.md': skillText('tides', 'Tide tables.', { body: '[a](../moon/SKILL.md)' }) });
  const skills = await opened(root);
  const site = await consoleSite(skills);
  expect(await missingAt(site)).toEqual(['../moon/SKILL.md']);
  writeFiles(root, { 'moon/SKILL.md': moon });
  await skills.refresh();
  expect(await missingAt(site)).toEqual([]);
  rmSync(join(root, 'moon'), { recursive: true });
  await skills.refresh();
  expect(await missingAt(site)).toEqual(['../moon/SKILL.md']);
});

it('without a disk, links are followed among the skills of the catalog', async () => {
  const source = memorySource({ 'tides/SKILL.md': tides, 'moon/SKILL.md': moon, 'moon/phases.md': 'Full.' });
  expect(await missingIn(source)).toEqual(['../moon/gone.md']);
});
