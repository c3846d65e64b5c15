import { defineFunctionTool, LLMClient, SkillRunner, AgentSkill } from 'skillway/agent';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { collect, modelServer } from './model-server.js';

const ask = [{ role: 'user', content: 'High tide?' }];
const tides = defineFunctionTool({ name: 'tides', description: 'Tide table.', func: () => '12:04' });

/** A model that streams `parts`, in the given version of the AI SDK's specification. */
function streaming(specificationVersion, parts, unified = 'stop') {
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  const all = [...parts, { type: 'finish', finishReason: { unified, raw: unified }, usage }];
  const model = { specificationVersion, modelId: 'm', doStream: async () => ({ stream: ReadableStream.from(all) }) };
  return new LLMClient({ model });
}

const text = (pieces) => [
  { type: 'text-start', id: 't' },
  ...pieces.map((delta) => ({ type: 'text-delta', id: 't', delta })),
  { type: 'text-end', id: 't' },
];

test("OpenAI's own URL gets the Responses API, with nothing stored", async () => {
  const call = { type: 'function_call', id: 'fc_1', call_id: 'call_1', name: 'tides', arguments: '{"input":"Brest"}' };
  const message = { type: 'message', id: 'msg_1' };
  const replies = [
    [
      { type: 'response.output_item.added', output_index: 0, item: call },
      { type: 'response.output_item.done', output_index: 0, item: { ...call, status: 'completed' } },
    ],
    [
      { type: 'response.output_item.added', output_index: 0, item: message },
      { type: 'response.output_text.delta', output_index: 0, item_id: 'msg_1', delta: 'At noon.' },
      { type: 'response.output_item.done', output_index: 0, item: message },
    ],
  ];
  const completed = { type: 'response.completed', response: { usage: { input_tokens: 3, output_tokens: 2 } } };
  const requests = [];
  vi.stubGlobal('fetch', async (url, { body }) => {
    const events = [...replies[requests.push({ url, body: JSON.parse(body) }) - 1], completed];
    return new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  });
  onTestFinished(() => vi.unstubAllGlobals());

  const llm = new LLMClient({ model: 'openai:gpt-5.6', apiKey: 'key', baseURL: 'https://api.openai.com' });
  expect(await llm.converse(ask, { tools: [tides] })).toEqual({ text: 'At noon.', toolsUsed: ['tides'] });
  expect(requests[0]).toMatchObject({
    url: 'https://api.openai.com/v1/responses',
    body: { store: false, tools: [{ name: 'tides', strict: false }] },
  });
  expect(requests[1].body.input.slice(1)).toMatchObject([
    { type: 'function_call', call_id: 'call_1' },
    { type: 'function_call_output', call_id: 'call_1', output: '12:04' },
  ]);
});

test('a temperature is sent only when one is given, in routing too', async () => {
  const { baseURL, requests } = await modelServer(() => 'tides');
  const skills = ['tides', 'currents'].map((name) => new AgentSkill({ name, description: 'About the sea.' }));
  const llm = new LLMClient({ model: 'm', baseURL });
  const runner = new SkillRunner({ llm, skills, dispatcher: { disableRuleRouting: true } });
  await runner.run('The sea');
  await runner.run('The sea', { skillName: 'tides', temperature: 0 });
  await collect(llm.streamThink(ask));
  expect(requests.map(({ body }) => body.temperature)).toEqual([undefined, undefined, 0, undefined]);
});

test.each([
  ['\n<think>Moon < sun.</think>\n\nAt noon.', 'Moon < sun.', 'At noon.'],
  ['<think></think>At <', '', 'At <'],
  ['<think>Cut off', 'Cut off', ''],
  ['Write <think>x</think> tags.', '', 'Write <think>x</think> tags.'],
  [' <thi', '', ' <thi'],
])('a leading <think> is reasoning, however the stream is cut: %j', async (reply, thinking, answer) => {
  const cuts = fc.uniqueArray(fc.nat(reply.length)).map((at) => [0, ...at.sort((a, b) => a - b)]);
  const check = async (starts) => {
    const llm = streaming('v3', text(starts.map((start, at) => reply.slice(start, starts[at + 1]))));
    expect(await llm.think(ask)).toBe(answer);
    expect((await collect(llm.streamThink(ask))).join('')).toBe(answer);
    expect((await collect(llm.streamThink(ask, undefined, 'thinking-only'))).join('')).toBe(thinking);
  };
  await fc.assert(fc.asyncProperty(cuts, check), { numRuns: 10 });
});

test('a model of AI SDK 7 may send what version 6 does not know', async () => {
  const parts = [{ type: 'ping' }, { type: 'custom', kind: 'maker.note' }, ...text(['At noon.'])];
  expect(await streaming('v4', parts).think(ask)).toBe('At noon.');
  await expect(streaming('v4', parts, 'interrupted').think(ask)).rejects.toThrow('interrupted');
});
