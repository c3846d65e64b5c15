import { createOpenAI } from '@ai-sdk/openai';
import { LLMClient, Tool } from 'skillway/agent';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { collect, modelServer, noModelSettings } from './model-server.js';

const ask = [{ role: 'user', content: 'High tide?' }];
const setEnv = (variables) => Object.entries(variables).forEach(([name, value]) => vi.stubEnv(name, value));
const failsWith = (code, hint = '') => expect.objectContaining({ code, hint: expect.stringContaining(hint) });

beforeEach(() => setEnv(noModelSettings));
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

describe('settings', () => {
  test('come from the LLM_ variables', async () => {
    const { baseURL, requests } = await modelServer(['Noon.']);
    setEnv({ LLM_MODEL_ID: 'vendor/small:8b', LLM_BASE_URL: `${baseURL}/`, LLM_API_KEY: ' shared\n' });
    expect(await new LLMClient().think(ask)).toBe('Noon.');
    const expected = { url: '/v1/chat/completions', headers: { authorization: 'Bearer shared' } };
    expect(requests).toMatchObject([{ ...expected, body: { model: 'vendor/small:8b' } }]);
  });

  test("come from a provider's own variables", async () => {
    const { baseURL, requests } = await modelServer(['Noon.'], 'anthropic');
    setEnv({ ANTHROPIC_BASE_URL: new URL(baseURL).origin, ANTHROPIC_API_KEY: 'own' });
    await new LLMClient({ model: 'claude-small' }).think(ask);
    expect(requests).toMatchObject([{ url: '/v1/messages', headers: { 'x-api-key': 'own' } }]);
  });

  test.each([
    [{ provider: 'openai', model: 'm' }, 'OPENAI_API_KEY'],
    [{ model: 'gpt-4o' }, 'OPENAI_API_KEY'],
    [{ model: 'anthropic:m' }, 'ANTHROPIC_API_KEY'],
    [{ model: 'google/m' }, 'GOOGLE_GENERATIVE_AI_API_KEY'],
  ])('%o names the key that it lacks', (options, name) => {
    expect(() => new LLMClient(options)).toThrow(failsWith('model-key-missing', name));
  });

  test.each([
    [{}, 'model-not-set'],
    [{ model: 'qwen3:8b' }, 'unknown-provider'],
    [{ model: 'm', provider: 'constructor' }, 'unknown-provider'],
    [{ model: 'm', provider: 'openai-compatible' }, 'invalid-model-url'],
    [{ model: 'm', baseURL: 'localhost:8080' }, 'invalid-model-url'],
    [{ model: 'ollama:m', timeoutMs: NaN }, 'invalid-timeout'],
  ])('%o is refused', (options, code) => {
    expect(() => new LLMClient(options)).toThrow(failsWith(code));
  });

  test('a prefix names the provider, but a gateway gets its own names whole', () => {
    expect(new LLMClient({ model: 'ollama:qwen3:8b' }).model).toBe('qwen3:8b');
    expect(new LLMClient({ model: 'openai/gpt-4o', baseURL: 'http://127.0.0.1:1/v1' }).model).toBe('openai/gpt-4o');
  });

  test("no key goes to another party's server", async () => {
    const [shared, other] = [await modelServer(() => 'Noon.'), await modelServer(() => 'Noon.')];
    setEnv({ OPENAI_API_KEY: 'for-openai', LLM_BASE_URL: shared.baseURL });
    await new LLMClient({ provider: 'openai', model: 'm' }).think(ask);
    setEnv({ LLM_API_KEY: 'for-shared' });
    await new LLMClient({ model: 'm', baseURL: other.baseURL }).think(ask);
    expect(shared.requests[0].headers.authorization).toBe('Bearer none');
    expect(other.requests[0].headers.authorization).toBeUndefined();
  });

  test('an AI SDK model object needs none', async () => {
    const { baseURL } = await modelServer(['Noon.']);
    expect(await new LLMClient({ model: createOpenAI({ baseURL, apiKey: 'k' }).chat('m') }).think(ask)).toBe('Noon.');
  });
});

async function client(replies, options) {
  const { baseURL, requests } = await modelServer(replies);
  return { llm: new LLMClient({ model: 'm', baseURL, ...options }), requests };
}

test('thinking is kept apart from the answer', async () => {
  const { llm } = await client(() => ({ thinking: ['Hm.'], text: ['Noon.'] }));
  expect(await llm.think(ask)).toBe('Noon.');
  expect(await collect(llm.streamThink(ask, 0, 'thinking-only'))).toEqual(['Hm.']);
  expect(await collect(llm.streamThink(ask, 0, 'all'))).toEqual(['Hm.', 'Noon.']);
  expect(await collect(llm.streamThinkChunked(ask))).toEqual([
    { type: 'thinking', text: 'Hm.' },
    { type: 'content', text: 'Noon.' },
  ]);
});

test('a retry waits for Retry-After, which does not count as silence', async () => {
  let limitedUntil;
  const { llm, requests } = await client(
    () => {
      limitedUntil ??= Date.now() + 2500;
      if (Date.now() > limitedUntil) return 'Noon.';
      return { status: 429, headers: { 'retry-after': '3' } };
    },
    { timeoutMs: 2000, maxRetries: 1 },
  );
  expect(await llm.think(ask)).toBe('Noon.');
  expect(requests).toHaveLength(2);
});

test('system text goes first, and empty messages are left out', async () => {
  const { llm, requests } = await client(['Noon.']);
  const rule = (content) => ({ role: 'system', content });
  await llm.think([rule('One.'), ...ask, { role: 'assistant', content: '' }, rule('Two.'), ...ask], 0.5);
  expect(requests[0].body).toMatchObject({ temperature: 0.5, messages: [rule('One.\n\nTwo.'), ...ask, ...ask] });
});

test('a model that ignores temperature causes no log line', async () => {
  const logs = ['info', 'warn'].map((level) => vi.spyOn(console, level));
  const { llm } = await client(['Noon.'], { provider: 'openai', model: 'o3', apiKey: 'k' });
  await llm.think(ask);
  expect(logs.flatMap((log) => log.mock.calls)).toEqual([]);
});

describe('tools', () => {
  const results = ({ body }) => body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
  const echo = { name: 'echo', description: 'Echoes.', func: ({ input }) => input };

  test('run one after the other', async () => {
    const calls = ['a', 'b'].map((input) => ({ name: 'log', input: { input } }));
    const { llm, requests } = await client([{ text: ['Looking.'], calls }, 'Done.']);
    const events = [];
    const func = async ({ input }) => {
      events.push(`start ${input}`);
      await new Promise((resolve) => setImmediate(resolve));
      return { count: events.push(`end ${input}`) };
    };
    const reply = await llm.converse(ask, { tools: [{ name: 'log', description: 'Logs.', func }] });
    expect(reply).toEqual({ text: 'Done.', toolsUsed: ['log', 'log'] });
    expect(events).toEqual(['start a', 'end a', 'start b', 'end b']);
    expect(results(requests[1])).toEqual(['{"count":2}', '{"count":4}']);
    expect(requests[0].body.tools[0].function.parameters).toMatchObject({ required: ['input'] });
  });

  test('report each failure to the model', async () => {
    const calls = [
      { name: 'fail', input: {} },
      { name: 'echo', input: { input: 5 } },
      { name: 'ghost', input: {} },
      { name: 'fail', raw: '{"broken' },
    ];
    const { llm, requests } = await client([{ calls }, 'Sorry.']);
    const fail = {
      name: 'fail',
      description: 'Fails.',
      schema: z.object({}),
      func: () => Promise.reject(Error('Dry.')),
    };
    await llm.converse(ask, { tools: [fail, echo] });
    expect(results(requests[1])).toEqual([
      'Error: Dry.',
      expect.stringMatching(/^Error: .*expected string/),
      'Error: No tool is named "ghost". Available: fail, echo.',
      'Error: Dry.',
    ]);
  });

  test('are withdrawn after three rounds', async () => {
    const call = { calls: [{ name: 'echo', input: { input: 'x' } }] };
    const { llm, requests } = await client([call, call, call, 'Enough.', call, call, call, call]);
    expect((await llm.converse(ask, { tools: [echo] })).text).toBe('Enough.');
    expect(requests.map(({ body }) => body.tool_choice)).toEqual(['auto', 'auto', 'auto', 'none']);
    await expect(llm.converse(ask, { tools: [echo] })).rejects.toMatchObject({ code: 'too-many-tool-rounds' });
  });

  test('can be classes', async () => {
    class Tides extends Tool {
      getParameters = () => [
        { name: 'port', type: 'string', description: 'Where.', required: true },
        { name: 'days', type: 'integer', description: 'How long.', required: false, default: 2 },
      ];
      run = ({ port, days }) => `${port} for ${days}`;
    }
    const { llm, requests } = await client([{ calls: [{ name: 'tides', input: { port: 'Brest' } }] }, 'Noon.']);
    await llm.converse(ask, { tools: [new Tides('tides', 'Tide table.')] });
    expect(requests[0].body.tools[0].function.parameters.required).toEqual(['port']);
    expect(results(requests[1])).toEqual(['Brest for 2']);
  });

  test('cannot share a name', async () => {
    const { llm } = await client([]);
    await expect(llm.converse(ask, { tools: [echo, echo] })).rejects.toMatchObject({ code: 'duplicate-tool' });
  });
});
