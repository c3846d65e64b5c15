import { defineFunctionTool, LLMClient } from 'skillway/agent';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { collect, gate, modelServer } from './model-server.js';

const messages = [
  { role: 'system', content: 'Be brief.' },
  { role: 'user', content: 'High tide?' },
];

const chatCompletions = {
  format: 'openai',
  url: '/v1/chat/completions',
  headers: { authorization: 'Bearer secret-key' },
  body: { model: 'm', messages, stream: true, stream_options: { include_usage: true } },
  declared: (body) => body.tools[0].function,
  result: (body) => body.messages.at(-1).content,
};

const wires = {
  openai: chatCompletions,
  'openai-compatible': chatCompletions,
  anthropic: {
    format: 'anthropic',
    url: '/v1/messages',
    headers: { 'x-api-key': 'secret-key', 'anthropic-version': '2023-06-01' },
    body: {
      model: 'm',
      stream: true,
      max_tokens: expect.any(Number),
      system: [{ type: 'text', text: 'Be brief.' }],
      messages: [{ role: 'user', content: [{ type: 'text', text: 'High tide?' }] }],
    },
    declared: (body) => body.tools[0],
    result: (body) => body.messages.at(-1).content[0].content,
  },
  google: {
    format: 'google',
    url: '/v1/models/m:streamGenerateContent?alt=sse',
    headers: { 'x-goog-api-key': 'secret-key' },
    body: {
      systemInstruction: { parts: [{ text: 'Be brief.' }] },
      contents: [{ role: 'user', parts: [{ text: 'High tide?' }] }],
    },
    declared: (body) => body.tools[0].functionDeclarations[0],
    result: (body) => body.contents.at(-1).parts[0].functionResponse.response.content,
  },
};

describe.each(Object.entries(wires))('%s', (provider, wire) => {
  async function setUp(replies, options) {
    const server = await modelServer(replies, wire.format);
    const llm = new LLMClient({ provider, model: 'm', apiKey: 'secret-key', baseURL: server.baseURL, ...options });
    return { llm, ...server };
  }

  test('sends its own form of request, and joins the reply', async () => {
    const { llm, requests } = await setUp([{ text: ['At ', 'noon.'] }]);
    expect(await llm.think(messages)).toBe('At noon.');
    expect(requests).toMatchObject([{ url: wire.url, headers: wire.headers, body: wire.body }]);
    expect(requests[0].body.tools).toBeUndefined();
  });

  test('yields text while the reply is still open', async () => {
    const hold = gate();
    const { llm } = await setUp([{ text: ['At ', 'noon.'], hold }]);
    const stream = llm.streamThink(messages);
    expect((await stream.next()).value).toBe('At ');
    hold.open();
    expect(await collect(stream)).toEqual(['noon.']);
  });

  test('runs a tool call and sends back its result', async () => {
    const { llm, requests } = await setUp([{ calls: [{ name: 'tides', input: { port: 'Brest' } }] }, 'At noon.']);
    const tides = defineFunctionTool({
      name: 'tides',
      description: 'Tide table.',
      schema: z.object({ port: z.string() }),
      func: ({ port }) => `${port} 12:04`,
    });
    expect(await llm.converse(messages, { tools: [tides] })).toEqual({ text: 'At noon.', toolsUsed: ['tides'] });
    expect(wire.declared(requests[0].body)).toMatchObject({ name: 'tides', description: 'Tide table.' });
    expect(JSON.stringify(wire.declared(requests[0].body))).toContain('"port":{"type":"string"}');
    expect(wire.result(requests[1].body)).toBe('Brest 12:04');
  });

  test('retries a 429, and gives up after maxRetries', async () => {
    const limited = { status: 429, headers: { 'retry-after': '0' } };
    const { llm, requests } = await setUp([limited, 'At noon.', limited, limited], { maxRetries: 1 });
    expect(await llm.think(messages)).toBe('At noon.');
    await expect(llm.think(messages)).rejects.toMatchObject({ code: 'model-rate-limited' });
    expect(requests).toHaveLength(4);
  });

  test.each(['120', new Date(Date.now() + 3_600_000).toUTCString()])('does not retry early: %#', async (wait) => {
    const { llm, requests } = await setUp([{ status: 429, headers: { 'retry-after': wait } }]);
    const hint = expect.stringMatching(/^Try again in \d{3,4} s/);
    await expect(llm.think(messages)).rejects.toMatchObject({ code: 'model-rate-limited', hint });
    expect(requests).toHaveLength(1);
  });

  test.each(['end', 'reset'])('a stream that is cut (%s) is an error', async (cut) => {
    const hold = gate();
    const { llm } = await setUp([{ text: ['At '], cut, hold }]);
    const stream = llm.streamThink(messages);
    expect((await stream.next()).value).toBe('At ');
    hold.open();
    await expect(stream.next()).rejects.toMatchObject({ code: 'model-stream-cut' });
  });

  test('so is one cut before any text, or ended by an error event', async () => {
    const { llm } = await setUp([{ cut: 'end' }, { text: ['At '], cut: 'error' }]);
    await expect(llm.think(messages)).rejects.toMatchObject({ code: 'model-stream-cut' });
    await expect(llm.think(messages)).rejects.toMatchObject({ code: expect.stringMatching(/^model-(failed|stream)/) });
  });

  test('a tool call in a cut stream is not run', async () => {
    const { llm } = await setUp([{ calls: [{ name: 'pay', input: { input: 'all' } }], cut: 'end' }]);
    const paid = [];
    const tools = [{ name: 'pay', description: 'Pays.', func: (input) => paid.push(input) }];
    await expect(llm.converse(messages, { tools })).rejects.toMatchObject({ code: 'model-stream-cut' });
    expect(paid).toEqual([]);
  });

  test('an empty reply is the empty string', async () => {
    const { llm } = await setUp([{}]);
    expect(await llm.think(messages)).toBe('');
  });

  test('a refused key is not retried, and not repeated in the message', async () => {
    const { llm, requests } = await setUp([{ status: 401, message: 'Wrong key:\nsecret-key' }]);
    const error = await llm.think(messages).catch((reason) => reason);
    expect(error).toMatchObject({ code: 'model-key-refused', hint: expect.stringMatching(/Set \w+_API_KEY/) });
    expect(error.message).toContain('(Wrong key: [key])');
    expect(requests).toHaveLength(1);
  });

  test('silence, before the reply or within it, times out', async () => {
    const { llm } = await setUp([gate(), { text: ['At '], hold: gate() }], { timeoutMs: 300 });
    await expect(llm.think(messages)).rejects.toMatchObject({ code: 'model-timeout' });
    await expect(llm.think(messages)).rejects.toMatchObject({ code: 'model-timeout' });
  });

  test('aborting, or leaving the stream, closes the request', async () => {
    const { llm, requests } = await setUp(() => ({ text: ['At '], hold: gate() }));
    const controller = new AbortController();
    const stream = llm.streamThink(messages, 0, 'all', { signal: controller.signal });
    await stream.next();
    controller.abort();
    await expect(stream.next()).rejects.toMatchObject({ name: 'AbortError' });
    for await (const _ of llm.streamThink(messages)) break;
    expect(await Promise.all(requests.map(({ closed }) => closed))).toHaveLength(2);
  });

  test('a server that is not there is named', async () => {
    const { llm, close, baseURL } = await setUp([]);
    await close();
    const message = expect.stringContaining(baseURL);
    await expect(llm.think(messages)).rejects.toMatchObject({ code: 'model-unreachable', message });
  });
});
