import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { InMemoryTransport, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { openSkills } from 'skillway';
import { addSkills } from 'skillway/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { call, clientOn, eras, hearChanges } from './faces.js';

const say = (text) => () => ({ content: [{ type: 'text', text }] });

describe.each(eras)('%s', (era) => {
  async function start(build, count = 1) {
    const files = Array.from({ length: count }, (_, at) => [`s${at}/SKILL.md`, skillText(`s${at}`)]);
    const root = folder(Object.fromEntries(files));
    const skills = await openSkills(root, { cache: false });
    onTestFinished(() => skills.close());
    const [near, transport] = InMemoryTransport.createLinkedPair();
    const factory = () => {
      const server = new McpServer({ name: 'mine', version: '1' });
      build(server, () => addSkills(server, skills));
      return server;
    };
    serveStdio(factory, { transport });
    return { root, skills, client: await clientOn(near, { era }) };
  }

  test('a catalog stands beside what the server registers, before or after', async () => {
    const { client, root } = await start((server, add) => {
      server.registerTool('before', {}, say('b'));
      add();
      server.registerTool('after', {}, say('a'));
      server.registerPrompt('hello', {}, () => ({ messages: [] }));
      server.registerResource('motd', 'note://motd', {}, (uri) => ({ contents: [{ uri: uri.href, text: 'Hi' }] }));
    }, 300);
    const names = (items) => items.map(({ name }) => name);
    expect(names((await client.listTools()).tools)).toEqual([
      'before',
      'after',
      'search_skills',
      'load_skill',
      'read_resource',
      'list_resources',
    ]);
    expect(names((await client.listPrompts()).prompts)).toEqual(['hello', 'skill']);
    expect((await client.listResources()).resources).toHaveLength(601);
    expect(await call(client, 'after')).toBe('a');
    expect((await client.readResource({ uri: 'note://motd' })).contents[0].text).toBe('Hi');
    expect(await call(client, 'load_skill', { name: 's1' })).toSatisfy(
      (text) => text.includes('Do it.') && !text.includes(root),
    );
    const extension = new SkillsClient(client);
    const [skill] = (await extension.list()).skills;
    expect((await extension.read(skill, skill.uri)).verified).toBe(true);
  });

  test('a server with nothing of its own serves the catalog and announces its changes', async () => {
    const { client, root, skills } = await start((_, add) => add());
    const heard = await hearChanges(client, era);
    await expect(client.readResource({ uri: 'skill://new/SKILL.md' })).rejects.toMatchObject({ code: -32602 });
    const completed = await client.complete({
      ref: { type: 'ref/prompt', name: 'skill' },
      argument: { name: 'name', value: '' },
    });
    expect(completed.completion.values).toEqual(['s0']);
    writeFiles(root, { 'new/SKILL.md': skillText('new') });
    await skills.refresh();
    await expect.poll(() => heard).toContain('resources');
    expect((await client.getPrompt({ name: 'skill', arguments: { name: 'new' } })).messages).toHaveLength(1);
  });

  test('a name that both use is an error that says so', async () => {
    const { client } = await start((server, add) => (add(), server.registerTool('load_skill', {}, say('mine'))));
    await expect(client.listTools()).rejects.toThrow('"load_skill" is defined twice');
  });
});
