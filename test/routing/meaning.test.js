import { AgentSkill, SkillDispatcher, SkillRegistry } from 'skillway/agent';
import { describe, expect, it } from 'vitest';
import { fillers } from '../support/described.js';
import { conceptModel, embedded } from './concept-model.js';
import { routed } from './skills.js';

const three = {
  sky: 'Gives the weather forecast.',
  money: 'Tracks invoices and billing.',
  talks: 'Builds slides for a presentation.',
};
const ids = (hits) => hits.map(({ skill }) => skill.id);

describe.each([
  ['wide cosines', 0, 0],
  ['cosines that are all near 0.9', 2, 0],
  ['wide cosines, among 700 skills', 0, 700],
  ['cosines that are all near 0.9, among 700 skills', 2, 700],
])('a model with %s', (_, cone, others) => {
  it('finds, suggests and routes with no shared word, and says when nothing fits', async () => {
    const skills = await embedded({ ...fillers(others), ...three }, conceptModel({ cone }));
    expect((await skills.search('drizzle or sleet'))[0]).toMatchObject({ skill: { id: 'sky' }, foundBy: 'meaning' });
    expect(await skills.suggest('unpaid invoices')).toMatchObject([{ skill: { id: 'money' }, foundBy: 'both' }]);
    expect(await routed(skills, 'our keynote deck')).toBe('rule talks');
    for (const request of ['yes go ahead', 'how do I prune a pear tree', '', '🙂']) {
      expect(await skills.suggest(request)).toEqual([]);
      expect(await routed(skills, request)).toBe('none');
    }
  });
});

it('shows a caller the nearest skill that it may see, however many nearer ones it may not', async () => {
  const hidden = fillers(400, (at) => `Weather forecast rain ${at}.`);
  const skills = await embedded({ ...hidden, ...three, sky: 'Tells about the weather in any town of the county.' });
  const view = skills.where(({ id }) => id in three);
  const found = ids(await view.search('drizzle or sleet', { limit: 50 }));
  expect(found[0]).toBe('sky');
  expect(found.filter((id) => !(id in three))).toEqual([]);
  expect(ids(await view.suggest('drizzle or sleet'))).toEqual(['sky']);
});

it('embeds a request once, and neither the conversation nor a request by name', async () => {
  const model = conceptModel();
  const skills = await embedded(three, model);
  model.texts.length = 0;
  const history = Array.from({ length: 8 }, (_, at) => ({ role: 'user', content: `And on day ${at}?` }));
  await skills.route('Note: a pear tree', { history, llm: { think: async () => '__none__' } });
  await skills.route('/sky tomorrow');
  expect(model.texts).toEqual(['Note: a pear tree']);
});

it('is not drawn to what a skill is not for', async () => {
  const skills = await embedded({ ...three, clip: 'Cuts films. NOT for subtitles.' });
  expect(ids(await skills.suggest('movie footage'))).toEqual(['clip']);
  expect(await skills.suggest('captions')).toEqual([]);
});

it('suggests a skill that is far ahead for a request that sounds like a chore, but not one with a rival', async () => {
  const request = 'fix the spelling mistake in this letter';
  const proof = 'Corrects each spelling mistake.';
  expect(ids(await (await embedded({ ...three, proof })).suggest(request))).toEqual(['proof']);
  expect(await (await embedded({ ...three, proof, rival: proof })).suggest(request)).toEqual([]);
});

it('puts an exact name first', async () => {
  const skills = await embedded({ ...three, rain: 'Names a band.', storms: 'Rain, rain and drizzle.' });
  expect(ids(await skills.search('rain'))[0]).toBe('rain');
});

it('goes by words in a language that the model does not know', async () => {
  const skills = await embedded({ sky: 'Прогноз погоды в городе', market: 'Курс акций на бирже' });
  expect(await skills.search('Какая погода в Казани?')).toMatchObject([{ skill: { id: 'sky' }, foundBy: 'words' }]);
  expect(await skills.suggest('моя кошка плохо ест')).toEqual([]);
});

it('routes among skills with vectors and skills without', async () => {
  const tides = new AgentSkill({ name: 'tides', description: 'Predicts the tides of a harbour.' });
  const dispatcher = new SkillDispatcher(new SkillRegistry([await embedded(three), tides]));
  expect((await dispatcher.dispatch('drizzle or sleet'))?.name).toBe('sky');
  expect((await dispatcher.dispatch('the tides in Brest harbour'))?.name).toBe('tides');
});

it.each([
  ['prose', 'Some words make a sentence. '.repeat(20_000)],
  ['one word', 'x'.repeat(500_000)],
  ['short lines', 'ab\n'.repeat(100_000)],
  ['Chinese', '天气预报'.repeat(50_000)],
])('embeds a bounded part of a skill that is all %s', async (_, text) => {
  const [model, bare] = [conceptModel(), conceptModel()];
  await embedded({ big: { description: text.slice(0, 20_000), body: text.replaceAll('x', 'y') } }, model);
  await embedded({ big: 'Small.' }, bare);
  expect(model.texts.join('').length - bare.texts.join('').length).toBeLessThan(3000);
});
