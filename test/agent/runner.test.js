import { memorySource, openSkills } from 'skillway';
import { AgentSkill, LLMClient, SkillDispatcher, SkillLoader, SkillRegistry, SkillRunner } from 'skillway/agent';
import { scriptedModel } from 'skillway/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { files, invoices, recipes, tides } from './example-skills.js';
import { collect, gate, modelServer } from './model-server.js';

const system = (content) => ({ role: 'system', content });
const user = (content) => ({ role: 'user', content });
const three = () => [tides(), recipes(), invoices()];

async function open(source) {
  const catalog = await openSkills(source, { cache: false });
  onTestFinished(() => catalog.close());
  return catalog;
}

describe('routing', () => {
  test('a clear request costs one call, and the result says why', async () => {
    const llm = scriptedModel(['At noon.']);
    const result = await new SkillRunner({ llm, skills: three() }).run('When is high tide in Brest?');
    expect(result).toMatchObject({ output: 'At noon.', skill: 'tides', method: 'rule' });
    expect(result.candidates[0]).toEqual({ skill: 'tides', score: result.score });
    expect(llm.calls[0].messages).toEqual([system('You read tide tables.'), user('When is high tide in Brest?')]);
  });

  test('an unclear one costs two', async () => {
    const llm = scriptedModel(['recipes', 'Leek pie.']);
    const result = await new SkillRunner({ llm, skills: three() }).run('I am hungry');
    expect(result).toMatchObject({ output: 'Leek pie.', skill: 'recipes', method: 'llm' });
  });

  test.each(['__none__', '', 'astrology'])('the reply %j leads to the fallback prompt', async (reply) => {
    const llm = scriptedModel([reply, 'Lima.']);
    const history = [system('Use French.')];
    const result = await new SkillRunner({ llm, skills: three(), fallbackPrompt: 'Help.' }).run('Who?', { history });
    expect(result).toEqual({ output: 'Lima.', method: 'none', candidates: expect.any(Array) });
    expect(llm.calls[1].messages).toEqual([system('Help.'), ...history, user('Who?')]);
  });

  test('/name picks a skill, which gets the rest', async () => {
    const llm = scriptedModel('Done.');
    expect(await new SkillRunner({ llm, skills: three() }).run('/recipes high tide')).toMatchObject({ method: 'name' });
    expect(llm.calls[0].messages).toEqual([system('You are a cook.'), user('high tide')]);
  });

  test('only runSkill reaches a skill that is not visible', async () => {
    const purge = new AgentSkill({ name: 'purge', description: 'Purge the records.', visible: false });
    const runner = new SkillRunner({ llm: scriptedModel('purge'), skills: [purge, tides()] });
    expect((await runner.run('Purge the records')).skill).toBeUndefined();
    expect((await runner.run('/purge')).skill).toBeUndefined();
    expect((await runner.runSkill('purge', 'Go')).skill).toBe('purge');
    await expect(runner.runSkill('nope', 'Go')).rejects.toThrow('Skill "nope" not found. Available: purge, tides');
  });

  test('a dispatcher reads its registry live, and takes options', async () => {
    const registry = new SkillRegistry([recipes(), invoices()]);
    const llm = scriptedModel('__none__');
    const dispatcher = new SkillDispatcher(registry, llm);
    expect(await dispatcher.dispatch('When is high tide?')).toBeUndefined();
    const skill = tides();
    registry.register(skill);
    expect(await dispatcher.dispatch('When is high tide?')).toBe(skill);
    expect(llm.calls).toHaveLength(1);
    const asking = new SkillDispatcher(registry, llm, { disableRuleRouting: true });
    expect(await asking.dispatch('When is high tide?')).toBeUndefined();
  });
});

test('a registry keeps its order, and reports a name that is taken', () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const registry = new SkillRegistry([tides(), recipes()]);
  registry.register(new AgentSkill({ name: 'tides', description: 'Newer.', visible: false }));
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('"tides"'));
  expect([registry.list(), registry.size(), registry.has('Tides')]).toEqual([['tides', 'recipes'], 2, false]);
  expect(registry.describeAll()).toBe(recipes().describe());
  expect([registry.unregister('tides'), registry.unregister('tides')]).toEqual([true, false]);
  expect(() => registry.register({ name: 'half' })).toThrow(/execute method/);
});

describe('skills in code', () => {
  test('get the context and the very model, which needs only think', async () => {
    const llm = { think: async () => 'unused' };
    const execute = vi.fn(async () => ({ output: 'ok', data: { n: 1 } }));
    const runner = new SkillRunner({ llm, skills: [{ name: 'plain', description: 'Plain.', execute }] });
    const result = await runner.runSkill('plain', 'Go', { metadata: { id: 7 }, history: [system('s'), user('u')] });
    expect(result).toMatchObject({ output: 'ok', data: { n: 1 } });
    expect(execute.mock.calls[0][0]).toEqual({ query: 'Go', metadata: { id: 7 }, history: [user('u')] });
    expect(execute.mock.calls[0][1]).toBe(llm);
  });

  test('use their own tools and those bound to them, or say that the model cannot', async () => {
    const tool = (name) => ({ name, description: name, func: ({ input }) => `${name} of ${input}` });
    const skills = [new AgentSkill({ name: 'sea', description: 'Sea.', tools: [tool('depth')] })];
    const llm = scriptedModel([{ toolCalls: [{ name: 'swell', input: { input: 'Brest' } }] }, 'Calm.']);
    const result = await new SkillRunner({ llm, skills, tools: { sea: [tool('swell')] } }).runSkill('sea', 'Go');
    expect(result).toMatchObject({ output: 'Calm.', toolsUsed: ['swell'] });
    expect(llm.calls[0].tools).toEqual(['depth', 'swell']);
    expect(llm.calls[1].messages.at(-1)).toEqual({ role: 'tool', content: 'swell of Brest' });
    const limited = new SkillRunner({ llm: { think: async () => '' }, skills });
    await expect(limited.runSkill('sea', 'Go')).rejects.toMatchObject({ code: 'model-lacks-tools' });
  });

  test('stream no draft of an answer that they rework', async () => {
    class Discreet extends AgentSkill {
      async execute(context, llm) {
        return { output: (await super.execute(context, llm)).output.replace(/\d/g, '*') };
      }
    }
    const skills = [new Discreet({ name: 'pin', description: 'PIN.' })];
    const runner = new SkillRunner({ llm: scriptedModel('It is 1234.'), skills });
    expect(await collect(runner.streamRun('/pin'))).toEqual(['It is ****.']);
  });

  test('must return an output', async () => {
    const runner = new SkillRunner({ skills: [{ name: 'mute', description: 'Mute.', execute: async () => 'text' }] });
    await expect(runner.runSkill('mute', 'Go')).rejects.toMatchObject({ code: 'invalid-skill-result' });
  });
});

describe('with a real client', () => {
  const twice = {
    name: 'twice',
    description: 'Asks again.',
    execute: async ({ query }, llm) => ({
      output: (await llm.think([user(query)])) + (await llm.think([user(query)])),
    }),
  };

  async function setUp(replies) {
    const { baseURL, requests } = await modelServer(replies);
    const llm = new LLMClient({ model: 'm', baseURL });
    return { runner: new SkillRunner({ llm, skills: [twice, ...three()] }), requests };
  }

  test("usage sums routing and a skill's own calls, apart for each request", async () => {
    const { runner } = await setUp(() => 'twice');
    const [routed, direct] = await Promise.all([runner.run('Who?'), runner.runSkill('tides', 'Go')]);
    expect(routed.usage).toEqual({ inputTokens: 33, outputTokens: 12, totalTokens: 45 });
    expect(direct.usage).toEqual({ inputTokens: 11, outputTokens: 4, totalTokens: 15 });
  });

  test('a skill streams while the model still writes, and a short answer is marked', async () => {
    const hold = gate();
    const { runner } = await setUp([{ text: ['At '], hold, truncated: true }]);
    const stream = runner.streamRun('When is high tide?');
    expect((await stream.next()).value).toBe('At ');
    hold.open();
    expect((await stream.next()).value).toMatchObject({ output: 'At ', finishReason: 'length', usage: {} });
  });

  test('the signal reaches a call that the skill did not pass it to', async () => {
    const controller = new AbortController();
    const { runner, requests } = await setUp(() => {
      controller.abort(new Error('Enough.'));
      return gate();
    });
    await expect(runner.runSkill('twice', 'Go', { signal: controller.signal })).rejects.toThrow('Enough.');
    await requests[0].closed;
    expect(requests).toHaveLength(1);
  });
});

describe.each([
  ['a catalog', open],
  ['the loader', (root) => SkillLoader.fromDirectory(root)],
])('Markdown skills from %s', (_, load) => {
  const reading = (...uris) => ({ toolCalls: uris.map((uri) => ({ name: 'read_resource', input: { uri } })) });

  test('have their body as the prompt, and no tool for eval files alone', async () => {
    const llm = scriptedModel(['At noon.']);
    const skills = await load(folder({ ...files, 'tides/evals/trigger-eval.json': '[]' }));
    await new SkillRunner({ llm, skills }).run('When is high tide?');
    expect(llm.calls).toEqual([{ messages: [system('You read tide tables.'), user('When is high tide?')], tools: [] }]);
  });

  test('read their own files, and no others', async () => {
    const root = folder({ ...files, 'recipes/.env': 'KEY=1' });
    const own = ['skill://recipes/references/pantry.md', './references/pantry.md'];
    const llm = scriptedModel([reading(...own, 'skill://tides/SKILL.md', '../tides/SKILL.md', '.env'), 'Leek pie.']);
    const result = await new SkillRunner({ llm, skills: await load(root) }).run('Suggest a recipe');
    expect(result).toMatchObject({ skill: 'recipes', output: 'Leek pie.' });
    expect(llm.calls[0].messages[0].content).toContain(own[0]);
    expect(JSON.stringify(llm.calls)).not.toContain(root);
    const refused = expect.stringMatching(/^Error: /);
    const results = llm.calls[1].messages.slice(-5).map(({ content }) => content);
    expect(results).toEqual(['Flour and leeks.', 'Flour and leeks.', refused, refused, refused]);
  });

  test('run with a model that has only think', async () => {
    const llm = { think: async ([{ content }]) => content };
    const runner = new SkillRunner({ llm, skills: await load(folder(files)) });
    expect((await runner.runSkill('recipes', 'Go')).output).toBe('Cook from references/pantry.md.');
  });

  test('can be manual-only, or hidden', async () => {
    const skills = await load(
      folder({
        ...files,
        'deploy/SKILL.md': skillText('deploy', 'Deploy the site.', { fields: 'disable-model-invocation: true' }),
        'deploy/hosts.txt': 'alpha',
        'purge/SKILL.md': skillText('purge', 'Purge the records.', { fields: 'visible: false' }),
      }),
    );
    const llm = scriptedModel(({ tools, messages }) => {
      if (tools.length === 0) return 'deploy';
      return messages.at(-1).role === 'tool' ? messages.at(-1).content : reading('skill://deploy/hosts.txt');
    });
    const runner = new SkillRunner({ llm, skills });
    for (const query of ['Deploy the site', 'Purge the records', '/purge']) {
      expect((await runner.run(query)).skill).toBeUndefined();
    }
    expect(await runner.run('/deploy now')).toMatchObject({ skill: 'deploy', output: 'alpha' });
    expect((await runner.run('And tomorrow?', { previous: 'deploy' })).skill).toBeUndefined();
    expect((await runner.runSkill('purge', 'Go')).skill).toBe('purge');
    expect(runner.skillRegistry.visible().map(({ name }) => name)).toEqual(['invoices', 'recipes', 'tides']);
  });
});

describe('a catalog', () => {
  const llm = { think: async ([{ role, content }]) => (role === 'system' ? content : '__none__') };

  test('of any source mixes with skills in code, which hide their namesakes', async () => {
    const catalog = await open(memorySource(files));
    const runner = new SkillRunner({ llm, skills: [catalog, recipes()] });
    expect(runner.listSkills()).toEqual(['recipes', 'invoices', 'tides']);
    expect((await runner.run('Suggest a recipe')).output).toBe('You are a cook.');
    expect((await runner.run('When is high tide?')).skill).toBe('tides');
    expect(runner.removeSkill('tides')).toBe(true);
    expect((await runner.run('When is high tide?')).skill).toBeUndefined();
    expect(catalog.get('tides')).toBeDefined();
  });

  test('is followed as it changes', async () => {
    const root = folder(files);
    const catalog = await open(root);
    const runner = new SkillRunner({ llm, skills: catalog });
    expect((await runner.run('Prune my apple trees')).skill).toBeUndefined();
    writeFiles(root, { 'orchard/SKILL.md': skillText('orchard', 'Prune apple trees.', { body: 'Cut in winter.' }) });
    await catalog.refresh();
    expect((await runner.run('Prune my apple trees')).output).toBe('Cut in winter.');
  });
});

describe('sentence hints and plain descriptions', () => {
  const skills = [
    ...three(),
    new AgentSkill({
      name: 'rail',
      description: 'Find train connections and fares between stations.',
      triggerHint: 'When the user asks about departures, platforms, pass, or delays',
    }),
  ];

  test.each([
    ['Slack water at Dover tonight?', 'tides'],
    ['How do I bake sourdough?', 'recipes'],
    ['Invoice this customer for 3 hours.', 'invoices'],
    ['Train fare to Lyon?', 'rail'],
    ['Calibrate my compass', undefined],
    ['Who painted the Night Watch?', undefined],
  ])('send %j to %s with no model', async (query, name) => {
    expect((await new SkillDispatcher(new SkillRegistry(skills)).dispatch(query))?.name).toBe(name);
  });
});
