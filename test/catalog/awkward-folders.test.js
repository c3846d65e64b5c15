// Folders as people really save them. The cases and their expected results are model-written.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { opened } from '../support/catalog.js';
import { folder } from '../support/folders.js';

const cases = readFileSync(new URL('../fixtures/folders.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const labels = (skills) => skills.map(({ name, description }) => `${name}: ${description}`).sort();

it.each(cases)('$id: $expect.note', async ({ files, expect: { skills: wanted, extra = {} } }) => {
  const skills = await opened(folder(files));
  const [skill] = skills.list();
  expect(labels(skills.list())).toEqual(labels(wanted));
  if (wanted.length === 0 || extra.warn) expect(skills.diagnostics).not.toEqual([]);
  if (extra.warn === false) expect(skills.diagnostics).toEqual([]);
  if (extra.allowedTools) expect(skill.allowedTools).toEqual(extra.allowedTools);
  if (extra.metadata) expect(skill.metadata).toEqual(extra.metadata);
  if (extra.body) expect((await skills.load(skill.id)).body.trim()).toBe(extra.body.trim());
  if (extra.files) expect(new Set(await skills.paths(skill.id))).toEqual(new Set(extra.files));
  for (const path of extra.files ?? []) {
    expect(await skills.read(skill.id, path)).toEqual(readFileSync(join(dirname(skill.path), path)));
  }
});
