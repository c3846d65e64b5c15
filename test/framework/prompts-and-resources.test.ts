import {
  ExecutionContextBase,
  Prompt,
  prompt,
  PromptContext,
  Resource,
  resource,
  ResourceContext,
  ResourceTemplate,
  tool,
} from 'skillway/framework';
import { describe, expect, it } from 'vitest';
import { call, hearChanges } from '../server/faces.js';
import { start } from './start.ts';

const said = (text: string) => ({ role: 'user' as const, content: { type: 'text' as const, text } });

describe('a prompt', () => {
  let last!: Plan;
  const remember = (context: Plan) => (last = context);

  @Prompt({
    name: 'plan',
    description: 'Plans a bed.',
    arguments: [{ name: 'crop', required: true, complete: (typed) => [`${typed}ek`] }],
  })
  class Plan extends PromptContext {
    async execute({ crop }: Record<string, string>) {
      remember(this);
      this.mark('drafting');
      this.output = { messages: [said('draft')] };
      if (crop === 'weeds') this.fail(new Error('Not a crop.'));
      if (crop === '') this.respond({ messages: [said('Leave it fallow.')] });
      return { description: 'A plan.', messages: [said(`Grow ${crop}.`)] };
    }
  }

  it('has its arguments, its stage and the history of its output', async () => {
    const client = await start({ prompts: [Plan] });
    const result = { description: 'A plan.', messages: [said('Grow kale.')] };
    expect(await client.getPrompt({ name: 'plan', arguments: { crop: 'kale', more: 'x' } })).toMatchObject(result);
    expect(last).toMatchObject({ promptName: 'plan', promptId: 'plan', activeStage: 'drafting', output: result });
    expect([last.args, last.authInfo]).toEqual([{ crop: 'kale', more: 'x' }, {}]);
    expect(last.outputHistory).toEqual([{ messages: [said('draft')] }, result]);
    expect(last.runId).toMatch(/^[\da-f-]{36}$/);
    expect(last.scope.prompts.findByName('plan')?.fullName).toBe('garden:plan');
    expect(last).not.toBeInstanceOf(ExecutionContextBase);
    const ref = { type: 'ref/prompt' as const, name: 'plan' };
    expect((await client.complete({ ref, argument: { name: 'crop', value: 'le' } })).completion.values).toEqual([
      'leek',
    ]);
  });

  it('responds early, fails with its own message, and needs its required arguments', async () => {
    const client = await start({ prompts: [Plan] });
    const get = (args: Record<string, string>) => client.getPrompt({ name: 'plan', arguments: args });
    expect(await get({ crop: '' })).toMatchObject({
      description: 'Plans a bed.',
      messages: [said('Leave it fallow.')],
    });
    await expect(get({ crop: 'weeds' })).rejects.toThrow(/Not a crop\.$/);
    await expect(get({})).rejects.toMatchObject({ code: -32602, message: expect.stringContaining('argument: crop') });
  });

  const messagesOf = async (value: any) =>
    (await (await start({ prompts: [prompt({ name: 'p', execute: () => value })] })).getPrompt({ name: 'p' })).messages;

  it('may return text, a list or data', async () => {
    const picture = { role: 'assistant', content: { type: 'image', data: 'AAAA', mimeType: 'image/png' } };
    expect(await messagesOf('Dig.')).toEqual([said('Dig.')]);
    expect(await messagesOf(['Dig.', picture])).toEqual([said('Dig.'), picture]);
    expect(await messagesOf({ depth: 2 })).toEqual([said('{"depth":2}')]);
  });

  it.each([[undefined], [null], [{ messages: 'Dig.' }], [{ messages: [{ ...said('Dig.'), role: 'system' }] }]])(
    'that returns %j is one clear error',
    (value) => expect(messagesOf(value)).rejects.toThrow('The prompt "p" returned a malformed result'),
  );
});

describe('a resource', () => {
  const uri = 'bed://1';
  const read = async (value: unknown) =>
    (await start({ resources: [resource({ name: 'r', uri, execute: () => value })] })).readResource({ uri });

  it.each([
    ['Peas', { mimeType: 'text/plain', text: 'Peas' }],
    [Uint8Array.of(0, 255), { mimeType: 'application/octet-stream', blob: 'AP8=' }],
    [
      { text: '# Peas', mimeType: 'text/markdown' },
      { mimeType: 'text/markdown', text: '# Peas' },
    ],
    [{ contents: [{ text: 'Peas' }] }, { mimeType: 'text/plain', text: 'Peas' }],
    [
      { text: 'Peas', rows: 2 },
      { mimeType: 'application/json', text: '{"text":"Peas","rows":2}' },
    ],
  ])('may return %j', async (value, contents) => {
    expect((await read(value)).contents).toEqual([{ uri, ...contents }]);
  });

  it('is not found when it returns nothing, and an error when it returns nonsense', async () => {
    await expect(read(undefined)).rejects.toMatchObject({ code: -32602 });
    await expect(read({ contents: [{ text: 4 }] })).rejects.toThrow('malformed');
  });

  it('answers under the URI that was asked for, and tells of changes', async () => {
    @ResourceTemplate({ name: 'diary', uriTemplate: 'diary://{year}/{+page}', mimeType: 'text/csv' })
    class Diary extends ResourceContext {
      execute() {
        return `${this.params.year},${this.params.page}`;
      }
    }
    @Resource({ name: 'diary', uri: 'rain://gauge' })
    class Gauge extends ResourceContext {
      execute() {
        this.notifyUpdated();
        return 'emptied';
      }
    }
    const count = tool({
      name: 'count',
      execute: (_, { scope }) => [scope.resources.getResources().length, scope.resources.getResourceTemplates().length],
    });
    const client = await start({ resources: [Diary, Gauge], tools: [count] });
    const heard = await hearChanges(client, 'modern', ['rain://gauge']);
    const page = 'diary://2026/may/first%20frost';
    expect((await client.readResource({ uri: page })).contents).toEqual([
      { uri: page, mimeType: 'text/csv', text: '2026,may/first frost' },
    ]);
    await client.readResource({ uri: 'rain://gauge' });
    await expect.poll(() => heard).toEqual(['rain://gauge']);
    expect(await call(client, 'count')).toBe('[1,1]');
  });
});
