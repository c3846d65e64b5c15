// Loopback servers that speak the streaming wire formats of the three providers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const halves = (text) => [text.slice(0, 5), text.slice(5)];

/** Each gives the events that carry a reply (`body`), and those that close it (`end`). */
const formats = {
  openai({ thinking = [], text = [], calls = [], truncated }) {
    const base = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: 'm' };
    const chunk = (delta, finish_reason = null) => data({ ...base, choices: [{ index: 0, delta, finish_reason }] });
    return {
      body: [
        chunk({ role: 'assistant', content: '' }),
        ...thinking.map((reasoning_content) => chunk({ reasoning_content })),
        ...text.map((content) => chunk({ content })),
        ...calls.flatMap(({ name, input, raw = JSON.stringify(input) }, index) => [
          chunk({ tool_calls: [{ index, id: `call_${index}`, type: 'function', function: { name, arguments: '' } }] }),
          ...halves(raw).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
        ]),
      ],
      end: [
        chunk({}, truncated ? 'length' : calls.length ? 'tool_calls' : 'stop'),
        data({ ...base, choices: [], usage: { prompt_tokens: 11, completion_tokens: 4, total_tokens: 15 } }),
        'data: [DONE]\n\n',
      ],
    };
  },

  anthropic({ text = [], calls = [] }, number) {
    const event = (type, fields) => `event: ${type}\n${data({ type, ...fields })}`;
    const blocks = calls.map(({ name, input }, index) => [
      { type: 'tool_use', id: `toolu_${number}_${index}`, name, input: {} },
      halves(JSON.stringify(input)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
    ]);
    if (text.length) blocks.unshift([{ type: 'text', text: '' }, text.map((t) => ({ type: 'text_delta', text: t }))]);
    const usage = { input_tokens: 11, output_tokens: 1 };
    return {
      body: [
        event('message_start', {
          message: { id: `msg_${number}`, type: 'message', role: 'assistant', model: 'm', content: [], usage },
        }),
        event('ping'),
        ...blocks.flatMap(([content_block, deltas], index) => [
          event('content_block_start', { index, content_block }),
          ...deltas.map((delta) => event('content_block_delta', { index, delta })),
          event('content_block_stop', { index }),
        ]),
      ],
      end: [
        event('message_delta', {
          delta: { stop_reason: calls.length ? 'tool_use' : 'end_turn', stop_sequence: null },
          usage: { output_tokens: 4 },
        }),
        event('message_stop'),
      ],
    };
  },

  google({ text = [], calls = [] }) {
    const chunk = (parts, candidate, rest) =>
      data({ candidates: [{ content: { role: 'model', parts }, index: 0, ...candidate }], ...rest });
    const usageMetadata = { promptTokenCount: 11, candidatesTokenCount: 4, totalTokenCount: 15 };
    return {
      body: [
        ...text.map((part) => chunk([{ text: part }])),
        ...calls.map(({ name, input }) => chunk([{ functionCall: { name, args: input } }])),
      ],
      end: [chunk([{ text: '' }], { finishReason: 'STOP' }, { usageMetadata })],
    };
  },
};

/** The same reply, for a client of Chat Completions that does not stream. */
function completion({ text = [], calls = [] }, number) {
  const tool_calls = calls.map(({ name, input }, index) => ({
    id: `call_${number}_${index}`,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: 'assistant', content: text.join('') || null, ...(calls.length > 0 && { tool_calls }) };
  const choices = [{ index: 0, message, finish_reason: calls.length ? 'tool_calls' : 'stop' }];
  return { id: `chatcmpl-${number}`, object: 'chat.completion', created: 1, model: 'm', choices };
}

const errors = {
  openai: (message) => ({ error: { message, type: 'api_error', param: null, code: null } }),
  anthropic: (message) => ({ type: 'error', error: { type: 'api_error', message } }),
  google: (message, code) => ({ error: { code, message, status: 'UNKNOWN' } }),
};

/**
 * Answers each request with the next of `replies`, or with `replies(request)`. A reply is a string, `{ status, headers,
 * message }`, or `{ thinking, text, calls, truncated }`; `hold` is awaited before its closing events, and `cut`
 * ('end', 'reset' or 'error') replaces them. Every whole reply reports 11 tokens in and 4 out.
 */
export async function modelServer(replies, format = 'openai') {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const { url, headers } = incoming;
    if (incoming.method !== 'POST') return response.writeHead(404).end();
    const request = { url, headers, body: await json(incoming), closed: once(response, 'close') };
    const number = requests.push(request);
    const given = await (Array.isArray(replies) ? replies[number - 1] : replies(request));
    const reply = typeof given === 'string' ? { text: [given] } : (given ?? { status: 400, message: 'no reply left' });
    if (reply.status) {
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
      return response.end(JSON.stringify(errors[format](reply.message ?? 'No.', reply.status)));
    }
    if (format === 'openai' && !request.body.stream) {
      response.writeHead(200, { 'content-type': 'application/json' });
      return response.end(JSON.stringify(completion(reply, number)));
    }
    const { body, end } = formats[format](reply, number);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    await new Promise((resolve) => response.write(body.join(''), resolve));
    await reply.hold;
    if (reply.cut === 'reset') response.destroy();
    else if (reply.cut === 'error') response.end(data(errors[format]('Overloaded', 503)));
    else response.end(reply.cut ? '' : end.join(''));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { baseURL: `http://127.0.0.1:${server.address().port}/v1`, requests, close };
}

/** A promise that stays pending until its `open` is called. */
export function gate() {
  let open;
  const promise = new Promise((resolve) => (open = resolve));
  return Object.assign(promise, { open });
}

/** The variables that a model's settings come from, each made empty. */
export const noModelSettings = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) => /^(LLM|OPENAI|ANTHROPIC|GOOGLE|GEMINI)_/.test(name))
    .map((name) => [name, '']),
);

export async function collect(stream) {
  const items = [];
  for await (const item of stream) items.push(item);
  return items;
}
