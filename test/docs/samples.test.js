// Each TypeScript sample is compiled against the built package, then run beside a copy of the example skills. Where a
// `console.log` has a comment, that is a line of its output; a final "…" stands for the rest of the line.
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer } from 'skillway/server';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { modelServer, noModelSettings } from '../agent/model-server.js';
import { runProgram } from '../support/command.js';
import { folder } from '../support/folders.js';
import { compile } from './compile.js';
import { blocksIn, needsPeers, repository } from './pages.js';

const examples = join(repository, 'examples/skills');
// The AI SDK's recipe runs here on version 6, and in the interop tests on version 7.
const samples = blocksIn('ts', 'typescript')
  .filter((sample) => !needsPeers(sample) || sample.code.includes("from 'ai'"))
  .map((sample) => ({ ...sample, name: sample.place.replace(/\W/g, '-') }));

/** No sample may take a fixed port or reach a server that this test did not start. */
function onLoopback(code) {
  const moved = code
    .replaceAll('port: 3000', 'port: 0')
    .replaceAll("'http://127.0.0.1:3000/mcp'", 'process.env.MCP_URL!');
  if (/:\/\/|github:|port: [1-9]|\.listen\(\)|baseURL/.test(moved)) throw new Error(`An address is left in:\n${code}`);
  return moved;
}

/** Runs a sample, uses what it exports, and ends the servers that it leaves listening. */
const RUNNER = `
  const { default: Server, answer } = await import(process.argv[2]);
  const { connect, scriptedModel } = Server || answer ? await import('skillway/testing') : {};
  if (Server) {
    const client = await connect(Server);
    for (const { name, inputSchema, annotations } of (await client.listTools()).tools) {
      if (annotations?.readOnlyHint) continue;
      const input = Object.fromEntries((inputSchema.required ?? []).map((field) => [field, 'Brest']));
      const { isError, content } = await client.callTool({ name, arguments: input });
      if (isError) throw new Error(content[0].text);
    }
    await client.close();
  }
  if (answer) {
    const load = { toolCalls: [{ name: 'load_skill', input: { name: 'sql-review' } }] };
    const text = await answer(scriptedModel([load, ({ messages }) => messages.at(-1).content]), 'Why is it slow?');
    if (!text.includes('skill://sql-review')) throw new Error(text);
  }
  process.stdout.write('', () => process.exit());`;

const project = mkdtempSync(join(tmpdir(), 'skillway-samples-'));
let compiled;

beforeAll(async () => {
  compiled = await compile(project, {
    'run.js': RUNNER,
    ...Object.fromEntries(samples.map(({ name, code }) => [`${name}.ts`, onLoopback(code)])),
  });
});

afterAll(() => rmSync(project, { recursive: true, force: true }));

it('compiles every sample under strict', () => {
  expect(samples.length).toBeGreaterThan(15);
  expect(compiled).toMatchObject({ status: 0, stdout: '' });
});

it.each(samples)('runs the sample at $place', async ({ name, code }) => {
  const cwd = folder();
  cpSync(examples, join(cwd, 'skills'), { recursive: true });
  const server = createServer({ skills: examples, watch: false });
  onTestFinished(() => server.close());
  const env = {
    ...noModelSettings,
    // This wins over every provider's own address.
    LLM_BASE_URL: (await modelServer(() => 'Done.')).baseURL,
    MCP_URL: (await server.listen({ port: 0 })).url,
  };

  const result = await runProgram(process.execPath, [join(project, 'run.js'), `./${name}.js`], { cwd, env });
  expect(result).toMatchObject({ status: 0, stderr: '' });
  for (const [, line, rest] of code.matchAll(/console\.log\(.*; +\/\/ (.*?)( …)?$/gm)) {
    expect(`\n${result.stdout}`).toContain(`\n${line}${rest ? '' : '\n'}`);
  }
});
