import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { folderSource } from 'skillway';
import { inputRequired } from 'skillway/server';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { eras, overHttp, rpc, serve, textOf } from './faces.js';

const say = (text) => ({ content: [{ type: 'text', text }] });
const listen = async (options) => (await serve(options).listen({ port: 0 })).url;
const post = async (url, ...args) => (await fetch(url, rpc(...args))).json();

/** `fetch` would not send a `Host` of our choosing. */
async function statusOf(url, { body, ...options }) {
  const [response] = await once(request(url, options).end(body), 'response');
  return response.resume().statusCode;
}

describe('who may call', () => {
  test.each([
    [{ host: 'rebound.example' }, 403],
    [{ origin: 'https://rebound.example' }, 403],
    [{ origin: 'null' }, 403],
    [{ origin: 'http://localhost:5173' }, 200],
    [{ host: 'skills.test', origin: 'https://skills.test' }, 200],
  ])('%o gets %i on every route', async (headers, status) => {
    const url = await listen({ skills: folder(), allowedHosts: ['skills.test'] });
    expect(await statusOf(url, rpc('modern', 'tools/list'))).toBe(200);
    expect(await statusOf(url, rpc('modern', 'tools/list', {}, { headers }))).toBe(status);
    expect(await statusOf(`${url}/?x`, rpc('legacy', 'tools/list', {}, { headers }))).toBe(status);
    for (const path of ['/healthz', '/llms.txt']) expect(await statusOf(new URL(path, url), { headers })).toBe(status);
  });

  test('an address other than loopback must be asked for', async () => {
    await expect(serve().listen({ host: '0.0.0.0', port: 0 })).rejects.toMatchObject({ code: 'public-address' });
  });

  test('a public server answers to any name, but to no strange page', async () => {
    const { url } = await serve().listen({ port: 0, public: true });
    const from = (headers) => statusOf(url, rpc('modern', 'tools/list', {}, { headers }));
    expect(await from({ host: 'skills.test' })).toBe(200);
    expect(await from({ host: 'skills.test', origin: 'http://skills.test' })).toBe(403);
  });
});

test('bad requests get the status and code that the protocol gives them', async () => {
  const url = await listen({ skills: folder() });
  const outcome = async (init) => {
    const response = await fetch(url, init);
    return [response.status, (await response.json()).error.code];
  };
  const list = (options) => rpc('modern', 'tools/list', {}, options);
  expect(await outcome({ ...list(), body: '{' })).toEqual([400, -32700]);
  expect(await outcome({ ...list(), body: 'null' })).toEqual([400, -32600]);
  expect(await outcome({ ...list(), body: ' '.repeat(4 * 1024 * 1024 + 1) })).toEqual([413, -32000]);
  expect(await outcome(list({ headers: { 'content-type': 'text/plain' } }))).toEqual([415, -32000]);
  expect(await outcome(list({ headers: { 'mcp-method': 'tools/call' } }))).toEqual([400, -32020]);
  expect(await outcome(list({ meta: { 'io.modelcontextprotocol/clientCapabilities': 1 } }))).toEqual([400, -32602]);
  expect(await outcome(rpc('modern', 'resources/read', { uri: 'a:b' }, { headers: { 'mcp-name': 'a:c' } }))).toEqual([
    400, -32020,
  ]);
  expect(await outcome(rpc('modern', 'ping'))).toEqual([404, -32601]);
  expect(await outcome(rpc('modern', 'resources/read', { uri: 'skill://no/SKILL.md' }))).toEqual([200, -32602]);
  expect(await outcome(rpc('modern', 'tools/list', { cursor: 1 }))).toEqual([200, -32602]);
  expect(await outcome({ method: 'DELETE' })).toEqual([405, -32000]);
});

test('a body of unstated length is refused at the limit', async () => {
  const { body: _, ...options } = rpc('modern', 'tools/list');
  const sending = request(await listen(), options).on('error', () => {});
  sending.write(Buffer.alloc(5 * 1024 * 1024, ' '));
  const [response] = await once(sending, 'response');
  sending.destroy();
  expect(response.statusCode).toBe(413);
});

test('an argument that is mirrored in a header must agree with it', async () => {
  const inputSchema = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
  const url = await listen({ tools: [{ name: 'where', inputSchema, handler: ({ region }) => say(region) }] });
  const ask = (headers) =>
    post(url, 'modern', 'tools/call', { name: 'where', arguments: { region: 'north' } }, { headers });
  expect(textOf((await ask({ 'mcp-param-region': 'north' })).result)).toBe('north');
  expect((await ask({ 'mcp-param-region': 'south' })).error.code).toBe(-32020);
});

test("a path in an error's message is not passed on", async () => {
  const handler = () => Promise.reject(new Error(`Cannot find '${join(process.cwd(), 'x.js')}' for /users/me`));
  const { result } = await post(await listen({ tools: [{ name: 'load', handler }] }), 'modern', 'tools/call', {
    name: 'load',
  });
  expect(textOf(result)).toBe("Cannot find '[path]' for /users/me");
});

describe("a 2025 client's notifications/cancelled", () => {
  function waiting() {
    const signals = [];
    async function handler({ progress }, context) {
      signals.push(context.signal);
      if (progress) await context.progress(1);
      await once(context.signal, 'abort');
      return say('too late');
    }
    const inputSchema = z.object({ progress: z.boolean().optional() });
    return { signals, server: serve({ tools: [{ name: 'wait', inputSchema, handler }] }) };
  }

  test.each([false, true])("stops its own request and not another's of that id (progress: %s)", async (progress) => {
    const { server, signals } = waiting();
    const { url } = await server.listen({ port: 0 });
    const [stops, errors] = [[new AbortController(), new AbortController()], []];
    for (const [at, { signal }] of stops.entries()) {
      const client = await overHttp(url, { era: 'legacy' });
      client.onerror = (error) => errors.push(error);
      client.callTool({ name: 'wait', arguments: { progress } }, { signal, onprogress() {} }).catch(() => {});
      await expect.poll(() => signals.length).toBe(at + 1);
    }
    stops[1].abort();
    await expect.poll(() => signals.map(({ aborted }) => aborted)).toEqual([false, true]);
    stops[0].abort();
    await expect.poll(() => signals[0].aborted).toBe(true);
    expect(errors).toEqual([]);
  });

  test('needs the session id and the sign-in of the request, which then ends without an answer', async () => {
    const { server, signals } = waiting();
    const send = (clientId, session, ...request) => {
      const init = rpc('legacy', ...request, { headers: { 'mcp-session-id': session } });
      if (request[0].startsWith('notifications/')) init.body = init.body.replace('"id":1,', '');
      return server.fetch(new Request('http://localhost/mcp', init), { authInfo: { clientId } });
    };
    const cancel = (clientId, session, requestId) => send(clientId, session, 'notifications/cancelled', { requestId });
    // This replica never gave that id.
    const response = send('a', 'one', 'tools/call', { name: 'wait' });
    await expect.poll(() => signals.length).toBe(1);
    await Promise.all([cancel('b', 'one', 1), cancel('a', 'two', 1), cancel('a', '', 1), cancel('a', 'one', '1')]);
    expect(signals[0].aborted).toBe(false);
    expect((await cancel('a', 'one', 1)).status).toBe(202);
    expect(await (await response).text()).not.toContain('data:');
    expect(signals[0].aborted).toBe(true);
  });
});

test('/healthz follows the catalog', async () => {
  let finish;
  const scan = () => new Promise((resolve) => (finish = resolve));
  const server = serve({ skills: { label: 'slow', scan } });
  const health = async () => {
    const response = await server.fetch(new Request('http://localhost/healthz'));
    return [response.status, await response.json()];
  };
  expect(await health()).toEqual([503, { status: 'starting' }]);
  finish({ entries: [], diagnostics: [] });
  await expect.poll(health).toEqual([200, { status: 'ok' }]);
});

test('an altered requestState is refused, and a replica with the same key takes a true one', async () => {
  const handler = (_, { requestState }) => (requestState ? say(requestState) : inputRequired({ requestState: 'mine' }));
  const options = { tools: [{ name: 'steps', handler }], stateKey: 'k'.repeat(32) };
  const { requestState } = (await post(await listen(options), 'modern', 'tools/call', { name: 'steps' })).result;
  const replica = await listen(options);
  const retry = (requestState) => post(replica, 'modern', 'tools/call', { name: 'steps', requestState });
  expect(textOf((await retry(requestState)).result)).toBe('mine');
  expect((await retry('mine')).error.code).toBe(-32602);
});

describe.each(eras)('%s', (era) => {
  test('callers that use the same id stay apart', async () => {
    const running = [];
    const handler = async (_, { authInfo, signal }) => {
      await new Promise((resolve) => running.push(resolve));
      signal.throwIfAborted();
      return say(authInfo.clientId);
    };
    const server = serve({ tools: [{ name: 'who', handler }] });
    const as = (clientId, init) => server.fetch(new Request('http://localhost/mcp', init), { authInfo: { clientId } });
    const answers = ['a', 'b', 'c'].map(async (id) => (await as(id, rpc(era, 'tools/call', { name: 'who' }))).json());
    await expect.poll(() => running.length).toBe(3);
    const cancel = rpc(era, 'notifications/cancelled', { requestId: 1 });
    expect((await as('d', { ...cancel, body: cancel.body.replace('"id":1,', '') })).status).toBe(202);
    // The server has handled the notification once it answers a later request.
    expect((await as('d', rpc(era, 'tools/list'))).status).toBe(200);
    for (const finish of running) finish();
    expect((await Promise.all(answers)).map(({ id, result }) => id + textOf(result))).toEqual(['1a', '1b', '1c']);
  });

  test('a handler that fails runs once', async () => {
    let runs = 0;
    const handler = () => {
      runs++;
      throw new Error('Out of tea.');
    };
    const url = await listen({ prompts: [{ name: 'tea', handler }] });
    const response = await fetch(url, rpc(era, 'prompts/get', { name: 'tea' }));
    expect([response.status, (await response.json()).error.code, runs]).toEqual([200, -32603, 1]);
  });

  test('a result that is not JSON is an error, not a hang', async () => {
    const url = await listen({ tools: [{ name: 'big', handler: () => ({ ...say('x'), _meta: { n: 1n } }) }] });
    expect((await post(url, era, 'tools/call', { name: 'big' })).error.message).toContain('JSON');
  });

  test('closing lets a request in flight finish', async () => {
    const handler = async () => {
      void server.close();
      const refusal = () => fetch(new URL('/healthz', url)).catch((error) => error.cause.code);
      await expect.poll(refusal).toBe('ECONNREFUSED');
      return say('finished');
    };
    const server = serve({ tools: [{ name: 'last', handler }] });
    const { url } = await server.listen({ port: 0 });
    expect(textOf((await post(url, era, 'tools/call', { name: 'last' })).result)).toBe('finished');
    await server.closed;
  });

  describe('cached answers', () => {
    const requests = [
      ['resources/read', { uri: 'skill://tea/SKILL.md' }],
      ['resources/read', { uri: 'skill://tea/brew.md' }],
      ['tools/call', { name: 'load_skill', arguments: { name: 'tea' } }],
      ['tools/call', { name: 'read_resource', arguments: { uri: 'skill://tea/brew.md' } }],
    ];
    const tea = (word) => ({ 'tea/SKILL.md': skillText('Tea', 'Brews.', { body: word }), 'tea/brew.md': word });

    function counted(root) {
      const source = folderSource(root);
      const read = source.read.bind(source);
      return Object.assign(source, { reads: 0, read: (...args) => (source.reads++, read(...args)) });
    }

    test.each(requests)(
      '%s %j equals a first answer, and ends with an edit that is not heard',
      async (method, params) => {
        const root = folder(tea('grün 🍵'));
        const source = Object.assign(counted(root), { watch() {} });
        const url = await listen({ skills: source });
        const text = async (url, id) =>
          (await fetch(url, rpc(era, method, params, { id, meta: { progressToken: id } }))).text();
        await text(url, 1);
        const { reads } = source;
        expect(await text(url, 'é"')).toBe(await text(await listen({ skills: root }), 'é"'));
        expect(source.reads).toBe(reads);

        writeFiles(root, tea('black'));
        expect(await text(url, 2)).toContain('black');
        rmSync(join(root, 'tea'), { recursive: true });
        expect(await text(url, 3)).not.toContain('black');
      },
    );

    test('are shared by all who see the skill, and not kept for a tool that only passes one on', async () => {
      let calls = 0;
      const handler = async (_, context) =>
        say(textOf(await context.callTool('load_skill', { name: 'tea' })) + ++calls);
      const source = counted(folder(tea('green')));
      const server = serve({
        skills: source,
        tools: [{ name: 'wrap', handler }],
        policy: { version: 1, rules: ['a', 'b'].map((groups) => ({ groups, skills: '*', tools: '*' })) },
      });
      const as = (group, ...args) =>
        server.fetch(new Request('http://localhost/mcp', rpc(era, ...args)), {
          authInfo: { token: crypto.randomUUID(), extra: { groups: [group] } },
        });
      await as('a', ...requests[0]);
      const { reads } = source;
      for (const group of ['a', 'b']) await as(group, ...requests[0]);
      expect(source.reads).toBe(reads);
      for (const _ of [1, 2]) await as('a', 'tools/call', { name: 'wrap' });
      expect(calls).toBe(2);
    });
  });
});
