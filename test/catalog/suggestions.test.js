import { memorySource } from 'skillway';
import { expect, it } from 'vitest';
import { opened } from '../support/catalog.js';
import { skillText } from '../support/folders.js';

function hintFor(view, typed) {
  try {
    view.require(typed);
  } catch ({ hint }) {
    return hint;
  }
}

it('suggests the right id among many that begin and end alike, and never a hidden one', async () => {
  const ids = Array.from({ length: 1500 }, (_, n) => `team-${n}-report`);
  const source = memorySource(Object.fromEntries(ids.map((id) => [`${id}/SKILL.md`, skillText(id)])));
  const skills = await opened(source, { cache: false });
  for (const typed of ['taem-987-report', 'team-987-reprot', 'Team-987report', 'xeam-987-report'])
    expect(hintFor(skills, typed)).toBe('Did you mean "team-987-report"?');
  const few = skills.where(({ id }) => id === 'team-12-report');
  expect(hintFor(few, 'team-987-reprt')).toBe('Did you mean "team-12-report"?');
  expect(hintFor(skills, 'something-else')).toBeUndefined();
});
