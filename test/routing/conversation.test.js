import { scriptedModel } from 'skillway/testing';
import { describe, expect, it } from 'vitest';
import { catalogOf, fillers } from '../support/described.js';
import { everyday, routed } from './skills.js';

const said = (...requests) =>
  requests.flatMap((content) => [
    { role: 'user', content },
    { role: 'assistant', content: 'Here is the stock price.' },
  ]);

describe.each([
  ['history', { history: said('Weather in Oslo?') }],
  ['previous', { previous: 'weather' }],
])('after the weather, known from %s', (_, options) => {
  it.each([
    'And Lisbon?',
    'What about next Sunday?',
    'ok, and in New York',
    'Which town is colder?',
    'Why?',
    'Tell me more',
    'Make it shorter',
    '那上海呢？',
    '大阪は？',
    'А в Казани?',
  ])('%j stays', async (query) => {
    expect(await routed(await catalogOf(everyday), query, options)).toMatch(/^(context|rule) weather$/);
  });

  it.each([
    ['And the Siemens stock price?', 'rule shares'],
    ['Book a meeting for Monday', 'rule calendar'],
    ['What is the capital of Chile?', 'none'],
    ['And who painted Guernica?', 'none'],
    ['Also write a limerick', 'none'],
    ['Tell me a joke', 'none'],
    ['What time is it?', 'none'],
    ['Which planet has rings?', 'none'],
    ['Android tips', 'none'],
    ['智利的首都是什么？', 'none'],
  ])('%j leaves', async (query, expected) => {
    expect(await routed(await catalogOf(everyday), query, options)).toBe(expected);
  });
});

it('follows a chain of follow-ups, but not across a change of subject', async () => {
  const skills = await catalogOf(everyday);
  const after = (...requests) => routed(skills, 'And Rome?', { history: said(...requests) });
  expect(await after('Weather in Oslo?', 'And Lisbon?', 'What about Riga?')).toBe('context weather');
  expect(await after('Weather in Oslo?', 'Who painted Guernica?')).toBe('none');
  expect(await after('Weather in Oslo?', '/calendar trips')).toBe('context calendar');
  expect(await after()).toBe('none');
});

it('leaves open a follow-up that names another skill', async () => {
  const skills = await catalogOf({ ...everyday, ...fillers(300, () => 'Ties knots.'), knots: 'Teaches ropework.' });
  expect(await routed(skills, 'And Rome?', { previous: 'weather' })).toBe('context weather');
  expect(await routed(skills, 'And knots?', { previous: 'weather' })).toBe('none');
});

it('does not stay with a skill that is gone, hidden or manual-only', async () => {
  const skills = await catalogOf({ ...everyday, deploy: { description: 'Ships.', 'disable-model-invocation': true } });
  const view = skills.where(({ id }) => id !== 'weather');
  for (const previous of ['gone', 'weather', 'deploy'])
    expect(await routed(view, 'And Rome?', { previous })).toBe('none');
});

it("shows a model the conversation, and puts its skill on a large catalog's shortlist", async () => {
  const skills = await catalogOf({ ...everyday, ...fillers(100) });
  const llm = scriptedModel('weather');
  const history = said('Weather forecast for Oslo?');
  expect(await routed(skills, 'Should I pack gloves and boots?', { llm, history })).toBe('llm weather');
  expect(llm.calls[0].messages[0].content).toContain('user: "Weather forecast for Oslo?"');
});
