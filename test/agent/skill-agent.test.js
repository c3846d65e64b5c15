import { Agent, SkillAgent } from 'skillway/agent';
import { scriptedModel } from 'skillway/testing';
import { expect, test } from 'vitest';
import { invoices, recipes, tides } from './example-skills.js';
import { collect, gate } from './model-server.js';

const agentWith = (llm, options) =>
  new SkillAgent({ name: 'mate', llm, skills: [tides(), recipes(), invoices()], ...options });
const contents = (messages) => messages.map(({ content }) => content);
const echo = () => scriptedModel(({ messages }) => `re ${messages.at(-1).content}`);

test('a follow-up stays with its skill, and a new subject leaves it', async () => {
  const llm = scriptedModel(['At noon.', 'At one.', 'Leek pie.']);
  const agent = agentWith(llm);
  expect(agent).toBeInstanceOf(Agent);
  expect(await agent.run('When is high tide in Brest?')).toBe('At noon.');
  expect(await agent.respond('And Dover?')).toMatchObject({ skill: 'tides', method: 'context' });
  expect(contents(llm.calls[1].messages).slice(1)).toEqual(['When is high tide in Brest?', 'At noon.', 'And Dover?']);
  expect((await agent.respond('Give me a recipe with leeks')).skill).toBe('recipes');
});

test('clearing forgets the turns and their skill', async () => {
  const llm = scriptedModel(['At noon.', '__none__', 'What about it?']);
  const agent = agentWith(llm, { systemPrompt: 'Be kind.' });
  await agent.run('When is high tide in Brest?');
  agent.clearHistory();
  expect((await agent.respond('And Dover?')).skill).toBeUndefined();
  expect(contents(llm.calls[2].messages)).toEqual(['Be kind.', 'And Dover?']);
});

test('a turn under way is cleared too', async () => {
  const agent = agentWith(scriptedModel(() => (agent.clearHistory(), 'At noon.')));
  expect(await agent.run('/tides a')).toBe('At noon.');
  expect(agent.getHistory()).toEqual([]);
});

test('concurrent turns keep their order, and a failed one leaves no trace', async () => {
  const slow = gate();
  const llm = scriptedModel([() => slow, new Error('Down.'), 'three']);
  const agent = agentWith(llm);
  const turns = Promise.allSettled(['1', '2', '3'].map((text) => agent.run(text, { skillName: 'tides' })));
  await expect.poll(() => llm.calls.length).toBe(1);
  slow.open('one');
  expect((await turns).map(({ value, reason }) => value ?? reason.message)).toEqual(['one', 'Down.', 'three']);
  expect(contents(agent.getHistory())).toEqual(['1', 'one', '3', 'three']);
  expect(contents(llm.calls[2].messages).slice(1)).toEqual(['1', 'one', '3']);
});

test('an aborted turn ends at once, running or waiting, even with a model that ignores the signal', async () => {
  const asked = [];
  const agent = agentWith({ think: (messages) => (asked.push(messages.at(-1).content) === 1 ? gate() : 'ok') });
  const [running, waiting] = [new AbortController(), new AbortController()];
  const first = agent.run('/tides a', { signal: running.signal });
  const second = agent.run('/tides b', { signal: waiting.signal });
  await expect.poll(() => asked).toEqual(['a']);
  waiting.abort();
  await expect(second).rejects.toMatchObject({ name: 'AbortError' });
  running.abort();
  await expect(first).rejects.toMatchObject({ name: 'AbortError' });
  await agent.run('/tides c');
  expect(asked).toEqual(['a', 'c']);
  expect(contents(agent.getHistory())).toEqual(['/tides c', 'ok']);
});

test('a stream is recorded only when it is read to its end', async () => {
  const agent = agentWith(scriptedModel('At high noon.'));
  for await (const _ of agent.streamRun('/tides a')) {
    await new Promise(setImmediate);
    break;
  }
  expect(agent.getHistory()).toEqual([]);
  expect(await collect(agent.streamRun('/tides b'))).toEqual(['At ', 'high ', 'noon.']);
  expect(contents(agent.getHistory())).toEqual(['/tides b', 'At high noon.']);
});

test('a stream that nobody finishes holds up no later turn', async () => {
  const agent = agentWith(scriptedModel('At high noon.'));
  await agent.streamRun('/tides a').next();
  expect(await agent.run('/tides b')).toBe('At high noon.');
});

test.each([
  [{ maxHistory: 4 }, ['b', 're b', 'c', 're c']],
  [{ maxHistory: 3 }, ['c', 're c']],
  [{ maxHistory: 0 }, []],
  [{ maxHistoryChars: 10 }, ['b', 're b', 'c', 're c']],
  [{ maxHistoryChars: 1 }, ['c', 're c']],
])('%o drops the oldest turns whole', async (options, kept) => {
  const agent = agentWith(echo(), options);
  for (const text of 'abc') await agent.run(text, { skillName: 'tides' });
  expect(contents(agent.getHistory())).toEqual(kept);
});

test('runSkill reads the history and adds nothing; getHistory is a copy', async () => {
  const llm = echo();
  const agent = agentWith(llm);
  agent.addMessage({ role: 'user', content: 'Earlier.' });
  agent.getHistory()[0].content = 'Changed.';
  expect(await agent.runSkill('tides', 'Now.')).toMatchObject({ output: 're Now.' });
  expect(contents(llm.calls[0].messages).slice(1)).toEqual(['Earlier.', 'Now.']);
  expect(contents(agent.getHistory())).toEqual(['Earlier.']);
});
