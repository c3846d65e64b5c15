// A scripted model on loopback, in the four wire formats that the hosts speak.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** Each turns a step, `{ tool, input }` or `{ say }`, into the events of a streamed answer. */
const formats = {
  '/v1/messages': ({ tool, input, say }, id) => [
    { type: 'message_start', message: { id, role: 'assistant', content: [], usage: { input_tokens: 1 } } },
    {
      type: 'content_block_start',
      index: 0,
      content_block: tool ? { type: 'tool_use', id, name: tool, input: {} } : { type: 'text', text: '' },
    },
    {
      type: 'content_block_delta',
      index: 0,
      delta: tool
        ? { type: 'input_json_delta', partial_json: JSON.stringify(input) }
        : { type: 'text_delta', text: say },
    },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 1 } },
    { type: 'message_stop' },
  ],

  '/v1/responses': ({ tool, input, say }, id) => [
    { type: 'response.created', response: { id } },
    {
      type: 'response.output_item.done',
      item: tool
        ? { type: 'custom_tool_call', call_id: id, name: tool, input }
        : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: say }] },
    },
    { type: 'response.completed', response: { id } },
  ],

  ':streamGenerateContent': ({ tool, input, say }) => {
    const part = tool ? { functionCall: { name: tool, args: input } } : { text: say };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  },

  '/v1/chat/completions': ({ tool, input, say }, id) => {
    const call = { index: 0, id, type: 'function', function: { name: tool, arguments: JSON.stringify(input) } };
    const delta = tool ? { tool_calls: [call] } : { content: say };
    return [{ id, choices: [{ index: 0, delta, finish_reason: tool ? 'tool_calls' : 'stop' }] }];
  },
};

/** Every string of a JSON value, so that a test reads a request as the model does, without escapes. */
const stringsOf = (value) =>
  typeof value === 'object' ? Object.values(value ?? {}).flatMap(stringsOf) : typeof value === 'string' ? [value] : [];

/**
 * `script(text, turn)` gives the model's step for each request, or nothing to end the turn.
 * `requests` keeps each as `{ text, body }`.
 */
export async function loopbackModel(script = () => {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const format = Object.keys(formats).find((ending) => request.url.split('?')[0].endsWith(ending));
    if (!format || request.method !== 'POST') return response.writeHead(404).end();
    const seen = { text: stringsOf(JSON.parse(body)).join('\n'), body };
    const turn = requests.push(seen) - 1;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of formats[format](script(seen.text, turn) ?? { say: 'Done.' }, `call_${turn}`)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
