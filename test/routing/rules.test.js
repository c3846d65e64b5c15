import { corpusOfSkills, route } from '../../src/routing/index.ts';
import { describe, expect, it } from 'vitest';
import { catalogOf, fillers } from '../support/described.js';
import { everyday, routed } from './skills.js';

describe('without a model', () => {
  it.each([
    ['Weather in Oslo tonight?', 'rule weather'],
    ['Check the weather in Lisbon', 'rule weather'],
    ['Review my Rust module.', 'rule code-audit'],
    ['Review this: const total = (rows) => rows.map((row) => row.amount).reduce(add, 0);', 'rule code-audit'],
    ['Siemens stock price?', 'rule shares'],
    ['Book a meeting for Monday 9am.', 'rule calendar'],
    ['My uncle in Leeds keeps wondering when Nokia last paid its loyal owners dividends', 'rule shares'],
    ['Design a bumper sticker', 'none'],
    ['What is the capital of Chile?', 'none'],
    ['Check my spelling', 'none'],
    ['How do I move a piano?', 'none'],
    ['Weather or calendar?', 'none'],
    ['', 'none'],
  ])('%j gets %s', async (query, expected) => {
    expect(await routed(await catalogOf(everyday), query)).toBe(expected);
  });

  it.each([0, 2, 2000])('settles and abstains beside %i other skills', async (count) => {
    const body = 'Give the time of high water. Write the name of the port first, then a table. Never guess a number.';
    const skills = await catalogOf({ ...fillers(count), tides: { description: 'Predicts tides in a harbour.', body } });
    expect(await routed(skills, 'When is the next tide in Brest harbour?')).toBe('rule tides');
    expect(await routed(skills, 'Write a name for my hamster')).toBe('none');
    expect(await routed(skills, 'What is the square root of this number?')).toBe('none');
  });

  it.each([
    [['查询城市的天气预报', '查询股票价格'], '上海明天天气怎么样', '今天吃什么'],
    [['都市の天気予報を調べます', '株価を調べます'], '大阪の天気を教えて', '面白い映画を教えて'],
    [['Прогноз погоды в городе', 'Курс акций на бирже'], 'Какая погода в Казани?', 'Что такое квазар?'],
  ])('settles and abstains among %j', async ([sky, market], fitting, unrelated) => {
    const skills = await catalogOf({ sky, market });
    expect(await routed(skills, fitting)).toBe('rule sky');
    expect(await routed(skills, unrelated)).toBe('none');
  });

  it('leaves twins undecided, and names both', async () => {
    const twin = { description: 'Merges PDF files.', triggerHint: 'merge pdf' };
    const { skill, candidates } = await (await catalogOf({ a: twin, b: twin })).route('merge pdf files');
    expect([skill, ...candidates.map((each) => each.skill.id)]).toEqual([undefined, 'a', 'b']);
  });

  it('has nothing to choose from no skills', async () => {
    expect(await route(corpusOfSkills([]), 'tides')).toEqual({ method: 'none', candidates: [] });
  });
});

describe('one shared word', () => {
  it.each([
    'Simmer some vegetable stock',
    'What is the price of bread?',
    "What's my postal code?",
    'Write a review of this novel',
    'Review my essay',
    'Plan a city break',
    'Check please',
    'Question: what is the price of bread?',
  ])('does not settle %j, with rivals or without', async (query) => {
    for (const skills of [everyday, { 'code-audit': everyday['code-audit'] }, { shares: everyday.shares }])
      expect(await routed(await catalogOf(skills), query)).toBe('none');
  });

  it.each([
    ['sky-helper', 'Reports the weather.', 'Weather in Oslo tonight?', true],
    ['sky-helper', 'Reports the weather.', 'weather in oslo on friday', true],
    ['planner', 'Manage meetings.', 'Arrange a meeting for Monday 9am.', true],
    ['planner', 'Schedule events.', 'Schedule a lunch for Monday 9am.', true],
    ['planner', 'Schedule events.', 'Schedule my backups', false],
    ['editor', 'Proofread texts.', 'Proofread this: teh quick brown fox jumps over seven lazy sleeping dogs', true],
    ['stock', 'Quotes shares.', 'Has the stock recovered?', true],
    ['stock', 'Quotes shares.', 'Make vegetable stock', false],
    ['birzha', 'Показывает цены акций.', 'Какая цена хлеба?', false],
    ['kaigi', '会議の予定を登録します', '会社の予算', false],
  ])('whether %s (%s) takes %j: %s', async (name, description, query, takes) => {
    const skills = await catalogOf({ [name]: description, knots: 'Teaches ropework.' });
    expect(await routed(skills, query)).toBe(takes ? `rule ${name}` : 'none');
  });
});

it('does not give an order to a skill that has only its object', async () => {
  const description = 'Retouches wedding photos for wedding photographers.';
  const skills = await catalogOf({ ...fillers(300), portraits: { description, body: 'Plan the edits of a wedding.' } });
  expect(await routed(skills, 'plan my wedding')).toBe('none');
  expect(await routed(skills, 'retouch my wedding')).toBe('rule portraits');
});

it('finds loanwords whether or not they are run together', async () => {
  const skills = await catalogOf({ joined: 'セキュリティチェックを行います', apart: 'コードをレビューします' });
  expect(await routed(skills, 'セキュリティのチェック')).toBe('rule joined');
  expect(await routed(skills, 'ｺｰﾄﾞﾚﾋﾞｭｰ')).toBe('rule apart');
});

describe('a trigger hint', () => {
  const rambling = (word) =>
    `Grandma phoned yesterday from Porto, worried sick, because ${word} ruined her tomato garden`;

  it.each([
    ['hail, frost', 'frost', undefined],
    ['冰雹，霜冻、大雾', '霜冻', undefined],
    [['hail', 'late frost'], 'late frosts', undefined],
    ['hail|frost', 'frost', '|'],
  ])('%j is matched by %j', async (triggerHint, word, triggerHintSeparator) => {
    const skills = await catalogOf({ ...fillers(300), sky: { description: 'Forecasts.', metadata: { triggerHint } } });
    expect(await routed(skills, rambling(word), { triggerHintSeparator })).toBe('rule sky');
    expect(await routed(skills, rambling('defrosting 冻'), { triggerHintSeparator })).toBe('none');
  });

  it.each([
    ['fit a linear regression to these measurements and plot the residuals', 'none'],
    ['linear algebra homework', 'none'],
    ['is the growth linear or does the curve flatten', 'none'],
    ['move my ticket in linear to the next cycle', 'rule tracker'],
    ['what does Linear say about my sprint', 'rule tracker'],
    ['create a linear issue', 'rule tracker'],
  ])('that is a plain word too gives %j %s', async (query, expected) => {
    const tracker = { description: 'Manages issues and projects in the Linear tracker.', triggers: ['linear'] };
    const skills = await catalogOf({ ...everyday, tracker });
    expect(await routed(skills, query)).toBe(expected);
    expect(await skills.suggest(query)).toHaveLength(expected === 'none' ? 0 : 1);
  });

  it.each([
    ['Where can I camp with two children?', 'rule outdoors'],
    ['We would like to hike near Bergen', 'rule outdoors'],
    ['Plan a trip for my parents', 'rule outdoors'],
    ['Should the bank hike rates?', 'none'],
  ])('that lists verbs gives %j %s', async (query, expected) => {
    const triggerHint = 'When the user wants to hike, camp, or plan a trip';
    const skills = await catalogOf({ ...everyday, outdoors: { description: 'Recommends parks.', triggerHint } });
    expect(await routed(skills, query)).toBe(expected);
  });

  it('may be made of common words', async () => {
    const skills = await catalogOf({ ...everyday, greeter: { description: 'Greets.', triggerHint: 'hello, hi' } });
    expect(await routed(skills, 'Hi there!')).toBe('rule greeter');
    expect(await routed(skills, 'Hi, who painted Guernica?')).toBe('none');
  });
});

describe('/name', () => {
  it.each([
    ['/calendar weather forecast', 'name calendar'],
    ['  /Calendar, please', 'name calendar'],
    ['/deploy', 'name deploy'],
    ['deploy', 'none'],
    ['/tmp/weather is full', 'rule weather'],
  ])('%j gets %s', async (query, expected) => {
    const skills = await catalogOf({
      ...everyday,
      deploy: { description: 'Ships.', 'disable-model-invocation': true },
    });
    expect(await routed(skills, query)).toBe(expected);
  });
});

it('ranks skills in memory with a catalog as if they were one, and hides their namesakes', async () => {
  const { weather, ...others } = everyday;
  const base = (await catalogOf(others)).corpus();
  const scores = (corpus) =>
    corpus.search('city forecast meeting', { limit: 5 }).map(({ skill, score }) => [skill.name, score]);
  const joined = corpusOfSkills([{ name: 'weather', description: weather }], base);
  expect(scores(joined)).toEqual(scores((await catalogOf(everyday)).corpus()));

  const own = { name: 'calendar', description: 'Knows holidays.' };
  const hiding = corpusOfSkills([own], base);
  expect(hiding.search('meetings', { limit: 5 })).toEqual([]);
  expect((await route(hiding, '/calendar')).skill).toBe(own);
});
