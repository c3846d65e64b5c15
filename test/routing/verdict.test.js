import { expect, it } from 'vitest';
import { catalogOf, fillers } from '../support/described.js';
import { everyday, routed } from './skills.js';

const suggested = async (skills, request) => (await skills.suggest(request)).map(({ skill }) => skill.id);

it.each([0, 2000])('suggests by words beside %i other skills, and says when nothing fits', async (count) => {
  const polls = 'Asks people for a yes or a no, and says who is ahead.';
  const skills = await catalogOf({ ...fillers(count), ...everyday, polls });
  expect(await suggested(skills, 'the weather forecast for Oslo')).toEqual(['weather']);
  expect(await suggested(skills, 'forecast')).toEqual(['weather']);
  expect(await suggested(skills, 'When did Nokia last pay its loyal owners dividends')).toEqual(['shares']);
  for (const request of ['yes go ahead', 'yes', 'a letter to my landlord about the rent', 'origami', ''])
    expect([request, await suggested(skills, request)]).toEqual([request, []]);
});

it('suggests three skills at most, and none that is far behind', async () => {
  const twin = 'Merges PDF files.';
  const skills = await catalogOf({ a: twin, b: twin, c: twin, d: twin, e: 'Sorts files.', f: 'Signs PDF forms.' });
  expect(await suggested(skills, 'merge pdf files')).toEqual(['a', 'b', 'c']);
  expect(await suggested(skills, 'sign pdf forms')).toEqual(['f']);
});

const few = {
  'unit-tests': 'Writes unit tests for Python code. Not for browser tests or load testing.',
  'pdf-forms': 'Fills in PDF forms. Do not use for merging or splitting documents.',
  'dog-food': 'Compares brands of dog food.',
  linear: { description: 'Manages issues in the Linear tracker.', triggers: ['linear'] },
};

it.each([
  ['write browser tests for the checkout page', [], 'none'],
  ['merge these two PDF documents', [], 'none'],
  ['write unit tests for the browser extension', ['unit-tests'], 'rule unit-tests'],
  ['splitting a pdf', ['pdf-forms'], 'none'],
  ['train my dog', [], 'none'],
  ['help me train my dog', [], 'none'],
  ['compare the food for my dog', ['dog-food'], 'rule dog-food'],
  ['fit a linear regression', [], 'none'],
  ['create a linear ticket for the login bug', ['linear'], 'rule linear'],
  ['sort our Linear roadmap', ['linear'], 'rule linear'],
])('among a few skills, suggests for %j: %j, and routes it to %s', async (request, ids, decision) => {
  const skills = await catalogOf(few);
  expect([await suggested(skills, request), await routed(skills, request)]).toEqual([ids, decision]);
});

it('is what search_skills means by a fit', async () => {
  const { search_skills } = (await catalogOf({ forms: 'Signs PDF forms.', joiner: 'Merges PDF files.' })).tools();
  expect(await search_skills.execute({ query: 'sign pdf forms' })).toMatch(/^Best match[^]*forms[^]*Weak[^]*joiner/);
  expect(await search_skills.execute({ query: 'where do the police keep files on stolen bicycles' })).toMatch(
    /^No skill clearly fits.*weak[^]*joiner/,
  );
});

it('has search_skills list a top hit that turns the request away among the weak matches', async () => {
  const skills = await catalogOf({
    'test-writer': { description: 'Writes tests, and writes more tests. Not for browser tests.', body: 'Write tests.' },
    driver: 'Drives a browser to run tests of a page.',
  });
  const query = 'write browser tests';
  expect((await skills.search(query))[0].skill.id).toBe('test-writer');
  const { execute } = skills.tools().search_skills;
  expect(await execute({ query })).toMatch(/^Best match.*\n.*driver[^]*Weak[^]*test-writer/);
  expect(await execute({ query, limit: 1 })).not.toContain('test-writer');
});
