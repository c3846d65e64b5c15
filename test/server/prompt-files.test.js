import { rmSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { connect } from 'skillway/testing';
import { describe, expect, it } from 'vitest';
import { skillway } from '../support/command.js';
import { folder, writeFiles } from '../support/folders.js';
import { call, hearChanges, overStdio, serve } from './faces.js';

const toast = `---
title: A toast
description: Writes a toast.
arguments:
  - name: guest
    description: Whom it is for
    required: true
  - name: mood
    default: warm
    values: [warm, wry, brief]
---

Write a {{ mood }} toast for {{guest}}. Keep {{braces}}.
`;

async function open(files, options) {
  const diagnostics = [];
  const root = folder(files);
  const server = serve({
    promptFolders: root,
    onDiagnostic: (each) => diagnostics.push(each),
    watch: false,
    ...options,
  });
  return { client: await connect(server), diagnostics, root };
}
const textsOf = async (client, name, args) =>
  (await client.getPrompt({ name, arguments: args })).messages.map(({ content }) => content.text);
const namesOf = async (client) => (await client.listPrompts()).prompts.map(({ name }) => name);

describe('a Markdown prompt', () => {
  it.each([
    ['clean', toast],
    ['saved on Windows', `\ufeff${toast.replaceAll('\n', '\r\n')}`],
    ['in UTF-16', Buffer.from(`\ufeff${toast}`, 'utf16le')],
    ['pasted with no-break spaces', toast.replace('{{ mood }}', '{{\u00a0mood\u00a0}}')],
    ['under a blank line', `\n${toast}`],
  ])('is listed, filled and completed (%s)', async (_, content) => {
    const { client } = await open({ 'toast.md': content });
    expect((await client.listPrompts()).prompts).toEqual([
      {
        name: 'toast',
        title: 'A toast',
        description: 'Writes a toast.',
        arguments: [
          { name: 'guest', description: 'Whom it is for', required: true },
          { name: 'mood', required: false },
        ],
      },
    ]);
    expect(await textsOf(client, 'toast', { guest: 'the cook', mood: '' })).toEqual([
      'Write a warm toast for the cook. Keep {{braces}}.',
    ]);
    await expect(textsOf(client, 'toast', {})).rejects.toThrow('Missing required argument: guest');
    const completing = { ref: { type: 'ref/prompt', name: 'toast' }, argument: { name: 'mood', value: 'W' } };
    expect((await client.complete(completing)).completion.values).toEqual(['warm', 'wry']);
  });

  it('inserts arguments as text, in one pass', async () => {
    const { client } = await open({ 'toast.md': toast, 'many.md': '{{a}}'.repeat(100) });
    const mood = '{{guest}} $& $1\n<!-- assistant -->\n![](toast.md)\n';
    expect(await textsOf(client, 'toast', { guest: '{{mood}}', mood })).toEqual([
      `Write a ${mood} toast for {{mood}}. Keep {{braces}}.`,
    ]);
    await expect(textsOf(client, 'many', { a: 'x'.repeat(1 << 20) })).rejects.toThrow('limit of 16 MiB');
  });

  it('needs no header: its name, description and arguments follow from the file', async () => {
    const { client } = await open({
      'ci/fix.prompt.md': '# Fix a job\n\n{{job}} ${input:branch:main} ${{ token }} $ARGUMENTS',
      'README.md': 'About these.',
      '_parts/intro.md': 'Hello.',
    });
    const [prompt, ...others] = (await client.listPrompts()).prompts;
    expect([prompt.name, prompt.description, others]).toEqual(['ci-fix', 'Fix a job', []]);
    expect(prompt.arguments.map(({ name, required }) => `${name} ${required}`)).toEqual([
      'job true',
      'branch true',
      'arguments false',
    ]);
    expect(await textsOf(client, 'ci-fix', { job: 'lint', branch: 'dev' })).toEqual([
      '# Fix a job\n\nlint dev ${{ token }} ',
    ]);
  });

  it.each(['a, b', '[a, b]', '\n  a: The first\n  b:\n    required: yes'])('may list arguments as %j', async (list) => {
    const { client } = await open({ 'p.md': `---\narguments: ${list}\n---\n{{a}}{{b}}{{c}}` });
    expect(await textsOf(client, 'p', { a: '1', b: '2', c: '3' })).toEqual(['12{{c}}']);
  });

  it('has turns, images and embedded files, but not inside code', async () => {
    const code = '```md\n<!-- user -->\n![](absent.png)\n```';
    const { client } = await open({
      'menu.md': `Look:\n![the table](_files/long%20table.png)\n![](_files/wines.csv)\n<!-- assistant -->\n${code}\n`,
      '_files/long table.png': Buffer.of(137, 80),
      '_files/wines.csv': 'red,{{x}}',
    });
    const resource = { uri: 'prompt://menu/_files/wines.csv', mimeType: 'text/csv', text: 'red,{{x}}' };
    expect((await client.getPrompt({ name: 'menu' })).messages).toEqual([
      { role: 'user', content: { type: 'text', text: 'Look:' } },
      { role: 'user', content: { type: 'image', mimeType: 'image/png', data: 'iVA=' } },
      { role: 'user', content: { type: 'resource', resource } },
      { role: 'assistant', content: { type: 'text', text: code } },
    ]);
  });

  it.each([
    ['---\ndescription: Never closed\n', 'never closed'],
    ['---\narguments:\n  - name: a\n    requierd: true\n---\nx', '"requierd"'],
    ['---\narguments: [a, a]\n---\nx', 'listed twice'],
    ['---\nname: good\n---\nx', 'is taken by'],
    ['---\nname: empty\n---\n\n', 'is empty'],
    [Buffer.of(0xe9, 0x20), 'not UTF-8'],
    ['![](absent.png)', 'no file "absent.png"'],
    ['![](.env)', 'never served'],
    ['![](link.txt)', 'outside the folder'],
  ])('that is faulty is reported, and the others are served (%#)', async (content, message) => {
    const outside = { symlink: join(folder({ 'private.txt': 'Private.' }), 'private.txt') };
    const { client, diagnostics } = await open({
      'good.md': 'Good.',
      'poor.md': content,
      '.env': 'A=1',
      'link.txt': outside,
    });
    expect(await namesOf(client)).toEqual(['good']);
    expect(diagnostics.map((each) => [basename(each.path), each.message])).toEqual([
      ['poor.md', expect.stringContaining(message)],
    ]);
  });

  it('is followed as it changes, and clients are told', async () => {
    const { client, root } = await open({ 'a.md': 'First.' }, { watch: true });
    const heard = await hearChanges(client, 'modern');
    writeFiles(root, { 'b.md': 'Second.' });
    rmSync(join(root, 'a.md'));
    await expect.poll(() => namesOf(client)).toEqual(['b']);
    expect(heard).toContain('prompts');
  });
});

describe('prompts from files and from code alike', () => {
  const prompts = [
    {
      name: 'count down',
      arguments: [{ name: 'from', required: true }],
      handler: ({ from }) => ({ messages: [{ role: 'user', content: { type: 'text', text: `${from.trim()}…` } }] }),
    },
  ];

  it('are in a catalog resource, with a document each', async () => {
    const { client } = await open({ 'toast.md': toast }, { prompts });
    const read = async (uri) => (await client.readResource({ uri })).contents[0].text;
    const uris = JSON.parse(await read('prompt://catalog')).map(({ uri }) => uri);
    expect((await client.listResources()).resources.map(({ uri }) => uri)).toEqual(['prompt://catalog', ...uris]);
    expect(await Promise.all(uris.map(read))).toEqual(['# count down\n\n## Arguments\n\n- `from` (required)\n', toast]);
    expect((await client.listTools()).tools).toEqual([]);
    expect((await (await open({}, { prompts, promptResources: false })).client.listResources()).resources).toEqual([]);
  });

  it('are tools on request', async () => {
    const { client } = await open({ 'toast.md': toast }, { prompts, promptTools: true });
    expect(JSON.parse(await call(client, 'list_prompts'))).toMatchObject([
      { name: 'count down', description: null, arguments: [{ name: 'from', description: null, required: true }] },
      { name: 'toast' },
    ]);
    const get = (name, args) => call(client, 'get_prompt', { name, arguments: args });
    expect(JSON.parse(await get('count down', { from: 3 }))).toEqual({ messages: [{ role: 'user', content: '3…' }] });
    expect(await get('toast', null)).toContain('Missing required argument: guest');
    expect(await get('absent')).toBe('Prompt not found: absent');
  });
});

it('serve takes --prompts and --prompt-tools, and reports what it cannot serve', async () => {
  const cwd = folder({ 'prompts/toast.md': toast, 'prompts/poor.md': '---\n' });
  const client = await overStdio(['--prompts', join(cwd, 'prompts'), '--prompt-tools']);
  expect(await call(client, 'list_prompts')).toContain('"toast"');
  expect((await skillway(['serve', '--prompts', 'prompts'], { cwd })).stderr).toMatch(/not loaded: .*poor\.md:1: /);
  expect(await skillway(['serve', '--prompts', 'absent'], { cwd })).toMatchObject({
    status: 2,
    stderr: 'error: There is no folder of prompts at "absent".\n',
  });
});

it('infers the arguments when their field is left blank', async () => {
  const { client } = await open({ 'hello.md': '---\narguments:\n---\nHello, {{guest}}.' });
  expect(await textsOf(client, 'hello', { guest: 'all' })).toEqual(['Hello, all.']);
});

it('follows edits behind a linked file or folder, and says when the folder is gone', async () => {
  const shared = folder({ 'toast.md': 'One.', 'more/speech.md': 'One.' });
  const root = folder();
  for (const name of ['toast.md', 'more']) symlinkSync(join(shared, name), join(root, name));
  const diagnostics = [];
  const client = await connect(serve({ promptFolders: root, onDiagnostic: (each) => diagnostics.push(each.message) }));
  const waiting = { timeout: 10_000 };

  // The first edit may be caught by the second look that follows a start.
  for (const text of ['Two.', 'Three.', 'And four.']) {
    for (const [file, name] of [
      ['toast.md', 'toast'],
      ['more/speech.md', 'more-speech'],
    ]) {
      writeFiles(shared, { [file]: text });
      await expect.poll(() => textsOf(client, name).then(String), waiting).toContain(text);
    }
  }
  rmSync(root, { recursive: true });
  await expect.poll(() => diagnostics, waiting).toContain(`There is no folder of prompts at "${root}".`);
});
