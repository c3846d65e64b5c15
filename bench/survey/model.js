import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const event = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ id: '1', created: 1, model: 'm', choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const REPLY = `${event({ role: 'assistant', content: '__none__' })}${event({}, 'stop')}data: [DONE]\n\n`;

/** Gives `work` the URL of a model on loopback that answers at once, in OpenAI's streaming format. */
export async function withModel(work) {
  const server = createServer(async (request, response) => {
    await text(request);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(REPLY);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    await work(`http://127.0.0.1:${server.address().port}/v1`);
  } finally {
    server.close().closeAllConnections();
  }
}
