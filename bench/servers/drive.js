// Starts servers and sends them requests, with no client library, so that all are asked in the same way.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { bin, inTurns } from '../timing.js';

const CONNECTIONS = 16;
const WARM_UP = 6000;
const clientInfo = { name: 'bench', version: '1' };
const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo };

export const peer = (name, ...args) => [join(import.meta.dirname, `${name}.js`), ...args];
export const skillway = (...args) => [bin, 'serve', ...args];

function launch(args, env) {
  const probe = new URL('probe.js', import.meta.url).href;
  const options = { env: { ...process.env, ...env }, stdio: ['pipe', 'pipe', 'pipe', 'ipc'] };
  const child = spawn(process.execPath, ['--import', probe, ...args], options);
  const exited = once(child, 'exit');
  const died = exited.then(() => Promise.reject(new Error(`${args.join(' ')} ended early.`)));
  died.catch(() => {});
  const alive = (work) => Promise.race([work, died]);
  return {
    child,
    alive,
    usage: async () => (child.send('usage'), (await alive(once(child, 'message')))[0]),
    async stop() {
      // The probe's channel would keep a server that stops gracefully alive.
      child.disconnect();
      child.kill();
      await exited;
    },
  };
}

function resultOf(text) {
  const { result } = JSON.parse(text.startsWith('{') ? text : /^data: (\{.*)$/m.exec(text)[1]);
  if (!result || result.isError) throw new Error(`A request failed: ${text.slice(0, 300)}`);
  return result;
}

/** A server on stdio, after its handshake. */
export async function onStdio(args, env) {
  const server = launch(args, env);
  const { stdin, stdout, stderr } = server.child;
  stderr.resume();
  const lines = createInterface({ input: stdout })[Symbol.asyncIterator]();
  const send = (message) => stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let id = 0;
  async function ask(method, params) {
    send({ id: ++id, method, params });
    for (;;) {
      const { value } = await server.alive(lines.next());
      if ('id' in JSON.parse(value)) return resultOf(value);
    }
  }
  await ask('initialize', hello);
  send({ method: 'notifications/initialized' });
  return { ...server, ask };
}

/**
 * Connections lie idle while other servers take their turns. With a timeout, the agent closes them before the server
 * does. Without one, it could send a request into a connection that is closing, and get ECONNRESET.
 */
export const keepAliveAgent = (maxSockets) => new Agent({ keepAlive: true, timeout: 30_000, maxSockets });

/** A server that prints its URL on stderr, asked in the 2026 revision unless `era` is `legacy`. */
export async function onHttp(args, env, connections = CONNECTIONS) {
  const server = launch(args, env);
  const printed = new Promise((resolve) => {
    createInterface({ input: server.child.stderr }).on('line', (line) => /http:\S+\/mcp$/.test(line) && resolve(line));
  });
  const url = new URL(/http:\S+/.exec(await server.alive(printed))[0]);
  const agent = keepAliveAgent(connections);
  let id = 0;

  async function ask(method, params = {}, era = 'modern') {
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    headers['mcp-protocol-version'] = era === 'modern' ? '2026-07-28' : hello.protocolVersion;
    const _meta = era === 'modern' ? envelope : undefined;
    if (_meta) Object.assign(headers, { 'mcp-method': method, 'mcp-name': params.name ?? params.uri ?? '' });
    const body = JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params: { ...params, _meta } });
    const [response] = await once(request(url, { method: 'POST', agent, headers }).end(body), 'response');
    let text = '';
    await once(
      response.setEncoding('utf8').on('data', (chunk) => (text += chunk)),
      'end',
    );
    return resultOf(text);
  }

  /** The server's CPU microseconds a request, over `count` requests that go round `paramsList`. */
  async function cost(count, method, paramsList, era) {
    const before = await server.usage();
    let sent = 0;
    const connection = async () => {
      while (sent < count) await ask(method, paramsList[sent++ % paramsList.length], era);
    };
    await Promise.all(Array.from({ length: connections }, connection));
    return ((await server.usage()).cpu - before.cpu) / count;
  }

  return { ...server, url, ask, cost, stop: () => (agent.destroy(), server.stop()) };
}

const envelope = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientInfo': clientInfo,
  'io.modelcontextprotocol/clientCapabilities': {},
};

/** Runs `work` on servers that are starting, and stops them whatever happens. */
export async function using(starting, work) {
  const settled = await Promise.allSettled(starting);
  try {
    return await work(...(await Promise.all(starting)));
  } finally {
    for (const { value } of settled) await value?.stop();
  }
}

/** Each contender is `[server, method, paramsList, era?]`. */
export async function compare(count, contenders) {
  const measure = (times, [server, ...request]) => server.cost(times, ...request);
  for (const contender of Object.values(contenders)) await measure(WARM_UP, contender);
  const measures = Object.entries(contenders).map(([name, contender]) => [name, () => measure(count, contender)]);
  return inTurns(3, Object.fromEntries(measures));
}

export const search = (query) => ({ name: 'search_skills', arguments: { query } });
