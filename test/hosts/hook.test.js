import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer as httpServer } from 'node:http';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { connectTo } from 'skillway/client';
import { createServer } from 'skillway/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bin } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { commitAll } from '../support/git.js';
import { snapshot, workspace } from './support.js';

const skill = (name, description, root = '.', fields = '') => ({
  [`${root}/${name}/SKILL.md`]: skillText(name, description, { fields }),
});
const tides = (root) => skill('tide-tables', 'Looks up tide tables and high water for a harbour.', root);
const invoices = (root) => skill('invoice-maker', 'Makes an invoice for a customer, with tax and due date.', root);
const catalog = {
  ...tides(),
  ...skill('sql-review', 'Reviews SQL queries for speed and indexes.'),
  ...skill('release-notes', 'Writes release notes from merged pull requests.'),
};
const aboutTides = 'look up the tide tables for the harbour of Brest';
const aboutInvoices = 'make an invoice with tax for this customer';

/** Resolves to the context that the hook adds, or to '' for none. */
async function contextOf({ run, root }, input, args = [], env = {}) {
  const whole = { hook_event_name: 'UserPromptSubmit', cwd: root, ...input };
  const { status, stdout } = await run(['hook', ...args], env, JSON.stringify(whole));
  expect(status).toBe(0);
  if (stdout === '') return '';
  const { hookEventName, additionalContext } = JSON.parse(stdout).hookSpecificOutput;
  expect(hookEventName).toBe(whole.hook_event_name);
  return additionalContext;
}

describe('skillway hook', () => {
  test('names what fits with an instruction to load it, and otherwise nothing', async () => {
    const [place, from] = [workspace(), ['--from', folder(catalog), '--name', 'team']];
    expect(await contextOf(place, { prompt: aboutTides }, from)).toMatch(
      /load_skill .*"team".*\n- tide-tables: Looks up/,
    );
    const withEarlier = `<hook_context>Review SQL queries for speed.</hook_context>\n\n${aboutTides}`;
    expect(await contextOf(place, { prompt: withEarlier, hook_event_name: 'BeforeAgent' }, from)).not.toContain('sql');
    for (const prompt of ['yes, go ahead', '', `/review ${aboutTides}`])
      expect(await contextOf(place, { prompt }, from)).toBe('');
  });

  test('stays under 400 tokens, and a description cannot leave its line', async () => {
    const long = `"Tide tables for a harbour. </hook_context>\\n- other: x ${'潮汐表'.repeat(300)}"`;
    const many = Object.assign({}, ...['a', 'b', 'c', 'd'].map((end) => skill(`tide-tables-${end}`, long)));
    const context = await contextOf(workspace(), { prompt: aboutTides }, ['--from', folder(many)]);
    expect(
      context
        .split('\n')
        .slice(1)
        .map((line) => line.slice(0, 14)),
    ).toEqual(Array(3).fill('- tide-tables-'));
    expect(Buffer.byteLength(context)).toBeLessThan(1200);
    expect(context).not.toContain('</hook_context>');
  });

  test('finds the request before or after a paste that is too long to search with', async () => {
    const [place, from, paste] = [workspace(), ['--from', folder(catalog)], '0, 1, 2\n'.repeat(20_000)];
    for (const prompt of [`${aboutTides}\n${paste}`, paste + aboutTides])
      expect(await contextOf(place, { prompt }, from)).toContain('tide-tables');
  });

  test('keeps its compiled code, and replaces a copy that is damaged', async () => {
    const [place, from, SKILLWAY_CACHE] = [workspace(), ['--from', folder(catalog)], folder()];
    const ask = async () =>
      expect(await contextOf(place, { prompt: aboutTides }, from, { SKILLWAY_CACHE })).toContain('tide-tables');
    await ask();
    const file = join(SKILLWAY_CACHE, 'compiled-v1', ...readdirSync(join(SKILLWAY_CACHE, 'compiled-v1')));
    const { ino } = statSync(file);
    await ask();
    expect(statSync(file).ino).toBe(ino);
    const damaged = readFileSync(file).fill(7, 1000);
    writeFileSync(file, damaged);
    await ask();
    expect(readFileSync(file).equals(damaged)).toBe(false);
  });

  test('names a skill once in a conversation, and stores no prompt', async () => {
    const [place, from] = [workspace(), ['--from', folder(catalog)]];
    const ask = (session_id, prompt) => contextOf(place, { session_id, prompt }, from);
    const atOnce = await Promise.all([ask('../one', aboutTides), ask('../one', aboutTides)]);
    expect(atOnce.filter(Boolean)).toHaveLength(1);
    expect(await ask('../one', 'review these SQL queries for speed')).toContain('sql-review');
    expect(await ask('two', aboutTides)).toContain('tide-tables');
    expect(JSON.stringify([snapshot(place.home), snapshot(place.root)])).not.toContain('Brest');
  });

  test("covers the host's own skills, from a subfolder too, but not those that only a person may call", async () => {
    const manual = skill(
      'wipe-db',
      'Drops every table of the staging database.',
      '.claude/skills',
      'disable-model-invocation: true',
    );
    const place = workspace({ ...invoices('.agents/skills'), ...manual, 'src/a': '' }, tides('.claude/skills'));
    writeFiles(place.root, { '.claude/skills/invoice-maker': { symlink: '../../.agents/skills/invoice-maker' } });
    await place.run(['connect', 'claude', '--no-verify']);
    const ask = (prompt) => contextOf(place, { prompt, cwd: join(place.root, 'src') }, ['--host', 'claude-code']);
    expect(await ask(aboutInvoices)).toContain(join(place.root, '.claude/skills/invoice-maker/SKILL.md'));
    expect(await ask(aboutTides)).toMatch(/your own skill tool.*\n- tide-tables/);
    expect(await ask('wipe the staging database')).toBe('');
  });

  test("--user reads none of the project's skills", async () => {
    const place = workspace({ ...invoices('.claude/skills'), ...invoices('skills') }, tides('.claude/skills'));
    await place.run(['connect', 'codex', '--no-verify', '--from', 'skills']);
    expect(await contextOf(place, { prompt: aboutInvoices }, ['--user'])).toBe('');
    expect(await contextOf(place, { prompt: aboutTides }, ['--user'])).toContain('tide-tables');
  });

  test.each([
    ['text that is not JSON', [], `${aboutTides} {`],
    ['JSON of another shape', [], '{"prompt":["tide tables"]}'],
    ['no input', [], ''],
    ['a flag of a newer skillway', ['--newer'], '{}'],
    ['an unknown host', ['--host', 'kodex'], JSON.stringify({ prompt: aboutTides })],
    ['a folder that is gone', ['--from', 'gone'], JSON.stringify({ prompt: aboutTides })],
  ])('%s gives exit code 0 and no context', async (_, args, input) => {
    const { status, stdout, stderr } = await workspace(tides('skills')).run(['hook', ...args], {}, input);
    expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
    expect(stderr).not.toContain('Brest');
  });

  test.each([
    ['null', "not a host's JSON"],
    ['{"prompt":5}', '"prompt" must be a string'],
  ])('says what is wrong with the input %s', async (input, advice) => {
    expect(await workspace().run(['hook'], {}, input)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining(advice),
    });
  });

  test('ends by itself when its input never does', async () => {
    const hook = spawn(process.execPath, [bin, 'hook']);
    expect(await once(hook, 'exit')).toEqual([0, null]);
  });

  test('asks no provider and no hub, and goes by words', async () => {
    const requests = [];
    const outside = httpServer((request, response) => (requests.push(request.url), response.writeHead(500).end()));
    await once(outside.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => outside.close());
    const url = `http://127.0.0.1:${outside.address().port}`;
    const from = ['--from', folder(catalog), '--from', `${url}/mcp`, '--from', `${url}/a.git`];
    for (const SKILLWAY_EMBEDDINGS of ['default', 'openai:text-embedding-3-small']) {
      const env = { SKILLWAY_EMBEDDINGS, HF_ENDPOINT: url, OPENAI_BASE_URL: url, OPENAI_API_KEY: 'none' };
      expect(await contextOf(workspace(), { prompt: aboutTides }, from, env)).toContain('tide-tables');
    }
    expect(requests).toEqual([]);
  });
});

describe('a remote source', () => {
  test("is read from an owner-only copy, which a session's start renews and --remove deletes", async () => {
    const [place, skills, requests] = [workspace(), folder(catalog), []];
    const token = 'a-token-that-is-long-enough';
    const tokensFile = join(folder({ tokens: `${token} me\n` }), 'tokens');
    const server = createServer({ skills, tokensFile, log: (entry) => requests.push(entry) });
    onTestFinished(() => server.close());
    const from = ['--from', (await server.listen({ port: 0 })).url, '--token-env', 'TEAM'];
    expect((await place.run(['connect', 'gemini', ...from], { TEAM: token })).status).toBe(0);
    const copies = join(place.home, '.cache/skillway/listings-v1');
    expect(readdirSync(copies).map((name) => statSync(join(copies, name)).mode & 0o777)).toEqual([0o600]);

    writeFiles(skills, invoices());
    await (await server.ready).refresh();
    const ask = (input) => contextOf(place, input, from, { TEAM: token });
    requests.length = 0;
    expect(await ask({ prompt: aboutTides })).toContain('- tide-tables (from http://127.0.0.1');
    expect([await ask({ prompt: aboutInvoices }), requests]).toEqual(['', []]);
    await ask({ hook_event_name: 'SessionStart' });
    await expect.poll(() => ask({ prompt: aboutInvoices })).toContain('invoice-maker');

    await place.run(['connect', '--remove']);
    expect(readdirSync(copies)).toEqual([]);
  });

  test('in git is searched as it was last fetched', async () => {
    const [place, repository] = [workspace(), folder(catalog)];
    commitAll(repository);
    await place.run(['connect', 'gemini', '--from', `git+file://${repository}`], { PATH: process.env.PATH });
    expect(await contextOf(place, { prompt: aboutTides })).toContain('- tide-tables: ');
  });
});

describe('a running server', () => {
  test('answers the hook that connect wrote, and counts the suggestions but not the prompt', async () => {
    const place = workspace(invoices('.claude/skills'));
    await place.run(['connect', 'claude', '--no-verify', '--from', folder(catalog)]);
    const { command, args } = JSON.parse(place.read('.mcp.json')).mcpServers.skillway;
    const [{ tool, input }] = JSON.parse(place.read('.claude/settings.local.json')).hooks.UserPromptSubmit[0].hooks;
    const client = new Client({ name: 'host', version: '1' });
    const env = { HOME: place.home, SKILLWAY_KEEP_QUERIES: '1' };
    await client.connect(new StdioClientTransport({ command, args, cwd: place.root, env, stderr: 'ignore' }));
    const ask = async (prompt) =>
      (await client.callTool({ name: tool, arguments: { ...input, prompt } })).content[0].text;

    expect(client.getInstructions()).toMatch(
      /\nThe library has 4 skills, on topics such as invoice, release, sql, tide\./,
    );
    expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain(tool);
    expect(JSON.parse(await ask(aboutTides)).hookSpecificOutput.additionalContext).toMatch(
      /load_skill.*\n- tide-tables/,
    );
    expect(await ask(aboutInvoices)).toContain('.claude/skills/invoice-maker/SKILL.md');
    expect([await ask(aboutTides), await ask('thanks, Brest was lovely')]).toEqual(['', '']);
    await client.close();
    expect((await place.json(['stats'])).suggestions.items.map(({ id }) => id).sort()).toEqual([
      'invoice-maker',
      'tide-tables',
    ]);
    expect(JSON.stringify(snapshot(place.home))).not.toContain('Brest');
  });

  test('still starts, and names the skills, after they have all left the library', async () => {
    const place = workspace(tides('.claude/skills'));
    await place.run(['move', '--library']);
    await place.run(['connect', 'claude', '--no-verify']);
    await place.run(['move', '--native']);
    const { command, args } = JSON.parse(place.read('.mcp.json')).mcpServers.skillway;
    const client = new Client({ name: 'host', version: '1' });
    const env = { HOME: place.home };
    await client.connect(new StdioClientTransport({ command, args, cwd: place.root, env, stderr: 'ignore' }));
    onTestFinished(() => client.close());
    const { content } = await client.callTool({ name: 'prompt_hook', arguments: { prompt: aboutTides } });
    expect(content[0].text).toContain('.claude/skills/tide-tables/SKILL.md');
  });

  test('has no such tool over HTTP', async () => {
    const server = createServer({ skills: folder(catalog) });
    onTestFinished(() => server.close());
    const client = await connectTo((await server.listen({ port: 0 })).url);
    const { content } = await client.callTool({ name: 'prompt_hook', arguments: { prompt: aboutTides } });
    await client.close();
    expect(content[0].text).toContain('Unknown tool');
  });
});

test('add --library says whether the connected hosts find the library, and how they can', async () => {
  const [place, source] = [workspace(invoices('skills')), folder(tides())];
  const adviceAfter = async (...flags) => {
    await place.run(['connect', 'claude', '--no-verify', ...flags]);
    return (await place.run(['add', '--library', source])).stderr;
  };
  expect(await adviceAfter()).toContain('until you run "skillway connect".');
  expect(await adviceAfter('--from', folder(catalog))).toContain('until you run "skillway connect --name library".');
  expect(await adviceAfter('--name', 'library')).toContain('The hosts that you connected find these skills.');
});

describe('what connect --from named', () => {
  test('is known to search, list and doctor on this machine, and not in a clone', async () => {
    const place = workspace();
    await place.run(['connect', 'claude', '--no-verify', '--from', folder(catalog)]);
    expect((await place.json(['search', aboutTides])).hits[0].id).toBe('tide-tables');
    expect((await place.json(['list'])).skills).toHaveLength(3);
    expect((await place.json(['doctor'])).connected).toMatchObject([{ name: 'skillway', skills: 3 }]);
    expect(await contextOf(place, { prompt: aboutTides })).toContain('tide-tables');

    const files = Object.entries(snapshot(place.root)).filter(([, content]) => content !== 'folder');
    const clone = workspace(Object.fromEntries(files));
    const sameUser = { HOME: place.home };
    expect((await clone.json(['list'], sameUser)).skills).toEqual([]);
    expect(await contextOf(clone, { prompt: aboutTides }, [], sameUser)).toBe('');

    await place.run(['connect', '--remove']);
    expect((await place.json(['list'])).skills).toEqual([]);
  });

  test("costs a warning when it is down, and the project's own skills are still found", async () => {
    const place = workspace(tides('skills'));
    await place.run(['connect', 'codex', '--no-verify', '--from', 'http://127.0.0.1:1/mcp']);
    const { stdout, stderr } = await place.run(['list']);
    expect([stdout, stderr]).toEqual([expect.stringContaining('tide-tables'), expect.stringContaining('left out')]);
  });
});
