import { pathToFileURL } from 'node:url';
import { generateText, stepCountIs, streamText } from 'ai';
import { memorySource, openSkills } from 'skillway';
import { scriptedModel } from 'skillway/testing';
import { expect, onTestFinished, test } from 'vitest';
import { runProgram } from '../support/command.js';
import { folder } from '../support/folders.js';
import { files } from './example-skills.js';
import { collect } from './model-server.js';

const call = (name, input) => ({ toolCalls: [{ name, input }] });

async function generate(model) {
  const skills = await openSkills(memorySource(files), { cache: false });
  onTestFinished(() => skills.close());
  const settings = { system: skills.instructions(), tools: skills.tools(), stopWhen: stepCountIs(6) };
  const { text } = await generateText({ model, prompt: 'What is for dinner?', ...settings });
  return { text, results: model.calls.slice(1).map(({ messages }) => messages.at(-1).content) };
}

test("an AI SDK agent searches, loads and reads with the catalog's tools", async () => {
  const model = scriptedModel([
    call('search_skills', { query: 'a recipe for these ingredients' }),
    call('load_skill', { name: 'recipes' }),
    call('read_resource', { uri: 'skill://recipes/references/pantry.md' }),
    'Leek pie.',
  ]);
  const { text, results } = await generate(model);
  expect(text).toBe('Leek pie.');
  expect(model.calls[0].tools).toEqual(['search_skills', 'load_skill', 'read_resource']);
  expect(model.calls[0].messages[0]).toEqual({ role: 'system', content: expect.stringContaining('search_skills') });
  expect(results).toEqual([
    expect.stringContaining('skill://recipes/SKILL.md'),
    expect.stringMatching(/Cook from[^]*skill:\/\/recipes\/references\/pantry\.md/),
    'Flour and leeks.',
  ]);
});

test('its mistakes come back to it with what to do', async () => {
  const { results } = await generate(
    scriptedModel([call('load_skill', { name: 'recipe' }), call('load_skill'), 'Hm.']),
  );
  expect(results).toEqual([expect.stringContaining('Did you mean "recipes"?'), expect.stringContaining('is required')]);
});

test('the scripted model streams by the word, counts words as tokens, and ends with its script', async () => {
  const model = scriptedModel(['At high noon.']);
  const result = streamText({ model, prompt: 'High tide?' });
  expect(await collect(result.textStream)).toEqual(['At ', 'high ', 'noon.']);
  expect(await result.usage).toMatchObject({ inputTokens: 2, outputTokens: 3 });
  await expect(model.think([])).rejects.toMatchObject({ code: 'script-ended' });
});

test('the AI SDK is not loaded until a model is used', async () => {
  const cwd = folder({
    'hooks.mjs': `export function resolve(name, context, next) {
      if (/^(ai$|@ai-sdk)/.test(name)) throw new Error('wanted ' + name);
      return next(name, context);
    }`,
    'main.mjs': `import { register } from 'node:module';
      register('./hooks.mjs', import.meta.url);
      const { LLMClient } = await import('${pathToFileURL('dist/agent/index.js').href}');
      const llm = new LLMClient({ model: 'm', baseURL: 'http://127.0.0.1:1' });
      console.log('made');
      await llm.think([]).catch((error) => console.log(error.message));`,
  });
  expect((await runProgram(process.execPath, ['main.mjs'], { cwd })).stdout).toBe('made\nwanted ai\n');
});
