import { setImmediate } from 'node:timers/promises';
import { App, buildServer, CurrentRequest, Provider, Token, Tool, tool, ToolContext } from 'skillway/framework';
import { describe, expect, it, onTestFinished } from 'vitest';
import { call, rpc, textOf } from '../server/faces.js';
import { serverOf, start } from './start.ts';

const getter = (token: any, name = 'get') => tool({ name, execute: (_, context) => context.get(token) });

describe('providers that callers share', () => {
  it('are made once, from values, async factories and classes, and disposed in reverse', async () => {
    const events: string[] = [];
    const Address = new Token<string>('Address');
    const Well = new Token<{ address: string }>('Well');

    @Provider({ inject: [Well] })
    class Pump {
      strokes = 0;
      constructor(readonly well: { address: string }) {}
      dispose() {
        events.push('pump');
        throw new Error('Stuck.');
      }
    }

    @Tool({ name: 'draw' })
    class Draw extends ToolContext {
      pump = this.get(Pump);
      constructor() {
        super();
      }
      execute() {
        return `${this.pump.well.address} ${++this.pump.strokes} ${this.tryGet('absent') === undefined}`;
      }
    }

    const dig = async (address: string) => ({ address, [Symbol.asyncDispose]: async () => void events.push('well') });
    const client = await start(
      { tools: [Draw], providers: [Pump, { provide: Well, inject: () => [Address], useFactory: dig }] },
      { providers: [{ provide: Address, useValue: 'north', dispose: (value) => events.push(value) }] },
    );
    expect([await call(client, 'draw'), await call(client, 'draw')]).toEqual(['north 1 true', 'north 2 true']);
    await client.close();
    expect(events).toEqual(['pump', 'well', 'north']);
  });

  it('answer a token by name, but never for another token of that name', async () => {
    @Provider()
    class Barrow {
      wheels = 1;
    }
    const client = await start({
      providers: [Barrow, { provide: new Token('Key'), useValue: 'brass' }],
      tools: [getter(new Token('Barrow'), 'barrow'), getter(new Token('Key'), 'key')],
    });
    expect(await call(client, 'barrow')).toBe('{"wheels":1}');
    expect(await call(client, 'key')).toContain('The provider Key is not available');
  });

  it("are an app's own before the server's, and never another app's", async () => {
    @App({ name: 'north', providers: [{ provide: 'soil', useValue: 'clay' }], tools: [getter('soil', 'north')] })
    class North {}
    @App({ name: 'south', tools: [getter('soil', 'south')] })
    class South {}
    const client = await start({}, { apps: [North, South], providers: [{ provide: 'soil', useValue: 'loam' }] });
    expect([await call(client, 'north'), await call(client, 'south')]).toEqual(['clay', 'loam']);
  });
});

describe('a start', () => {
  const needs = (provide: string, need: any, scope?: 'request') => ({
    provide,
    scope,
    inject: [need],
    useFactory: () => 1,
  });
  class Hose {
    constructor(readonly tap: unknown) {}
  }

  it.each([
    [[needs('a', 'b'), needs('b', 'c')], 'The provider c is not available (a -> b -> c)'],
    [[needs('a', 'b', 'request')], '(a -> b)'],
    [[needs('a', 'b'), needs('b', 'c'), needs('c', 'a')], 'circular dependency: a -> b -> c -> a'],
    [[needs('a', 'b'), needs('b', CurrentRequest, 'request')], 'belongs to one request (a -> b)'],
    [[Hose], 'Hose: "inject" names 0 of its 1 parameters'],
    [[needs('a', 'b'), needs('a', 'b')], 'a: It is listed twice'],
  ])('fails on providers that cannot work (%#)', async (providers, message) => {
    await expect(start({ providers })).rejects.toThrow(message);
  });

  it('that fails disposes of what it had made', async () => {
    const disposed: unknown[] = [];
    const providers = [
      { provide: 'tap', useFactory: () => 'tap', dispose: (value: unknown) => disposed.push(value) },
      { provide: 'well', useFactory: () => Promise.reject(new Error('Dry.')) },
    ];
    await expect(start({ providers })).rejects.toThrow('The provider well failed: Dry.');
    expect(disposed).toEqual(['tap']);
  });
});

describe('providers for one request', () => {
  it('never pass state between callers, and end with the request', async () => {
    let open = 0;
    const waiting: (() => void)[] = [];
    const Basket = new Token<string[]>('Basket');
    const basket = {
      provide: Basket,
      scope: 'request' as const,
      inject: [CurrentRequest],
      useFactory: async ({ authInfo }: CurrentRequest) => (open++, await setImmediate(), [authInfo!.clientId]),
      dispose: () => open--,
    };
    const tools = [
      tool({ name: 'pick', execute: (_, context) => context.get(Basket).push(`${context.authInfo.clientId} picked`) }),
      tool({
        name: 'harvest',
        async execute(_, context) {
          // No caller goes on until all are here.
          await new Promise<void>((resolve) => waiting.push(resolve));
          await context.callTool('pick');
          return context.get(Basket);
        },
      }),
    ];
    const server = await buildServer(serverOf({ providers: [basket], tools }));
    onTestFinished(() => server.close());
    const callers = Array.from({ length: 20 }, (_, n) => `caller-${n}`);
    const answers = callers.map(async (clientId) => {
      const request = new Request('http://localhost/mcp', rpc('modern', 'tools/call', { name: 'harvest' }));
      const response = await server.fetch(request, { authInfo: { clientId, token: 't', scopes: [] } });
      return JSON.parse(textOf(((await response.json()) as any).result));
    });
    await expect.poll(() => waiting.length).toBe(callers.length);
    for (const goOn of waiting) goOn();
    expect(await Promise.all(answers)).toEqual(callers.map((id) => [id, `${id} picked`]));
    expect(open).toBe(0);
  });

  it('fail only the handlers that ask for them, and do not dispose of a shared value', async () => {
    let disposals = 0;
    const client = await start({
      providers: [
        { provide: 'shed', useValue: { dispose: () => disposals++ } },
        { provide: 'lent', scope: 'context', inject: ['shed'], useFactory: (shed: unknown) => shed },
        { provide: 'broken', scope: 'request', useFactory: async () => Promise.reject(new Error('No key.')) },
        { provide: 'late', scope: 'request', useFactory: () => Promise.resolve(1) },
      ],
      tools: ['lent', 'broken', 'late'].map((name) => getter(name, name)),
    });
    expect([await call(client, 'lent'), disposals]).toEqual(['{}', 0]);
    expect(await call(client, 'broken')).toBe('No key.');
    expect(await call(client, 'late')).toContain('Declare it "async"');
  });
});
