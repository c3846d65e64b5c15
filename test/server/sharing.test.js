// What keeps one caller from holding the thread: answers in slices, and requests in turns.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect as connectSocket } from 'node:net';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { connect } from 'skillway/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';
import { call, eras, faces, overStdio, rpc, serve } from './faces.js';

const listen = async (options) => (await serve(options).listen({ port: 0 })).url;
const upTo = (length) => Array.from({ length }, (_, at) => at);

describe('a long file', () => {
  // Eleven characters in seventeen bytes, so that some slices end inside a character.
  const files = { 'long.txt': `\uFEFF${'😀茶é"\\\n\u0001éb '.repeat(120_000)}`, 'long.bin': randomBytes(1_000_001) };
  const library = () =>
    folder({
      'tea/SKILL.md': skillText('tea', 'Brews tea.'),
      'tea/long.txt': files['long.txt'],
      'tea/long.bin': files['long.bin'],
    });

  async function expectWhole(client) {
    const read = async (path) => (await client.readResource({ uri: `skill://tea/${path}` })).contents[0];
    const [asText, asBlob] = await Promise.all(Object.keys(files).map(read));
    expect(asText.text === files['long.txt']).toBe(true);
    expect(asBlob.blob === files['long.bin'].toString('base64')).toBe(true);
  }

  test.each(faces)('arrives whole: $way, $era', async ({ open }) =>
    expectWhole(await open(serve({ skills: library() }))),
  );

  test.each(eras)('arrives whole: stdio, %s', async (era) => expectWhole(await overStdio([library()], { era })));

  test('is an error beside what is not JSON', async () => {
    const handler = (uri) => ({ contents: [{ uri, text: files['long.txt'] }], _meta: { size: 1n } });
    const url = await listen({ resources: [{ uri: 'note://a', name: 'a', handler }] });
    const { error } = await (await fetch(url, rpc('legacy', 'resources/read', { uri: 'note://a' }))).json();
    expect(error.message).toContain('cannot be written as JSON');
  });

  test('arrives whole in a batch', async () => {
    const read = (id) => rpc('legacy', 'resources/read', { uri: 'skill://tea/long.txt' }, { id });
    const response = await fetch(await listen({ skills: library() }), batchOf([read(1), read(2)]));
    const answers = eventsIn(await response.text());
    expect(answers.map(({ result }) => result.contents[0].text === files['long.txt'])).toEqual([true, true]);
  });
});

const batchOf = (requests) => ({ ...requests[0], body: `[${requests.map(({ body }) => body).join()}]` });
const eventsIn = (stream) => Array.from(stream.matchAll(/^data: (.*)$/gm), ([, json]) => JSON.parse(json));

describe('many requests at once', () => {
  /** `step` notes each call, and whether the event loop has turned since the one before. `hang` never answers. */
  function stepper() {
    const seen = { steps: [], crowded: 0, signals: [] };
    let hasTurned = true;
    async function step({ at }, context) {
      seen.steps.push(at);
      if (!hasTurned) seen.crowded++;
      hasTurned = false;
      void setImmediate().then(() => (hasTurned = true));
      await context.progress(1);
      return { content: [] };
    }
    const tools = [
      { name: 'step', inputSchema: z.object({ at: z.number() }), handler: step },
      { name: 'hang', handler: (_, { signal }) => new Promise(() => seen.signals.push(signal)) },
    ];
    return { seen, tools };
  }
  const step = (at, meta) => rpc('legacy', 'tools/call', { name: 'step', arguments: { at } }, { id: at, meta });
  const hang = rpc('legacy', 'tools/call', { name: 'hang' }, { id: 'hang' });

  function pipeline(url, requests) {
    const { host, hostname, port } = new URL(url);
    const socket = connectSocket(port, hostname);
    onTestFinished(() => socket.destroy());
    const written = requests.map(({ headers, body }, at) => {
      const connection = at === requests.length - 1 ? 'close' : 'keep-alive';
      const fields = Object.entries({ ...headers, host, connection, 'content-length': body.length });
      return `POST /mcp HTTP/1.1\r\n${fields.map((field) => field.join(': ')).join('\r\n')}\r\n\r\n${body}`;
    });
    socket.write(written.join(''));
    return socket;
  }

  test('take turns on one connection', async () => {
    const { seen, tools } = stepper();
    const requests = upTo(1000).map((at) => step(at, { padding: 'a'.repeat(at % 100 ? 0 : 200_000) }));
    const answers = await text(pipeline(await listen({ tools }), requests));
    expect(Array.from(answers.matchAll(/"id":(\d+)/g), ([, id]) => Number(id))).toEqual(upTo(1000));
    expect(seen).toMatchObject({ steps: upTo(1000), crowded: 0 });
  });

  test.each([
    ['of requests', []],
    ['with a notification', [{ body: '{"jsonrpc":"2.0","method":"notifications/initialized"}' }]],
  ])('take turns in a batch %s', async (_, others) => {
    const { seen, tools } = stepper();
    const requests = upTo(20).map((at) => step(at, at === 5 ? { progressToken: 'five' } : {}));
    const response = await fetch(await listen({ tools }), batchOf([...requests, ...others]));
    const heard = eventsIn(await response.text()).map(({ id, params }) => id ?? params.progressToken);
    expect(heard).toEqual(upTo(20).toSpliced(5, 0, 'five'));
    // Where the first goes at once, the second may share its turn.
    expect(seen.crowded).toBeLessThanOrEqual(1);
  });

  test.each([
    ['on one connection', [hang, step(1)]],
    ['in a batch', [batchOf([hang, step(1)])]],
  ])('are dropped when their caller leaves: %s', async (_, requests) => {
    const { seen, tools } = stepper();
    const url = await listen({ tools });
    const socket = pipeline(url, requests);
    await expect.poll(() => seen.signals).toHaveLength(1);
    socket.destroy();
    await once(seen.signals[0], 'abort');
    await (await fetch(url, step(2))).text();
    expect(seen.steps).toEqual([2]);
  });

  test('take turns on a lasting transport, where one that is cancelled meanwhile never starts', async () => {
    const { seen, tools } = stepper();
    const client = await connect(serve({ tools }), { era: 'legacy' });
    const calls = upTo(20).map((at) => call(client, 'step', { at }));
    const stop = new AbortController();
    const cancelled = client.callTool({ name: 'step', arguments: { at: 20 } }, { signal: stop.signal });
    await setImmediate();
    stop.abort();
    await expect(cancelled).rejects.toThrow();
    await Promise.all([...calls, call(client, 'step', { at: 21 })]);
    expect(seen.steps).toEqual([...upTo(20), 21]);
    expect(seen.crowded).toBeLessThanOrEqual(1);
  });

  test('are all answered after stdin has ended', async () => {
    const search = (id) => rpc('modern', 'tools/call', { name: 'search_skills', arguments: { query: 'tea' } }, { id });
    const input = upTo(500)
      .map((id) => `${search(id).body}\n`)
      .join('');
    const { stdout } = await skillway(['serve', folder({ 'tea/SKILL.md': skillText('tea', 'Brews tea.') })], { input });
    expect(stdout.match(/^.*skill:\/\/tea.*$/gm)).toHaveLength(500);
  });
});
