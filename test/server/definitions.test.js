import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { acceptedContent, createServer, inputRequired } from 'skillway/server';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { call, faces, hearChanges, serve, textOf } from './faces.js';

const say = (text) => ({ content: [{ type: 'text', text }] });
const tool = (name, handler, rest) => ({ name, handler, ...rest });
const echo = tool('echo', ({ text }) => say(text), { inputSchema: z.object({ text: z.string().default('nothing') }) });
const fail = () => {
  throw new Error('No luck.');
};

describe.each(faces)('$way, $era', ({ open, era, way }) => {
  test('tools are listed and called, and unlisted ones only called', async () => {
    const sum = tool('sum', () => ({ structuredContent: { sum: 3 } }), { outputSchema: z.object({ sum: z.number() }) });
    const relay = tool('relay', (_, context) => context.callTool('echo', { text: 'relayed' }));
    const client = await open(serve({ tools: [sum, relay], unlistedTools: [echo] }));
    expect((await client.listTools()).tools).toMatchObject([
      { name: 'sum', outputSchema: { type: 'object' } },
      { name: 'relay' },
    ]);
    expect(await client.callTool({ name: 'sum' })).toMatchObject({
      structuredContent: { sum: 3 },
      ...say('{"sum":3}'),
    });
    expect([await call(client, 'echo'), await call(client, 'relay')]).toEqual(['nothing', 'relayed']);
    await expect(client.callTool({ name: 'constructor' })).rejects.toMatchObject({ code: -32602 });
  });

  test('bad input, a throw and a malformed result are each one clear error', async () => {
    const heard = [];
    const client = await open(
      serve({
        onError: (error) => heard.push(error),
        tools: [
          echo,
          tool('throws', fail),
          tool('nothing', () => {}),
          tool('no-content', () => ({ answer: 42 })),
          tool('bad-block', () => ({ content: [{ type: 'text' }] })),
          tool('bad-output', () => ({ structuredContent: { n: 'x' } }), { outputSchema: z.object({ n: z.number() }) }),
          tool('file', () => readFile('/no/such/place')),
        ],
        prompts: [
          { name: 'throws', handler: fail },
          { name: 'bad', handler: () => 'text' },
        ],
        resources: [
          { name: 'a', uri: 'a://throws', handler: fail },
          { name: 'b', uri: 'a://bad', handler: () => ({}) },
        ],
      }),
    );
    const failure = async (name, input) => {
      const result = await client.callTool({ name, arguments: input });
      expect(result.isError).toBe(true);
      return textOf(result);
    };
    expect(await failure('echo', { text: 1 })).toMatch(/^Invalid tool input for "echo": text: .*string/);
    expect(await failure('throws')).toBe('No luck.');
    for (const name of ['nothing', 'no-content', 'bad-block', 'bad-output'])
      expect(await failure(name)).toContain(`The tool "${name}" returned a malformed result`);
    expect((await failure('file')).includes('/no/such/place')).toBe(way === 'memory');
    expect(heard.at(-1).path).toBe('/no/such/place');
    await expect(client.getPrompt({ name: 'throws' })).rejects.toMatchObject({ code: -32603, message: 'No luck.' });
    await expect(client.readResource({ uri: 'a://throws' })).rejects.toMatchObject({
      code: -32603,
      message: 'No luck.',
    });
    await expect(client.getPrompt({ name: 'bad' })).rejects.toThrow('The prompt "bad" returned a malformed result');
    await expect(client.readResource({ uri: 'a://bad' })).rejects.toThrow('a://bad returned a malformed result');
    expect(await call(client, 'echo', { text: 'still here' })).toBe('still here');
  });

  test('progress and logs arrive before the result', async () => {
    const work = tool('work', async (_, context) => {
      await context.progress(1, 2, 'half');
      await context.log('info', 'working');
      return say('done');
    });
    const client = await open(serve({ tools: [work] }));
    const heard = [];
    client.setNotificationHandler('notifications/message', ({ params }) => void heard.push(params.data));
    const request = { name: 'work', _meta: { 'io.modelcontextprotocol/logLevel': 'debug' } };
    expect(textOf(await client.callTool(request, { onprogress: (step) => heard.push(step) }))).toBe('done');
    expect(heard).toEqual([{ progress: 1, total: 2, message: 'half' }, 'working']);
  });

  test('a handler can ask the client, and keep state between rounds', async () => {
    const ask = tool('ask', (_, { inputResponses, requestState }) => {
      const answer = acceptedContent(inputResponses, 'who');
      if (answer) return say(`${requestState} ${String(answer.name)}`);
      const who = inputRequired.elicit({ message: 'Who?', requestedSchema: z.object({ name: z.string() }) });
      return inputRequired({ inputRequests: { who }, requestState: 'Hello' });
    });
    const server = serve({ tools: [ask] });
    const client = await open(server, { capabilities: { elicitation: { form: {} } } });
    client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { name: 'there' } }));
    expect(await call(client, 'ask')).toBe('Hello there');
    const unable = await (await open(server)).callTool({ name: 'ask' }).catch((error) => error);
    expect(unable).toMatchObject(era === 'modern' ? { code: -32021 } : { isError: true });
  });

  test('the signal aborts when the caller gives up', async () => {
    let signal;
    const wait = tool('wait', (_, context) => once((signal = context.signal), 'abort').then(() => say('late')));
    const client = await open(serve({ tools: [wait] }));
    const giveUp = new AbortController();
    const pending = client.callTool({ name: 'wait' }, { signal: giveUp.signal }).catch(() => 'gave up');
    await expect.poll(() => signal).toBeDefined();
    giveUp.abort();
    // Without a session, only its connection tells whose request a 2025 client means.
    if (era === 'legacy' && way !== 'memory') await client.close();
    expect(await pending).toBe('gave up');
    await expect.poll(() => signal.aborted).toBe(true);
  });

  test('definitions can be replaced while clients listen', async () => {
    const server = serve({ tools: [echo] });
    const client = await open(server);
    const heard = await hearChanges(client, era);
    const prompts = [{ name: 'new', handler: () => ({ messages: [] }) }];
    await expect.poll(() => (server.update({ prompts }), heard)).toContain('prompts');
    expect((await client.listPrompts()).prompts).toMatchObject([{ name: 'new' }]);
    expect(await call(client, 'echo')).toBe('nothing');
  });
});

const [{ open }] = faces;

test('prompts check and complete their arguments', async () => {
  const cities = Array.from({ length: 150 }, (_, at) => `city ${at}`);
  const trip = {
    name: 'trip',
    arguments: [{ name: 'to', required: true, complete: (typed) => cities.filter((city) => city.startsWith(typed)) }],
    handler: ({ to }) => ({ messages: [{ role: 'user', content: { type: 'text', text: `Go to ${to}` } }] }),
  };
  const client = await open(serve({ prompts: [trip] }));
  expect((await client.listPrompts()).prompts[0].arguments).toEqual([{ name: 'to', required: true }]);
  expect((await client.getPrompt({ name: 'trip', arguments: { to: '' } })).messages[0].content.text).toBe('Go to ');
  await expect(client.getPrompt({ name: 'trip' })).rejects.toThrow('Missing required argument: to');
  await expect(client.getPrompt({ name: 'tip' })).rejects.toThrow('Prompt not found: tip');
  const { completion } = await client.complete({
    ref: { type: 'ref/prompt', name: 'trip' },
    argument: { name: 'to', value: 'c' },
  });
  expect(completion).toEqual({ values: cities.slice(0, 100), total: 150, hasMore: true });
});

test('resources and templates stand beside the skills, in the tools too', async () => {
  const contents = (uri, text) => ({ contents: [{ uri, text }] });
  const resources = [
    { name: 'motd', uri: 'note://motd', handler: (uri) => contents(uri, 'Hello') },
    {
      name: 'page',
      uriTemplate: 'page://{book}/{+path}',
      handler: (uri, { book, path }) => contents(uri, `${book}|${path}`),
    },
  ];
  const client = await open(serve({ skills: [], resources }));
  expect((await client.readResource({ uri: 'page://a%20b/c/d' })).contents[0].text).toBe('a b|c/d');
  expect(await call(client, 'read_resource', { uri: 'note://motd' })).toBe('Hello');
  expect(JSON.parse(await call(client, 'list_resources')).map(({ name }) => name)).toEqual([
    'motd',
    'skill_files',
    'page',
  ]);
  await expect(client.readResource({ uri: 'note://other' })).rejects.toMatchObject({ code: -32602 });
});

test('bad definitions fail at once, by name', () => {
  expect(() => createServer({ tools: [echo], unlistedTools: [echo] })).toThrow('The tool "echo" is defined twice.');
  expect(() => createServer({ tools: [tool('when', fail, { inputSchema: z.object({ at: z.date() }) })] })).toThrow(
    '"when"',
  );
  expect(() => createServer({ skills: [], skillTools: 'some' })).toThrow('skillTools must be');
});

test('onClose runs once, and a closed server takes no more clients', async () => {
  let closings = 0;
  const server = createServer({ onClose: () => closings++ });
  await Promise.all([server.close(), server.close(), server.closed]);
  expect(closings).toBe(1);
  await expect(server.listen({ port: 0 })).rejects.toMatchObject({ code: 'server-closed' });
});
