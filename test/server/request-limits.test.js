import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';
import { call, eras, overHttp, overStdio, rpc, serve } from './faces.js';

const library = () => folder({ 'tea/SKILL.md': skillText('tea', 'Brews green tea.') });
const listen = async (options) => (await serve(options).listen({ port: 0 })).url;

describe("an HTTP body's shape", () => {
  const tools = [{ name: 'take', inputSchema: z.object({ value: z.json() }), handler: () => ({ content: [] }) }];
  const request = (value) => rpc('legacy', 'tools/call', { name: 'take', arguments: { value } });
  // The message, its params and their arguments are three levels.
  const nested = (levels) => request(JSON.parse('['.repeat(levels - 3) + ']'.repeat(levels - 3)));
  const keyed = (length) => request(Object.fromEntries(Array.from({ length }, (_, key) => [key, [0, 0]])));
  // The rest of the message is nine values.
  const filled = (values) => request(Array.from({ length: values - 9 }, (_, at) => [{}, [], 0][at % 3]));
  const batch = (length) => {
    const pings = Array.from({ length }, (_, id) => ({ jsonrpc: '2.0', id, method: 'ping' }));
    return { ...request(0), body: JSON.stringify(pings) };
  };

  test.each([
    [256, 'levels', nested],
    [10_000, 'keys', keyed],
    [200_000, 'values', filled],
    [100, 'messages', batch],
  ])('may have %i %s, and no more', async (limit, unit, make) => {
    const url = await listen({ tools });
    expect(await (await fetch(url, make(limit))).text()).not.toMatch(/error/i);
    const refused = await fetch(url, make(limit + 1));
    expect([refused.status, await refused.text()]).toEqual([400, expect.stringContaining(`${limit} ${unit}`)]);
  });

  test('is not judged by what its strings hold', async () => {
    const value = ['\\', `"${'[{,'.repeat(20_000)}`, ...Array(20_000).fill({})];
    expect((await (await fetch(await listen({ tools }), request(value))).json()).result).toEqual({ content: [] });
  });
});

test('a query in a URL may be as long as any other, and a longer one is told the limit', async () => {
  const url = await listen({ skills: library() });
  const search = (bytes) => fetch(new URL(`/api/search?q=tea ${'é'.repeat(bytes / 2 - 2)}`, url));
  expect((await (await search(64 << 10)).json()).results[0].id).toBe('tea');
  for (const bytes of [65 << 10, 1 << 20]) expect(await (await search(bytes)).text()).toContain('64 KiB');
});

test.each([
  ['resources/read', 'uri'],
  ['resources/subscribe', 'uri'],
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
])('%s refuses a huge %s without quoting it whole', async (method, field) => {
  const response = await fetch(
    await listen({ skills: library() }),
    rpc('legacy', method, { [field]: 'a'.repeat(1e5) }),
  );
  expect((await response.json()).error.message.length).toBeLessThan(1000);
});

test('the read_resource tool refuses a huge skill URI', async () => {
  const client = await overHttp(await listen({ skills: library() }));
  expect(await call(client, 'read_resource', { uri: `skill://tea/${'a'.repeat(1e5)}` })).toContain('65536 characters');
});

test.each(eras)('on stdio, a %s request over the limit fails alone', async (era) => {
  const client = await overStdio([library()], { era });
  await expect(call(client, 'search_skills', { query: 'a'.repeat(11 << 20) })).rejects.toThrow('10 MiB');
  expect(await call(client, 'search_skills', { query: 'green tea' })).toContain('skill://tea');
});

test('on stdio, the refusal has the id of the request, and never one from its params', async () => {
  const params = { id: 7, text: 'a'.repeat(11 << 20), last: { id: 8 } };
  const messages = [{ id: 'first', params }, { params, id: 2 }, { params }];
  const input = messages.map((fields) => `${JSON.stringify({ method: 'ping', ...fields, jsonrpc: '2.0' })}\n`).join('');
  const { stdout } = await skillway(['serve', library()], { input });
  const answers = stdout.trim().split('\n');
  expect(answers.map((line) => JSON.parse(line).id)).toEqual(['first', 2, undefined]);
});
