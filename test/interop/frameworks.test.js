// Compiles and runs the docs' samples that need other people's packages. Each model is a loopback server.
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { connectTo, listSkills } from 'skillway/client';
import { createServer } from 'skillway/server';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { modelServer, noModelSettings } from '../agent/model-server.js';
import { blocksIn, needsPeers, repository } from '../docs/pages.js';
import { runProgram } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { inProject } from './host-programs.js';
import { runPeer } from './peers.js';

const peers = join(import.meta.dirname, 'frameworks/node_modules');
const root = mkdtempSync(join(tmpdir(), 'skillway-frameworks-'));
const project = join(root, 'project');
const samples = blocksIn('ts').filter(needsPeers);
const sampleWith = (text) => `./sample-${samples.findIndex(({ code }) => code.includes(text))}.js`;
let compiled;

const SDK_7_MODEL = `
  import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
  export const model = createOpenAICompatible({ name: 'test', baseURL: process.env.MODEL_URL! })('m');`;
const SDK_7_CLIENT = `
  import { LLMClient } from 'skillway/agent';
  import { model } from './model.js';
  const tools = [{ name: 'tides', description: 'Tide table.', func: () => '12:04' }];
  const { text } = await new LLMClient({ model }).converse([{ role: 'user', content: 'High tide?' }], { tools });
  console.log(model.specificationVersion, text);`;

beforeAll(async () => {
  const compilerOptions = { strict: true, module: 'nodenext', target: 'es2022', types: ['node'], skipLibCheck: true };
  writeFiles(root, { node_modules: { symlink: peers } });
  writeFiles(project, {
    'package.json': JSON.stringify({ type: 'module' }),
    'tsconfig.json': JSON.stringify({ compilerOptions, include: ['*.ts'] }),
    'node_modules/skillway': { symlink: repository },
    'model.ts': SDK_7_MODEL,
    'client.ts': SDK_7_CLIENT,
    ...Object.fromEntries(samples.map(({ code }, at) => [`sample-${at}.ts`, code])),
  });
  cpSync(join(repository, 'examples/skills'), join(project, 'skills'), { recursive: true });
  const tsc = join(repository, 'node_modules/typescript/bin/tsc');
  compiled = await runProgram(process.execPath, [tsc], { cwd: project });
});

afterAll(() => rmSync(root, { recursive: true, force: true }));

/** Runs a module in the project on Node 24, with an empty home folder and nothing to reach but loopback. */
async function runModule(code, env) {
  const quiet = {
    OPENAI_AGENTS_DISABLE_TRACING: '1',
    MASTRA_TELEMETRY_DISABLED: '1',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
  };
  const options = { cwd: project, env: { ...noModelSettings, ...inProject(project).env, ...quiet, ...env } };
  const ending = "process.stdout.write('', () => process.exit());";
  const { status, stdout, stderr } = await runPeer('node', ['--input-type=module', '-e', `${code};${ending}`], options);
  expect(status, stderr).toBe(0);
  return stdout;
}

test('every sample compiles under strict', () => {
  expect(samples).toHaveLength(9);
  expect(compiled).toMatchObject({ status: 0, stdout: '' });
});

const client = "{ apiKey: 'none', baseURL: process.env.MODEL_URL }";
const recipes = {
  "from 'ai'": "(await import('./model.js')).model",
  "from '@mastra/core/agent'": "(await import('./model.js')).model",
  "from '@openai/agents'": `new (await import('@openai/agents')).OpenAIChatCompletionsModel(new (await import('openai')).default(${client}), 'm')`,
  "from 'langchain'": `new (await import('@langchain/openai')).ChatOpenAI({ model: 'm', apiKey: 'none', configuration: ${client} })`,
  "from '@anthropic-ai/claude-agent-sdk'": "'claude-sonnet-4-5'",
};

test.each(Object.entries(recipes))('the recipe %s loads the suggested skill, after a slip', async (mark, model) => {
  const isClaude = mark.includes('claude');
  const load = (name) => ({ calls: [{ name: `${isClaude ? 'mcp__skills__' : ''}load_skill`, input: { name } }] });
  const script = [load('sql-reviews-please'), load('sql-review'), 'Add an index.'];
  const turns = [];
  const { baseURL } = await modelServer(
    ({ body }) => (body.tools?.length ? script[turns.push(JSON.stringify(body)) - 1] : 'Title'),
    isClaude ? 'anthropic' : 'openai',
  );
  const env = { MODEL_URL: baseURL, ANTHROPIC_BASE_URL: new URL(baseURL).origin, ANTHROPIC_API_KEY: 'none' };
  const code = `const { answer } = await import('${sampleWith(mark)}');
    console.log(await answer(${model}, 'Why is this SQL query slow?'))`;
  expect(await runModule(code, env)).toContain('Add an index.\n');
  expect(turns[0]).toMatch(/with no search\.\\n- sql-review/);
  expect(turns[1]).toContain('No skill is named');
  expect(turns[2]).toContain('skill://sql-review/SKILL.md');
});

test("the workspace's sample draws its chart", async () => {
  writeFiles(project, { 'report/sales.csv': 'port,tons\nBrest,8\n' });
  const command = `node ${project}/skills/bar-chart/scripts/chart.mjs sales.csv port tons sales.svg`;
  const { baseURL } = await modelServer([{ calls: [{ name: 'run_command', input: { command } }] }, 'Drawn.']);
  const stdout = await runModule(`await import('${sampleWith('openWorkspace')}')`, { LLM_BASE_URL: baseURL });
  expect(stdout).toBe("Drawn.\n[ { path: 'sales.svg', change: 'added' } ]\n");
  expect(readFileSync(join(project, 'report/sales.svg'), 'utf8')).toContain('>Brest<');
});

test('LLMClient takes a model of AI SDK 7', async () => {
  const call = { calls: [{ name: 'tides', input: { input: 'Brest' } }] };
  const { baseURL } = await modelServer(({ body: { messages } }) => (messages[2] ? `At ${messages[2].content}` : call));
  expect(await runModule("await import('./client.js')", { MODEL_URL: baseURL })).toBe('v4 At 12:04\n');
});

test.each([
  ["from 'express'", 'sample.app'],
  ["from 'hono'", 'getRequestListener(sample.app.fetch)'],
  ['handle as GET', 'getRequestListener((request) => sample[request.method](request))'],
])('the mount with %s serves MCP and the console', async (mark, listener) => {
  const code = `
    import { once } from 'node:events';
    import { createServer } from 'node:http';
    import { getRequestListener } from '@hono/node-server';
    import { connectTo, listSkills } from 'skillway/client';
    const sample = await import('${sampleWith(mark)}');
    const http = createServer(${listener}).listen(0, '127.0.0.1');
    await once(http, 'listening');
    const site = 'http://127.0.0.1:' + http.address().port + '/skills';
    console.log((await listSkills(await connectTo(site + '/mcp')))[0].name, await (await fetch(site)).text())`;
  expect(await runModule(code)).toMatch(/^bar-chart <!doctype html>/i);
});

const importPeer = (path) => import(pathToFileURL(join(peers, path)).href);

test.each(['none', 'json', 'text', 'raw'])('Express serves MCP behind the parser %s, also as a route', async (kind) => {
  const { default: express } = await importPeer('express/index.js');
  const server = createServer({ skills: folder({ 'tides/SKILL.md': skillText('tides') }) });
  const app = kind === 'none' ? express() : express().use(express[kind]({ type: '*/*' }));
  const http = app
    .use('/a', express.Router().use('/b', server.middleware))
    .all('/c', server.middleware)
    .listen(0, '127.0.0.1');
  await once(http, 'listening');
  onTestFinished(() => Promise.all([server.close(), http.close().closeAllConnections()]));
  for (const path of ['/a/b/mcp', '/c']) {
    const mcp = await connectTo(`http://127.0.0.1:${http.address().port}${path}`);
    expect(await listSkills(mcp)).toMatchObject([{ name: 'tides' }]);
    await mcp.close();
  }
});

test('addSkills tells a version 1 McpServer what it needs', async () => {
  const code = `
    import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
    import { openSkills } from 'skillway';
    import { addSkills } from 'skillway/server';
    try { addSkills(new McpServer({ name: 'old', version: '1' }), await openSkills('./skills')); }
    catch (error) { console.log(error.code, error.message); }`;
  expect(await runModule(code)).toMatch(/^unsupported-sdk .*@modelcontextprotocol\/server/);
});

test('on Bun, a large catalog opens and is served, and the client downloads from it', async () => {
  const jobs = Array.from({ length: 450 }, (_, n) => [`job-${n}/SKILL.md`, skillText(`job-${n}`)]);
  const [source, target] = [folder(Object.fromEntries(jobs)), folder()];
  const code = `
    import { connectTo, downloadSkill, listSkills } from 'skillway/client';
    import { createServer } from 'skillway/server';
    const server = createServer({ skills: ${JSON.stringify(source)} });
    const client = await connectTo((await server.listen({ port: 0 })).url);
    await downloadSkill(client, 'job-7', ${JSON.stringify(target)});
    console.log((await listSkills(client)).length);
    await client.close();
    await server.close();`;
  const result = await runPeer(join(peers, '.bin/bun'), ['--no-install', '-e', code], inProject(project));
  expect(result).toEqual({ status: 0, stdout: '450\n', stderr: '' });
  expect(readFileSync(join(target, 'job-7/SKILL.md'), 'utf8')).toBe(skillText('job-7'));
});
