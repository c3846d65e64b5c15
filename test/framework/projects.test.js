// The built package, as a user's project meets it.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { call, overHttp, overStdio, serveCommand } from '../server/faces.js';
import { runProgram, skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';

const repository = join(import.meta.dirname, '../..');
const tsc = join(repository, 'node_modules/typescript/bin/tsc');

function project(files, { type = 'module', experimentalDecorators = false } = {}) {
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: ['node'], skipLibCheck: true };
  return folder({
    'package.json': JSON.stringify({ type }),
    'tsconfig.json': JSON.stringify({ compilerOptions: { ...compilerOptions, experimentalDecorators } }),
    'node_modules/skillway': { symlink: repository },
    'node_modules/@types': { symlink: join(repository, 'node_modules/@types') },
    ...files,
  });
}

const flavours = ['module', 'commonjs'].flatMap((type) =>
  [false, true].map((experimentalDecorators) => ({ type, experimentalDecorators })),
);

describe.each(flavours)('a $type project, with experimentalDecorators $experimentalDecorators', (flavour) => {
  function withExample(files) {
    const root = project(files, flavour);
    cpSync(join(repository, 'examples/framework'), root, { recursive: true });
    return root;
  }

  it('serves the example beside folders of skills and prompts', async () => {
    const root = withExample({ 'more/tides/SKILL.md': skillText('tides') });
    const client = await overStdio([join(root, 'server.ts'), join(root, 'more'), '--prompts', join(root, 'prompts')]);
    expect(await call(client, 'lend_item', { item: 'drill', days: 2 })).toBe('{"item":"drill","days":2,"left":1}');
    expect(await call(client, 'load_skill', { name: 'plan-a-loan' })).toMatch(/Ask what[^]*references\/rules\.md/);
    expect(await call(client, 'load_skill', { name: 'tides' })).toContain('Do it.');
    expect((await client.readResource({ uri: 'shelf://drill' })).contents[0].text).toBe('{"item":"drill","left":1}');
    await expect(client.readResource({ uri: 'shelf://piano' })).rejects.toMatchObject({ code: -32602 });
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual([
      'skill',
      'reminder',
      'damage-report',
    ]);
  });

  it('compiles under strict, refuses what breaks a schema, and starts with serve()', async () => {
    const main = `import { serve } from 'skillway/framework';
      import Server from './server.js';
      serve(Server, { port: 0 }).then(async ({ url, close }) => {
        console.log((await fetch(new URL('/healthz', url))).status);
        await close();
      });`;
    const types = readFileSync(join(repository, 'test/fixtures/framework/types.ts'));
    const cwd = withExample({ 'main.ts': main, 'types.ts': types });
    expect(await runProgram(process.execPath, [tsc], { cwd })).toMatchObject({ status: 0, stdout: '' });
    expect(await runProgram(process.execPath, ['main.js'], { cwd })).toMatchObject({ status: 0, stdout: '200\n' });
  });
});

describe('serve with a server file', () => {
  const source = (options, rest = '') => `import { FrontMcp, tool } from 'skillway/framework';
    @FrontMcp({ info: { name: 'test', version: '1' }, ${options} })
    export class Server {}
    ${rest}`;

  it('keeps console.log off stdout, disposes of providers and ends with stdin', async () => {
    const providers = `providers: [{ provide: 'a', useValue: { dispose: () => console.log('disposed') } }]`;
    const cwd = project({ 'server.ts': source(providers, `console.log('loaded'); setInterval(() => {}, 1000);`) });
    const { status, stdout, stderr } = await skillway(['serve', 'server.ts'], { cwd });
    expect([status, stdout, stderr]).toEqual([0, '', expect.stringMatching(/loaded[^]*disposed/)]);
  });

  it('serves HTTP, with tool search from a flag', async () => {
    const root = project({ 'server.ts': source(`tools: [tool({ name: 'dig', execute: () => 'dug' })]`) });
    const { url } = await serveCommand([join(root, 'server.ts'), '--tool-search', 'regex']);
    const client = await overHttp(url);
    expect(await call(client, 'search_tools', { pattern: '^d.g' })).toContain('"name":"dig"');
  });

  it.each([
    [undefined, 'There is no file server.ts'],
    ['export default 1;', 'exports no class with @FrontMcp'],
    [source('apps: [1]'), '@FrontMcp on Server: apps.0'],
    ['\n\nthrow new Error("No key.");', 'server.ts:3:7 could not be loaded. No key.'],
    ['let a = ;', 'server.ts:1:8'],
  ])('says what is wrong with it, with no stack (%#)', async (text, message) => {
    const { status, stderr } = await skillway(['serve', 'server.ts'], {
      cwd: project(text ? { 'server.ts': text } : {}),
    });
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stderr).not.toMatch(/\n +at /);
  });
});
