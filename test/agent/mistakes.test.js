import { SkillAgent, SkillRegistry, SkillRunner } from 'skillway/agent';
import { scriptedModel } from 'skillway/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { recipes, tides } from './example-skills.js';
import { collect } from './model-server.js';

const runner = (options) => new SkillRunner({ llm: scriptedModel('At noon.'), skills: [tides()], ...options });

it.each([undefined, { modelId: 'm', doStream() {} }])('says what to pass in place of the llm %j', async (llm) => {
  await expect(runner({ llm }).run('Tides?')).rejects.toThrow('must have a think method');
});

it('names the message that is not text', async () => {
  await expect(runner().run()).rejects.toThrow('The request must be a string');
  const history = [{ role: 'assistant', content: null }];
  await expect(runner().run('Tides?', { history })).rejects.toThrow('history[0].content must be a string');
});

it('takes a registry as its skills', () => {
  expect(runner({ skills: new SkillRegistry([recipes()]) }).listSkills()).toEqual(['recipes']);
});

it('warns once of tools that are bound to no skill', async () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const mistyped = runner({ tools: { tidse: [], recipes: [] } });
  mistyped.addSkill(recipes());
  await mistyped.run('Tides?');
  await mistyped.run('Tides?');
  expect(warn.mock.calls).toEqual([[expect.stringContaining('"tidse"')]]);
});

it('tells onText of what it streams', async () => {
  let heard = '';
  await collect(runner().streamRun('Tides?', { onText: (text) => (heard += text) }));
  expect(heard).toBe('At noon.');
});

it("stays with a model's choice after a note is added to the history", async () => {
  const agent = new SkillAgent({ name: 'mate', llm: scriptedModel(['tides', 'Yes.', 'No.']), skills: [tides()] });
  await agent.run('Can I walk to the island?');
  agent.addMessage({ role: 'system', content: 'Use local time.' });
  expect(await agent.respond('And on Sunday?')).toMatchObject({ skill: 'tides', method: 'context' });
});

it('forgets a turn that was asked for before the history was cleared', async () => {
  const agent = new SkillAgent({ name: 'mate', llm: scriptedModel('At noon.'), skills: [tides()] });
  const turn = agent.run('Tides?');
  agent.clearHistory();
  await turn;
  expect(agent.getHistory()).toEqual([]);
});
