import { limits } from 'skillway';
import { describe, expect, it } from 'vitest';
import { catalogOf, fillers } from '../support/described.js';

const names = async (skills, query, options) => (await skills.search(query, options)).map(({ skill }) => skill.name);

describe('words', () => {
  it.each([
    ['another form', 'Renames photos.', 'renaming a photo', 'Sorts mail.'],
    ['a kindred word', 'Teaches photography.', 'photos', 'Teaches pottery.'],
    ['a slip near the end', 'Runs Kubernetes.', 'kubernets', 'Runs errands.'],
    ['no accents', 'Prépare un résumé.', 'resume', 'Prépare un repas.'],
    ['decomposed accents', 'Trouve un cafe\u0301.', 'café', 'Trouve un bar.'],
    ['ß', 'Kennt jeden Fuß.', 'FUSS', 'Kennt jeden Arm.'],
    ['full-width letters', 'Reads ＰＤＦ.', 'pdf', 'Reads CSV.'],
    ['a part of camelCase', 'Calls parseHTTPHeader.', 'http', 'Calls home.'],
    ['camelCase in lower case', 'Opens GitHub.', 'github', 'Opens git.'],
    ['snake_case', 'Sets max_retries.', 'retry', 'Sets max_depth.'],
    ['C++', 'Builds C++17.', 'c++', 'Builds C and C#.'],
    ['C#', 'Builds C#.', 'csharp', 'Builds C and C++.'],
    ['.NET', 'Hosts ASP.NET.', '.net', 'Finds net income.'],
    ['typographic punctuation', 'Sends “invoices”—fast🚀', 'invoice fast', 'Sends mail fast.'],
    ['Russian cases', 'Прогноз погоды.', 'ПОГОДА', 'Прогноз продаж.'],
    ['Greek', 'Ο καιρός.', 'ΚΑΙΡΟΣ', 'Ο χάρτης.'],
    ['Chinese', '查询天气预报', '明天的天气', '空气净化器每天保养'],
    ['Latin inside Chinese', '合并PDF文件', 'pdf', '合并表格文件'],
    ['Japanese', 'カレンダーに予定を追加します', 'カレンダーを見せて', 'レシピを探します'],
    ['Korean', '날씨를 알려줍니다', '오늘 날씨 어때', '주식을 알려줍니다'],
    ['Thai', 'พยากรณ์อากาศวันนี้', 'อากาศ', 'ราคาหุ้นวันนี้'],
  ])('finds %s', async (_, description, query, decoy) => {
    expect((await names(await catalogOf({ a: decoy, b: description }), query))[0]).toBe('b');
    expect((await names(await catalogOf({ a: { description: 'x', body: description }, b: 'y' }), description))[0]).toBe(
      'a',
    );
  });

  it('finds a word that is run into a name, and none inside the words of a description', async () => {
    const skills = await catalogOf({ nightlybackups: 'Keeps copies.', labels: 'Prints a sticker.' });
    expect(await names(skills, 'backup')).toEqual(['nightlybackups']);
    expect(await names(skills, 'ticker')).toEqual([]);
  });

  it.each(['', '  ', '?!', '🙂', '\ud800', 'constructor __proto__', 'zzz', 'a blue whale'])(
    'finds nothing for %j',
    async (query) => {
      expect(await names(await catalogOf({ tides: 'Predicts the tides of a bay.' }), query)).toEqual([]);
    },
  );

  it.each([
    ['powerpoint', 'power-mode'],
    ['javascript', 'java'],
    ['wordpress', 'word'],
  ])('does not take %s for %s', async (query, name) => {
    expect(await names(await catalogOf({ [name]: `Helps with ${name}.` }), query)).toEqual([]);
  });

  it('tells which words matched', async () => {
    const skills = await catalogOf({ tides: { description: 'Predicts the tides. 潮汐', body: 'Ask for a harbour.' } });
    const matched = skills.corpus().matchedWords('The tide at Brest harbours 今日潮汐', skills.get('tides'));
    expect(matched).toEqual(['tide', 'harbours', '潮汐']);
  });
});

describe('what a skill is not for', () => {
  it.each([
    'Cuts frames. NOT for subtitles. Keeps colours.',
    'Cuts frames; do not use for subtitles, e.g. dubbing subtitles. Keeps colours.',
    "Cuts frames. Don't use this skill when subtitles are wanted. Keeps colours.",
    'Cuts frames. DO NOT TRIGGER when: subtitles. Keeps colours.',
    'Cuts frames (not for subtitles) and keeps colours.',
    'Cuts frames, but not for subtitles; use for colours.',
    'Cuts frames. It does not handle subtitles. Keeps colours.',
    'Cuts frames. For subtitles, see caption-maker. Keeps colours.',
    'Cuts frames.\nDo not use for:\n- dubbing\n- subtitles\nKeeps colours.',
    'Cuts frames. 不适用于 subtitles。Keeps colours.',
    { description: 'Cuts frames.', when_to_use: 'For colours. Not for subtitles.' },
    'Cuts frames. Does not support subtitles. Keeps colours.',
    'Cuts frames. This is not a tool for subtitles. Keeps colours.',
    'Cuts frames. Avoid for subtitles. Keeps colours.',
    'Cuts frames. Excludes subtitles. Keeps colours.',
    'Cuts frames. Use caption-maker instead for subtitles. Keeps colours.',
  ])('is left out of %j', async (skill) => {
    const skills = await catalogOf({ clip: skill });
    expect(await names(skills, 'subtitles')).toEqual([]);
    for (const word of ['frames', 'colours']) expect(await names(skills, word)).toEqual(['clip']);
  });

  it.each([
    '## When NOT to use\n\n- Dubbing\n- Translating subtitles\n\n## Steps\nKeep colours.',
    '## When not to use\r\n\r\nFor translating subtitles.\r\n\r\nKeep colours.',
  ])('gains nothing from the phrases of %j, and is not suggested for them', async (body) => {
    const clip = { description: 'Cuts frames.', body };
    const skills = await catalogOf({ clip, plain: { ...clip, body: body.replace(/not /i, '') } });
    const [first, second] = await skills.search('translating subtitles');
    expect([first.skill.name, second.skill.name]).toEqual(['plain', 'clip']);
    expect(second.score).toBeLessThan(0.75 * first.score);
    expect(await (await catalogOf({ clip })).suggest('translating subtitles')).toEqual([]);
  });

  it.each([
    'Use when a player is old, does not support subtitles, or stalls.',
    'Use when subtitles do not load.',
    'Helps teams that do not use subtitles.',
    'Cuts frames. For subtitles, use this skill.',
    'Not just frames: subtitles too.',
  ])('is not read into %j', async (description) => {
    expect(await names(await catalogOf({ clip: description }), 'subtitles')).toEqual(['clip']);
  });
});

describe('ranking', () => {
  it.each(['code-migration', 'Code Migration', ' code_migration '])('puts the skill named %j first', async (query) => {
    const words = 'Migrate code. The code migration plan and code migration report follow the code migration.';
    const rivals = Object.fromEntries(
      Array.from({ length: 30 }, (_, at) => [
        `migrate-code${'s'.repeat(at % 2)}-${at}`,
        { description: words, body: words },
      ]),
    );
    const hits = await (await catalogOf({ ...rivals, 'code-migration': 'Moves things.' })).search(query, { limit: 2 });
    expect(hits[0].skill.name).toBe('code-migration');
    expect(hits[0].score).toBeGreaterThan(hits[1].score);
  });

  it('prefers the name, then the description, the prose and the code', async () => {
    const skills = await catalogOf({
      a: { description: 'Other.', body: '```\nsourdough\n```\n' },
      b: { description: 'Other.', body: '```\ncode\n```\nsourdough' },
      c: 'Sourdough.',
      sourdough: 'Other.',
    });
    expect(await names(skills, 'sourdough')).toEqual(['sourdough', 'c', 'b', 'a']);
  });

  it.each(['triggerHint', 'trigger-hint', 'when_to_use', 'triggers', 'tags', 'keywords'])('reads %s', async (field) => {
    const skills = await catalogOf({
      a: { description: 'One.', [field]: 'kayak' },
      b: { description: 'Two.', metadata: { [field]: ['canoe', 'kayak'] } },
      c: { description: 'Three.', author: 'kayak' },
    });
    expect(await names(skills, 'kayak')).toEqual(['a', 'b']);
  });

  it('prefers words that stand together', async () => {
    const skills = await catalogOf({
      a: { description: 'One.', body: 'pull teeth gently and then request payment' },
      b: { description: 'Two.', body: 'teeth gently and then payment pull request' },
    });
    expect(await names(skills, 'open a pull request')).toEqual(['b', 'a']);
  });

  it('prefers a subject that nearly all share to rare grammar', async () => {
    const skills = await catalogOf({ ...fillers(200), a: 'Cuts and pastes.' });
    expect((await names(skills, 'and maintains'))[0]).toMatch(/^filler/);
  });

  it('gives the same first results at any limit', async () => {
    const skills = await catalogOf(fillers(80));
    const all = await skills.search('maintains gadget3', { limit: 100 });
    expect(all).toHaveLength(80);
    for (const limit of [1, 5, 30])
      expect(await skills.search('maintains gadget3', { limit })).toEqual(all.slice(0, limit));
  });

  it('finds the last word of a long body, from the last word of a long query', async () => {
    const words = Array.from({ length: 9000 }, (_, at) => `w${at}`).join(' ');
    const skills = await catalogOf({ a: { description: 'One.', body: `${'la '.repeat(500_000)}zebra` }, b: 'Two.' });
    expect(await names(skills, `${words} zebra`)).toEqual(['a']);
  });

  it('refuses a query past the limit, which counts bytes', async () => {
    const skills = await catalogOf({ tides: 'Predicts tides.' });
    expect(await names(skills, 'tides'.padEnd(limits.queryBytes, ' a'))).toEqual(['tides']);
    const query = `/tides ${'é'.repeat(limits.queryBytes / 2)}`;
    const refusal = { code: 'query-too-long', message: expect.stringContaining('64 KiB') };
    await expect(skills.search(query)).rejects.toMatchObject(refusal);
    await expect(skills.route(query)).rejects.toMatchObject(refusal);
  });
});
