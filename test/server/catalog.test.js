import { createHash } from 'node:crypto';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { memorySource, openSkills } from 'skillway';
import { describe, expect, test } from 'vitest';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { call, faces, hearChanges, serve, textOf } from './faces.js';

const PNG = Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 255]);
const library = () => ({
  'sourdough/SKILL.md': skillText('sourdough', 'Bakes sourdough bread from a starter.'),
  'sourdough/notes/Q&A #1.md': '\ufeffWhy so flat?\r\n',
  'sourdough/scripts/scale.ts': 'export {};\n',
  'sourdough/crumb.png': PNG,
  'knots/SKILL.md': skillText('Sailing Knots', 'Ties knots: bowline and hitch.', {
    fields: 'metadata:\n  level: [1, 2]',
  }),
  'launch/SKILL.md': skillText('launch', 'Launches the boat.', { fields: 'disable-model-invocation: true' }),
});
const many = (count, describe = (at) => `Does job ${at}.`) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`s${at}/SKILL.md`, skillText(`s${at}`, describe(at))]));
const read = async (client, uri) => (await client.readResource({ uri })).contents[0];
const uris = async (client) => (await client.listResources()).resources.map(({ uri }) => uri);

describe.each(faces)('$way, $era', ({ open, era, way }) => {
  test('the official skills client lists and verifies every file', async () => {
    const skills = new SkillsClient(await open(serve({ skills: folder(library()) })));
    const listed = (await skills.list()).skills;
    expect(listed.map(({ frontmatter }) => frontmatter.name)).toEqual(['launch', 'sailing-knots', 'sourdough']);
    expect(listed.flatMap(({ resources }) => resources)).toHaveLength(6);
    for (const skill of listed) {
      expect((await skills.get(skill.uri)).skill).toEqual(skill);
      for (const { uri } of skill.resources) expect((await skills.read(skill, uri)).verified).toBe(true);
    }
  });

  test('a model searches, loads and reads', async () => {
    const root = folder(library());
    const client = await open(serve({ skills: root }));
    expect(client.getInstructions().slice(0, 250)).toMatch(/search_skills.*load_skill/);
    expect(await call(client, 'search_skills', { query: 'bake bread' })).toContain('skill://sourdough/SKILL.md');
    const loaded = await call(client, 'load_skill', { name: 'sourdough' });
    expect(loaded).toContain('Do it.');
    expect(loaded.includes(root)).toBe(way === 'memory');
    const [uri] = /skill:\S+notes\S+/.exec(loaded);
    expect(await call(client, 'read_resource', { uri })).toContain('Why so flat?');
    const missing = await client.callTool({ name: 'load_skill', arguments: { name: 'sourdoug' } });
    expect([missing.isError, textOf(missing)]).toEqual([true, expect.stringContaining('Did you mean "sourdough"?')]);
  });

  test('changes are announced and served', async () => {
    const root = folder(library());
    const server = serve({ skills: root });
    const client = await open(server);
    await client.listTools();
    const watched = 'skill://sourdough/SKILL.md';
    const heard = await hearChanges(client, era, [watched]);
    // A 2025 client opens its GET stream in its own time.
    await expect.poll(() => (server.notify.promptsChanged(), heard)).toContain('prompts');

    writeFiles(root, { 'sourdough/next': skillText('sourdough', 'Bakes rye.') });
    renameSync(join(root, 'sourdough/next'), join(root, 'sourdough/SKILL.md'));
    await expect.poll(() => heard).toEqual(expect.arrayContaining(['resources', 'tools', watched]));
    expect((await read(client, watched)).text).toContain('Bakes rye.');

    rmSync(join(root, 'knots'), { recursive: true });
    writeFiles(root, { 'tides/SKILL.md': skillText('tides') });
    await expect.poll(async () => (await uris(client)).join()).toMatch(/^(?!.*knots).*tides/);
    expect(heard.filter((each) => each.startsWith('skill:') && each !== watched)).toEqual([]);
  });
});

const [{ open }] = faces;
const clientOf = (files, options) => open(serve({ skills: folder(files), watch: false, ...options }));

describe('resources', () => {
  test('main files and manifests are listed, and the rest is behind one template', async () => {
    const client = await clientOf(library());
    expect(await uris(client)).toEqual(
      ['sailing-knots', 'sourdough'].flatMap((id) => [`skill://${id}/SKILL.md`, `skill://${id}/_manifest`]),
    );
    expect((await client.listResources()).resources[2]).toMatchObject({
      name: 'sourdough',
      description: 'Bakes sourdough bread from a starter.',
      mimeType: 'text/markdown',
    });
    expect((await client.listResourceTemplates()).resourceTemplates).toMatchObject([
      { uriTemplate: 'skill://{skill}/{+path}' },
    ]);
  });

  test('supporting files can be listed instead, but a nested SKILL.md never poses as a skill', async () => {
    const client = await clientOf(
      { ...library(), 'sourdough/inner/SKILL.md': skillText('inner') },
      { supportingFiles: 'resources' },
    );
    expect((await uris(client)).slice(4)).toEqual(
      ['crumb.png', 'notes/Q%26A%20%231.md', 'scripts/scale.ts'].map((path) => `skill://sourdough/${path}`),
    );
    expect((await client.listResourceTemplates()).resourceTemplates).toEqual([]);
  });

  test('files go out byte for byte, with their true types', async () => {
    const client = await clientOf({
      ...library(),
      'sourdough/latin.txt': Buffer.from([0xe9]),
      'sourdough/LICENSE': 'x',
      'sourdough/empty.py': '',
    });
    const file = (path) => read(client, `skill://sourdough/${path}`);
    expect(await file('notes/Q&A%20%231.md')).toMatchObject({
      mimeType: 'text/markdown',
      text: '\ufeffWhy so flat?\r\n',
    });
    expect(await file('crumb.png')).toMatchObject({ mimeType: 'image/png', blob: PNG.toString('base64') });
    expect(await file('scripts/scale.ts')).toMatchObject({ mimeType: 'text/typescript' });
    expect(await file('latin.txt')).toMatchObject({ mimeType: 'text/plain', blob: '6Q==' });
    expect(await file('LICENSE')).toMatchObject({ mimeType: 'text/plain', text: 'x' });
    expect(await file('empty.py')).toMatchObject({ mimeType: 'text/x-python', text: '' });
  });

  test('a manifest describes the bytes served, and gives way to a real file of its name', async () => {
    const client = await clientOf({ ...library(), 'sourdough/_manifest': 'mine' });
    const { text } = await read(client, 'skill://sailing-knots/SKILL.md');
    const hash = `sha256:${createHash('sha256').update(text).digest('hex')}`;
    const manifest = await read(client, 'skill://sailing-knots/_manifest');
    expect(manifest.mimeType).toBe('application/json');
    expect(JSON.parse(manifest.text)).toEqual({
      skill: 'sailing-knots',
      files: [{ path: 'SKILL.md', size: Buffer.byteLength(text), hash }],
    });
    expect((await read(client, 'skill://sourdough/_manifest')).text).toBe('mine');
  });

  test('directories list their direct children', async () => {
    const skills = new SkillsClient(
      await clientOf({
        ...library(),
        'a/review/SKILL.md': skillText('review'),
        'b/review/SKILL.md': skillText('review', 'Another.'),
      }),
    );
    const children = async (uri) =>
      (await skills.readDirectory(uri)).resources.map(({ name, mimeType }) => `${name} ${mimeType}`);
    expect(await children('skill://sourdough')).toEqual([
      'SKILL.md text/markdown',
      'crumb.png image/png',
      'notes inode/directory',
      'scripts inode/directory',
    ]);
    expect(await children('skill://sourdough/notes')).toEqual(['Q&A #1.md text/markdown']);
    expect(await children('skill://b')).toEqual(['review inode/directory']);
    for (const uri of ['skill://sourdough/SKILL.md', 'skill://sourdough/note', 'skill://nobody', 'skill:/', 'file:///'])
      await expect(skills.readDirectory(uri)).rejects.toMatchObject({ code: -32602 });
  });

  test("a skill past the extension's limits is left out of skills/list only", async () => {
    const files = Object.fromEntries(Array.from({ length: 512 }, (_, at) => [`big/${at}.txt`, 'x']));
    const skills = new SkillsClient(await clientOf({ ...files, 'big/SKILL.md': skillText('big'), ...many(1) }));
    expect((await skills.list()).skills.map(({ uri }) => uri)).toEqual(['skill://s0/SKILL.md']);
    expect((await skills.get('skill://big/SKILL.md')).skill.resources).toHaveLength(513);
  });
});

describe('paging', () => {
  test('a default client lists more skills than 64 pages of 250 would hold', async () => {
    const client = await open(serve({ skills: memorySource(many(16_100)), cache: false }));
    expect(new Set(await uris(client)).size).toBe(32_200);
  });

  test('a cursor outlives a reload and the server that gave it', async () => {
    const files = many(300);
    const list = async (client, cursor) => client.request({ method: 'resources/list', params: { cursor } });
    const first = await list(await clientOf(files));
    delete files['s0/SKILL.md'];
    const other = await clientOf(files);
    const second = await list(other, first.nextCursor);
    expect(new Set([...first.resources, ...second.resources].map(({ uri }) => uri)).size).toBe(600);
    expect(second.nextCursor).toBeUndefined();
    await expect(list(other, 'nonsense')).rejects.toMatchObject({ code: -32602 });
  });

  test('list_resources gives a JSON array, then how to read on', async () => {
    const client = await clientOf(
      many(150, () => 'long '.repeat(200)),
      { skillTools: 'resources' },
    );
    expect((await client.listTools()).tools.map(({ name }) => name).sort()).toEqual([
      'list_resources',
      'read_resource',
    ]);
    expect(client.getInstructions()).not.toContain('search_skills');
    const entries = [];
    for (let cursor, pages = 0; pages === 0 || cursor; pages++) {
      const { content } = await client.callTool({ name: 'list_resources', arguments: { cursor } });
      expect(content[0].text.length).toBeLessThan(64 * 1024);
      entries.push(...JSON.parse(content[0].text));
      cursor = content[1] && /"(.+)"/.exec(content[1].text)[1];
    }
    expect(new Set(entries.map(({ uri }) => uri)).size).toBe(301);
    expect(Object.keys(entries[0])).toEqual(['uri', 'name', 'description', 'mime_type']);
    expect(entries.at(-1)).toHaveProperty('uri_template');
  });
});

describe('what a model is shown', () => {
  const shown = async (client) => JSON.stringify((await client.listTools()).tools) + client.getInstructions();

  test.each([0, 3, 20, 40, 60, 100, 101, 2000])('stays under 1,500 tokens with %i skills', async (count) => {
    const server = serve({
      skills: memorySource(many(count, (at) => `Explains how to do job number ${at} well.`)),
      pin: count ? ['s0'] : [],
    });
    await server.ready;
    const text = await shown(await open(server));
    // A token is four characters of English, and fewer of JSON.
    expect(text.length / 3.5).toBeLessThan(1500);
    expect(text.includes('- s0:')).toBe(count > 0);
    expect(text.includes('- s1:')).toBe(count > 0 && count <= 40);
  });

  test('tools/list does not wait for a large catalog, and pinned skills follow', async () => {
    const source = memorySource(many(300));
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const slow = {
      label: 'slow',
      scan: (options) => source.scan(options),
      files: (entry) => source.files(entry),
      read: (...args) => held.then(() => source.read(...args)),
    };
    const client = await open(serve({ skills: slow, pin: ['s7'], cache: false }));
    const heard = await hearChanges(client, 'legacy');
    expect(await shown(client)).not.toContain('s7');
    release();
    await expect.poll(() => heard).toEqual(['tools']);
    expect(await shown(client)).toContain('- s7:');
  });

  test('a manual-only skill is for a person, through the prompt', async () => {
    const client = await clientOf(library());
    expect(await shown(client)).not.toContain('launch');
    expect(await call(client, 'search_skills', { query: 'launch the boat' })).not.toContain('launch');
    expect(await call(client, 'list_resources')).not.toContain('launch');
    expect(await call(client, 'load_skill', { name: 'launch' })).toContain('No skill is named');
    for (const path of ['SKILL.md', '_manifest'])
      expect(await call(client, 'read_resource', { uri: `skill://launch/${path}` })).toContain('Unknown resource');

    const { messages } = await client.getPrompt({ name: 'skill', arguments: { name: 'launch', request: 'at dawn' } });
    expect(messages.map(({ content }) => content.text)).toEqual([expect.stringContaining('Do it.'), 'at dawn']);
    await expect(client.getPrompt({ name: 'skill', arguments: { name: 'lunch' } })).rejects.toMatchObject({
      code: -32602,
    });
  });

  test('ids and paths are completed', async () => {
    const client = await clientOf(library());
    const values = async (ref, name, value, context) =>
      (await client.complete({ ref, argument: { name, value }, context })).completion.values;
    expect(await values({ type: 'ref/prompt', name: 'skill' }, 'name', 'L')).toEqual(['launch', 'sailing-knots']);
    const template = { type: 'ref/resource', uri: 'skill://{skill}/{+path}' };
    expect(await values(template, 'path', 'scr', { arguments: { skill: 'sourdough' } })).toEqual(['scripts/scale.ts']);
  });
});

test('a catalog that was given open stays open', async () => {
  const root = folder(library());
  const skills = await openSkills(root);
  await serve({ skills }).close();
  writeFiles(root, many(1));
  await skills.refresh();
  expect(skills.get('s0')).toBeDefined();
  await skills.close();
});

test('a mistyped folder fails the start', async () => {
  await expect(serve({ skills: join(folder(), 'skils') }).listen({ port: 0 })).rejects.toMatchObject({
    code: 'source-not-found',
  });
});
