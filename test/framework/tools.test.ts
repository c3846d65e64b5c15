import { App, prompt, resource, serve as serveClass, skill, Tool, tool, ToolContext, z } from 'skillway/framework';
import { describe, expect, it, onTestFinished } from 'vitest';
import { call, faces, overHttp, serve, textOf } from '../server/faces.js';
import { serverOf, start } from './start.ts';

async function resultOf(value: unknown, outputSchema?: any) {
  const client = await start({ tools: [tool({ name: 'give', outputSchema, execute: () => value as never })] });
  await client.listTools();
  const { content, structuredContent, isError } = await client.callTool({ name: 'give' });
  return { content, structuredContent, isError };
}

const text = (text: string) => [{ type: 'text', text }];
const image = { type: 'image', data: 'AAAA', mimeType: 'image/png' };

describe('a tool class', () => {
  @Tool({
    name: 'sow',
    description: 'Sows a crop.',
    inputSchema: { crop: z.string(), rows: z.int().default(1) },
    examples: [{ description: 'beans', input: { crop: 'bean' } }],
  })
  class Sow extends ToolContext {
    calls = 0;
    execute(input: { crop: string; rows: number }) {
      return { ...input, calls: ++this.calls, name: this.toolName, isInput: this.input === input };
    }
  }

  it('is listed, and gets parsed input and a new instance for each call', async () => {
    const client = await start({ tools: [Sow] });
    expect((await client.listTools()).tools).toMatchObject([
      {
        name: 'sow',
        description: 'Sows a crop.\nExample (beans): {"crop":"bean"}',
        inputSchema: { required: ['crop'] },
      },
    ]);
    await call(client, 'sow', { crop: 'pea' });
    const result = await client.callTool({ name: 'sow', arguments: { crop: 'leek', stray: 1 } });
    expect(result.structuredContent).toEqual({ crop: 'leek', rows: 1, calls: 1, name: 'sow', isInput: true });
  });

  it('refuses bad input by its field, and goes on', async () => {
    const client = await start({ tools: [Sow] });
    const result = await client.callTool({ name: 'sow', arguments: { crop: 7 } });
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringMatching(/"sow": crop: .*string/)]);
    expect(await call(client, 'sow', { crop: 'pea' })).toContain('pea');
  });

  it('can be constructed by hand, and subclassed', async () => {
    expect(new Sow().execute({ crop: 'kale', rows: 2 })).toMatchObject({ crop: 'kale', name: 'sow' });
    class SowTwice extends Sow {
      override calls = 1;
    }
    expect(await call(await start({ tools: [SowTwice] }), 'sow', { crop: 'pea' })).toContain('"calls":2');
  });

  it('may not share its name with that of another app', async () => {
    @App({ name: 'north', tools: [Sow] })
    class North {}
    @App({ name: 'south', tools: [Sow] })
    class South {}
    await expect(start({}, { apps: [North, South] })).rejects.toThrow('as north:sow and south:sow');
  });
});

describe('what a tool returns', () => {
  it.each([
    ['rain', text('rain'), undefined],
    [3, text('3'), undefined],
    [false, text('false'), undefined],
    [null, text('null'), undefined],
    [undefined, [], undefined],
    [[1, 2], text('[1,2]'), undefined],
    [{ sown: new Date(0) }, text('{"sown":"1970-01-01T00:00:00.000Z"}'), { sown: '1970-01-01T00:00:00.000Z' }],
    [{ content: 'loam' }, text('{"content":"loam"}'), { content: 'loam' }],
    [{ content: [], total: 0 }, text('{"content":[],"total":0}'), { content: [], total: 0 }],
    [{ content: [image] }, [image], undefined],
  ])('%j becomes a result', async (value, content, structuredContent) => {
    expect(await resultOf(value)).toEqual({ content, structuredContent });
  });

  const cycle: Record<string, unknown> = {};
  cycle.self = cycle;
  it.each([
    [{ content: [{ type: 'text' }] }],
    [cycle],
    [{ big: 1n }],
    [new Map([[1, 2]])],
    [{ tags: new Set('a') }],
    [[Promise.resolve(1)]],
    [() => 1],
    [Buffer.of(1)],
  ])('a malformed value is an error that names the tool (%#)', async (value) => {
    const result = await resultOf(value);
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringMatching(/"give" returned a malformed/)]);
  });

  it('is held to outputSchema, and loses the fields that it does not name', async () => {
    const schema = { plot: z.int() };
    const wanted = { content: text('{"plot":4}'), structuredContent: { plot: 4 } };
    expect(await resultOf({ plot: 4, gateCode: 1234 }, schema)).toEqual(wanted);
    expect(await resultOf({ structuredContent: { plot: 4, gateCode: 1234 } }, schema)).toEqual(wanted);
    expect(textOf(await resultOf({ plot: 'four' }, schema))).toMatch(/breaks its outputSchema: plot/);
    expect(await resultOf({ content: text('Locked.'), isError: true }, schema)).toMatchObject({ isError: true });
  });

  it('may be declared as a plain value or as blocks', async () => {
    expect(await resultOf(3, 'number')).toEqual({ content: text('3'), structuredContent: { content: 3 } });
    expect(await resultOf(image, 'image')).toEqual({ content: [image] });
    expect(await resultOf('3', 'number')).toMatchObject({ isError: true });
    expect(await resultOf(image, 'audio')).toMatchObject({ isError: true });
  });
});

describe("a tool's context", () => {
  it('ends with respond, even where that is caught, and with fail', async () => {
    @Tool({ name: 'early', inputSchema: { fails: z.boolean() } })
    class Early extends ToolContext {
      execute({ fails }: { fails: boolean }) {
        if (fails) this.fail(new Error(`Frost.\n    at ${import.meta.filename}:1:1`));
        try {
          this.respond({ ripe: true });
        } catch {
          return 'swallowed';
        }
      }
    }
    const client = await start({ tools: [Early] });
    const ask = (fails: boolean) => client.callTool({ name: 'early', arguments: { fails } });
    expect(await ask(true)).toMatchObject({ isError: true, content: text('Frost.') });
    expect(await ask(false)).toMatchObject({ content: text('{"ripe":true}'), structuredContent: { ripe: true } });
  });

  it('sends progress and logs, and hears of cancellation', async () => {
    let wasCancelled = false;
    const slow = tool({
      name: 'slow',
      async execute(_, context) {
        context.signal.addEventListener('abort', () => (wasCancelled = true));
        await context.notify('Digging.', 'warning');
        await context.progress(1, 2, 'half');
        await new Promise((resolve) => context.signal.addEventListener('abort', resolve));
      },
    });
    const client = await start({ tools: [slow] }, {}, { era: 'legacy' });
    const heard: unknown[] = [];
    client.setNotificationHandler('notifications/message', ({ params }) => void heard.push(params));
    const cancel = new AbortController();
    const onprogress = (progress: unknown) => (heard.push(progress), cancel.abort());
    await expect(client.callTool({ name: 'slow' }, { signal: cancel.signal, onprogress })).rejects.toThrow();
    await expect.poll(() => wasCancelled).toBe(true);
    expect(heard).toMatchObject([
      { level: 'warning', data: 'Digging.' },
      { progress: 1, total: 2, message: 'half' },
    ]);
  });

  it('calls hidden and internal tools, of which a client can call only the first', async () => {
    const tools = [
      tool({ name: 'shed', hideFromDiscovery: true, execute: () => 'spade' }),
      tool({ name: 'safe', visibility: 'internal', execute: () => 'seeds' }),
      tool({ name: 'fetch', execute: async (_, context) => textOf(await context.callTool('safe')) }),
      tool({ name: 'count', execute: (_, { scope }) => [false, true].map((all) => scope.tools.getTools(all).length) }),
    ];
    const client = await start({ tools });
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['fetch', 'count']);
    expect(await Promise.all(['shed', 'fetch', 'count'].map((name) => call(client, name)))).toEqual([
      'spade',
      'seeds',
      '[2,4]',
    ]);
    await expect(call(client, 'safe')).rejects.toThrow('Unknown tool: safe');
  });
});

it('serve listens where the decorator says', async () => {
  const server = await serveClass(
    serverOf({ tools: [tool({ name: 'dig', execute: () => 'dug' })] }, { http: { port: 0 } }),
  );
  onTestFinished(() => server.close());
  expect(await call(await overHttp(server.url), 'dig')).toBe('dug');
});

it.each(faces)('createServer takes the function forms ($way, $era)', async ({ open }) => {
  const client = await open(
    serve({
      tools: [tool({ name: 'double', inputSchema: { n: z.number() }, execute: ({ n }) => n * 2 })],
      prompts: [prompt({ name: 'ask', arguments: [{ name: 'q', required: true }], execute: ({ q }) => `${q}?` })],
      resources: [resource({ name: 'bed', uriTemplate: 'bed://{id}', execute: (_, { id }) => `Bed ${id}` })],
      skills: [skill({ name: 'scale-up', description: 'Scales.', instructions: 'Double it.', tools: ['double'] })],
    }),
  );
  expect(await call(client, 'double', { n: 4 })).toBe('8');
  expect((await client.getPrompt({ name: 'ask', arguments: { q: 'Why' } })).messages[0].content.text).toBe('Why?');
  expect((await client.readResource({ uri: 'bed://7' })).contents[0].text).toBe('Bed 7');
  expect(await call(client, 'load_skill', { name: 'scale-up' })).toContain('"properties":{"n":{"type":"number"}}');
});

it('stops waiting for another tool when a signal says so', async () => {
  const patience = new AbortController();
  const slow = tool({ name: 'slow', execute: () => new Promise<string>(() => patience.abort(new Error('Too slow.'))) });
  const hasty = tool({ name: 'hasty', execute: (_, context) => context.callTool('slow', {}, patience) });
  expect(await call(await start({ tools: [slow, hasty] }), 'hasty')).toBe('Too slow.');
});

it('ends a tool that calls itself without end', async () => {
  const loop = tool({ name: 'loop', execute: (_, context) => context.callTool('loop') });
  expect(await call(await start({ tools: [loop] }), 'loop')).toContain('limit of 32 deep, at "loop"');
});
