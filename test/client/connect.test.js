import { json } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { connectTo, listSkills } from 'skillway/client';
import { expect, it } from 'vitest';
import { serve } from '../server/faces.js';
import { folder } from '../support/folders.js';
import { connected, httpServer, mcpServer } from './servers.js';

const token = 'hush-hush';

async function failureOf(promise) {
  const error = await promise.then(
    () => undefined,
    (failure) => failure,
  );
  expect(inspect(error, { depth: 9 })).not.toContain('hush');
  return error?.code;
}

it('speaks the newest generation that the server does, with the token', async () => {
  const old = await mcpServer('manifest', {});
  expect((await connected(old.url, { token: `${token}\r\n` })).getNegotiatedProtocolVersion()).toBe('2025-11-25');
  expect(new Set(old.requests.map(({ authorization }) => authorization))).toEqual(new Set([`Bearer ${token}`]));
  const { url } = await serve({ skills: folder() }).listen({ port: 0 });
  expect((await connected(url)).getNegotiatedProtocolVersion()).toBe('2026-07-28');
});

it('follows no redirect to another origin', async () => {
  const other = await mcpServer('manifest', {});
  const { url } = await httpServer((_, response) => response.writeHead(307, { location: other.url }).end());
  expect(await failureOf(connectTo(url, { token }))).toBe('not-mcp');
  expect(other.requests).toEqual([]);
});

it.each([
  [401, 'unauthorized'],
  [404, 'not-mcp'],
  [200, 'not-mcp'],
  [500, 'http-error'],
])('words HTTP %i without what the server echoed', async (status, code) => {
  const { url } = await httpServer((request, response) =>
    response.writeHead(status).end(request.headers.authorization),
  );
  expect(await failureOf(connectTo(`${url}/mcp?key=${token}`, { token }))).toBe(code);
});

it('quotes no secret from a bad token or URL', async () => {
  const { url, requests } = await httpServer((_, response) => response.end());
  expect(await failureOf(connectTo(url, { token: 'hush\nhush' }))).toBe('bad-token');
  expect(await failureOf(connectTo(url.replace('//', '//me:hush@')))).toBe('bad-url');
  expect(requests).toEqual([]);
});

it('gives up on a server that is silent, half answers or is gone', async () => {
  const silent = await httpServer(() => {});
  const half = await httpServer((_, response) => response.setHeader('content-type', 'application/json').write('{'));
  for (const { url } of [silent, half]) expect(await failureOf(connectTo(url, { timeout: 100 }))).toBe('timeout');
  await expect(connectTo(silent.url, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
    name: 'TimeoutError',
  });

  const server = await mcpServer('manifest', {});
  const client = await connected(server.url);
  await server.stop();
  expect(await failureOf(listSkills(client))).toBe('unreachable');
  expect(await failureOf(connectTo(server.url))).toBe('unreachable');
});

it('stops reading a reply without an end', async () => {
  const blanks = Buffer.alloc(1 << 20, ' ');
  const { url } = await httpServer((_, response) => {
    response
      .setHeader('content-type', 'application/json')
      .on('drain', () => response.write(blanks))
      .write(blanks);
  });
  await expect(connectTo(url)).rejects.toThrow('limit of 128 MiB');
});

it('reads a reply from a stream of events that stays open, and hangs up when it is closed', async () => {
  const results = {
    initialize: {
      protocolVersion: '2025-11-25',
      capabilities: { resources: {} },
      serverInfo: { name: 'a', version: '1' },
    },
    'resources/list': { resources: [{ uri: 'skill://tides/SKILL.md', name: 'tides', description: 'Marées' }] },
  };
  const open = new Set();
  const { url } = await httpServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method } = await json(request);
    if (!results[method]) return response.writeHead(id === undefined ? 202 : 404).end();
    open.add(response.on('close', () => open.delete(response)));
    response.writeHead(200, { 'Content-Type': 'text/event-stream' });
    const event = Buffer.from(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result: results[method] })}\n\n`);
    for (const byte of event) response.write(Buffer.of(byte));
  });
  const client = await connectTo(url);
  expect(await listSkills(client)).toEqual([{ name: 'tides', description: 'Marées', uri: 'skill://tides/SKILL.md' }]);
  await client.close();
  await expect.poll(() => open.size).toBe(0);
});

it('names the limit as soon as a reply in a stream of events passes it', async () => {
  const { url } = await httpServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const result = {
      protocolVersion: '2025-11-25',
      serverInfo: { name: 'x', version: '1' },
      capabilities: { resources: {} },
    };
    const answer = method === 'initialize' ? { result } : { error: { code: -32601, message: 'Not found' } };
    response.setHeader('content-type', 'text/event-stream');
    if (method !== 'resources/list')
      return response.end(`data: ${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n\n`);
    const comment = Buffer.from(`:${' '.repeat(1 << 20)}\n`);
    for (let sent = 0; sent < 129; sent++) response.write(comment);
  });
  await expect(listSkills(await connected(url))).rejects.toMatchObject({ code: 'reply-too-large' });
});
