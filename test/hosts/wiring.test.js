// What `connect` writes beside a server's entry: hooks, allowed tools and waits.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createServer } from 'skillway/server';
import { describe, expect, onTestFinished, test } from 'vitest';
import { bin, runProgram } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { commitAll, git } from '../support/git.js';
import { library, snapshot, workspace } from './support.js';

const hooked = ['claude-code', 'codex', 'gemini', 'opencode'];
const quick = ['connect', '--no-verify'];
const team = ['--from', 'http://127.0.0.1:1/mcp'];
const personal = '.claude/settings.local.json';
const ledger = '.agents/skillway-connections.json';
const withGit = { PATH: process.env.PATH };
const tools = ['search_skills', 'load_skill', 'read_resource', 'list_resources'];
const hooksIn = (text, event = 'UserPromptSubmit') =>
  JSON.parse(text).hooks?.[event]?.flatMap(({ hooks }) => hooks) ?? [];
const kindsOf = ({ hosts }) => hosts.map(({ hook }) => hook);

const theirHook = '{ "hooks": [{ "type": "command", "command": "mine" }] }';
const settings = {
  [personal]: `{\r\n\t"permissions": { "allow": ["mcp__skillway__load_skill"], "deny": [] },\r\n\t"hooks": { "UserPromptSubmit": [${theirHook}] }\r\n}`,
  '.codex/config.toml': '[mcp_servers.other]\ncommand = "x"\n',
  '.codex/hooks.json': '\uFEFF{"hooks":{"UserPromptSubmit":[ ]}}\n',
  '.gemini/settings.json': '{\n  // mine\n  "tools": { "allowed": ["read_file",] },\n}\n',
};

describe('the prompt hook', () => {
  test('calls a local server where the host can, within the deadline, and --no-hook takes it away', async () => {
    const { root, json, read } = workspace(library);
    expect(kindsOf(await json([...quick, ...hooked]))).toEqual(['tool', 'tool', 'command', 'plugin']);
    for (const file of [personal, '.codex/hooks.json'])
      expect(hooksIn(read(file))).toMatchObject([{ type: 'mcp_tool', server: 'skillway', timeout: 2 }]);
    await json([...quick, ...hooked, '--no-hook']);
    expect(Object.values(snapshot(root)).filter((text) => /hook/i.test(text.replace(/"hooks[\w.]*"/g, '')))).toEqual(
      [],
    );
  });

  test('is a command wherever the name could lead to a remote server', async () => {
    const place = workspace(library);
    expect(kindsOf(await place.json([...quick, 'claude', 'codex', '--user', '--from', 'skills']))).toEqual([
      'command',
      'command',
    ]);

    // Copilot shares Claude Code's entry, so pointing it elsewhere must change Claude Code's hook too.
    await place.run([...quick, 'claude']);
    await place.run([...quick, 'copilot', ...team]);
    expect(hooksIn(place.read(personal))).toMatchObject([{ type: 'command' }]);
    expect(hooksIn(place.read(personal), 'SessionStart')).toHaveLength(1);

    commitAll(place.root);
    expect(kindsOf(await place.json([...quick, 'claude'], withGit))).toEqual(['command', undefined]);
    expect(hooksIn(place.read(personal), 'SessionStart')).toEqual([]);
  });

  test('is a command in a clone, where a teammate may commit a URL, unless git ignores the config', async () => {
    const { root, json } = workspace(library);
    const kinds = async () => kindsOf(await json([...quick, 'claude', 'codex'], withGit));
    commitAll(root);
    expect(await kinds()).toEqual(['tool', 'tool']);
    git(root, 'remote', 'add', 'origin', folder());
    expect(await kinds()).toEqual(['command', 'command']);
    writeFiles(root, { '.gitignore': '.mcp.json\n' });
    expect(await kinds()).toEqual(['tool', 'command']);
  });

  test("never meets a user-wide remote server of its name, which Codex could not merge with the project's", async () => {
    const userFirst = workspace(library);
    await userFirst.run([...quick, 'claude', 'codex', '--user', ...team]);
    const { hosts, changes } = await userFirst.json([...quick, 'claude', 'codex']);
    expect(hosts).toMatchObject([{ id: 'claude-code', hook: 'command' }]);
    expect(changes).toContainEqual(expect.objectContaining({ hosts: ['codex'], status: 'left-alone' }));

    const { root, home, run } = workspace(library);
    await run([...quick, 'claude', 'codex']);
    const { status, stdout } = await run([...quick, 'claude', 'codex', '--user', ...team]);
    expect([status, stdout]).toEqual([1, expect.stringContaining(`the hook in ${root} could send`)]);
    expect(JSON.stringify(snapshot(home))).not.toContain('http');
    for (const way of [['--name', 'team'], ['--local']])
      expect((await run([...quick, 'claude', 'codex', '--user', ...team, ...way])).status).toBe(0);
  });

  test('that cannot be changed keeps the server local', async () => {
    const { root, run, read } = workspace(library);
    await run([...quick, 'claude']);
    writeFiles(root, { [personal]: `${read(personal)} oops` });
    expect((await run([...quick, 'claude', 'copilot', ...team])).status).toBe(1);
    expect(read('.mcp.json')).not.toContain('http');
  });

  test('runs from a folder of any name, and lets the prompt through when skillway is older or gone', async () => {
    const from = `it's a "lib" ; ü`;
    const { root, home, run, read } = workspace({
      [`${from}/pdf/SKILL.md`]: library['skills/pdf/SKILL.md'],
      'old.js': 'process.exit(2)',
    });
    await run([...quick, 'gemini', '--from', from]);
    const [{ command }] = hooksIn(read('.gemini/settings.json'), 'BeforeAgent');
    const input = JSON.stringify({ prompt: 'merge and split these PDF files' });
    const ask = (line) => runProgram('sh', ['-c', line], { cwd: root, env: { HOME: home }, input });
    expect((await ask(command)).stdout).toContain('- pdf: ');
    for (const line of [
      command.replace(bin, 'old.js'),
      command.replace(bin, 'gone.js'),
      command.replace(process.execPath, 'gone'),
    ])
      expect(await ask(line)).toEqual({ status: 0, stdout: '', stderr: '' });
  });

  test("for a team's server leaves no path of this machine in what git takes for Claude Code", async () => {
    const { root, run, read } = workspace({ 'a.txt': '' });
    commitAll(root);
    await run([...quick, 'claude', ...team], withGit);
    const added = git(root, 'ls-files', '--others', '--exclude-standard').trim().split('\n');
    expect(added).toEqual([ledger, '.claude/skills/search-skillway-skills/SKILL.md', '.mcp.json']);
    expect(added.map(read).join()).not.toContain(bin);
  });

  test('that a person has edited is kept, and needs --force', async () => {
    const { root, run, read } = workspace(library);
    await run([...quick, 'codex', ...team]);
    writeFiles(root, { '.codex/hooks.json': read('.codex/hooks.json').replace('"timeout": 3', '"timeout": 9') });
    expect((await run([...quick, 'codex', ...team])).status).toBe(0);
    expect(await run(['connect', '--remove'])).toMatchObject({ status: 1, stdout: expect.stringContaining('--force') });
    expect(hooksIn(read('.codex/hooks.json'))).toMatchObject([{ timeout: 9 }]);
    await run(['connect', '--remove', '--force']);
    expect(existsSync(join(root, '.codex'))).toBe(false);
  });
});

describe('tools and waits', () => {
  test('only our read-only tools are allowed, by name, and no consent is given for the user', async () => {
    const { root, home, run, read } = workspace(library);
    const { stderr } = await run([...quick, ...hooked, ...team]);
    expect(JSON.parse(read(personal)).permissions.allow).toEqual(tools.map((tool) => `mcp__skillway__${tool}`));
    expect(JSON.parse(read('.gemini/settings.json')).tools.allowed).toEqual(
      tools.map((tool) => `mcp_skillway_${tool}`),
    );
    expect(JSON.stringify([snapshot(root), snapshot(home)])).not.toMatch(/trust|enabledMcp|required/i);
    expect(read('.codex/config.toml')).toMatch(/^mcp_optional_startup_grace_ms = 10000\n/);
    expect(stderr).toMatch(/Claude Code will be allowed to call search_skills.*In Codex, trust the hook/s);

    await run([...quick, 'gemini']);
    const { tools: list, mcpServers } = JSON.parse(read('.gemini/settings.json'));
    expect([list, mcpServers.skillway]).toMatchObject([undefined, { trust: true, includeTools: tools }]);
  });

  test("a person's own wait stays, and ours lasts until the last server is removed", async () => {
    const own = workspace({ ...library, '.codex/config.toml': 'mcp_optional_startup_grace_ms = 5\n' });
    await own.run([...quick, 'codex']);
    await own.run(['connect', '--remove']);
    expect(own.read('.codex/config.toml')).toBe('mcp_optional_startup_grace_ms = 5\n');

    const { run, read } = workspace(library);
    for (const name of ['one', 'two']) await run([...quick, 'codex', '--name', name]);
    await run(['connect', '--remove', '--name', 'one']);
    expect(read('.codex/config.toml')).toContain('mcp_optional_startup_grace_ms');
  });
});

test.each([
  ['a folder, then a URL', [[], team]],
  ['a URL, then a folder', [team, []]],
])("--remove restores people's settings after %s", async (_, runs) => {
  const { root, home, run, read } = workspace({ ...library, ...settings });
  const before = [snapshot(root), snapshot(home)];
  for (const from of runs) expect((await run([...quick, ...hooked, ...from])).status).toBe(0);
  expect(hooksIn(read(personal)).map(({ command }) => command === 'mine')).toEqual([true, false]);
  expect((await run(['connect', '--remove'])).status).toBe(0);
  expect([snapshot(root), snapshot(home)]).toEqual(before);
});

test("a ledger cannot have a person's other settings removed", async () => {
  const { root, run, read } = workspace({ ...library, ...settings });
  await run([...quick, 'claude']);
  const contents = JSON.parse(read(ledger));
  Object.assign(contents.connections.skillway.settings[personal], { permissions: {}, deny: [], SessionStart: {} });
  writeFiles(root, { [ledger]: JSON.stringify(contents) });
  await run(['connect', '--remove', '--force']);
  expect(read(personal)).toBe(settings[personal]);
});

test("a large library is kept out of Gemini CLI's file tree, unless the user wants that tree", async () => {
  const skills = Array.from({ length: 30 }, (_, at) => [`.agents/library/kit/s${at}/SKILL.md`, skillText(`s${at}`)]);
  const { root, json, read } = workspace(Object.fromEntries(skills));
  const file = '.gemini/settings.json';
  expect((await json([...quick, 'gemini'])).notes.join()).toContain('context.includeDirectoryTree');
  writeFiles(root, { [file]: read(file).replace('"includeDirectoryTree": false', '"includeDirectoryTree": true') });
  await json([...quick, 'gemini']);
  await json(['connect', '--remove']);
  expect(JSON.parse(read(file))).toEqual({ context: { includeDirectoryTree: true } });
});

test('GEMINI_CLI_HOME moves the settings and the pointer, and the user is told to trust the folder', async () => {
  const [{ home, run }, moved] = [workspace(library), folder()];
  const { stderr } = await run([...quick, 'gemini', '--user', ...team], { GEMINI_CLI_HOME: moved });
  expect(Object.keys(snapshot(moved))).toEqual(
    expect.arrayContaining(['.gemini/settings.json', '.gemini/skills/search-skillway-skills/SKILL.md']),
  );
  expect([existsSync(join(home, '.gemini')), stderr]).toEqual([false, expect.stringContaining('trust the folder')]);
});

test('the pointer is no skill of a catalog, but a skill with a name like it is', async () => {
  const { json } = workspace({
    '.agents/skills/search-legal-skills/SKILL.md': skillText('search-legal-skills'),
    ...library,
  });
  await json([...quick, 'claude', 'codex']);
  expect(await json(['list'])).toMatchObject({
    skills: [{ id: 'pdf' }, { id: 'search-legal-skills' }],
    diagnostics: [],
  });
});

describe("a team's server with a token", () => {
  const TEAM = 'a-token-that-is-long-enough';
  async function teamServer() {
    const skills = folder({ 'pdf/SKILL.md': skillText('pdf', undefined, { fields: 'paths: "docs/**"' }) });
    const server = createServer({ skills, tokensFile: join(folder({ tokens: `${TEAM} me\n` }), 'tokens') });
    onTestFinished(() => server.close());
    return (await server.listen({ port: 0 })).url;
  }

  test('gives its shims, and does not count the trial search', async () => {
    const [{ run, read }, url] = [workspace(), await teamServer()];
    await run(['connect', 'vscode', '--from', url, '--token-env', 'TEAM'], { TEAM });
    expect(read('.github/instructions/skillway.pdf.instructions.md')).toContain('docs/**');
    const metrics = await fetch(new URL('/metrics', url), { headers: { authorization: `Bearer ${TEAM}` } });
    expect(await metrics.text()).toContain('{event="unanswered"} 0');
  });

  test('goes behind skillway serve with --local', async () => {
    const [{ json, read }, url] = [workspace(), await teamServer()];
    const { server, handshake } = await json(['connect', 'codex', '--local', '--from', url, '--token-env', 'TEAM'], {
      TEAM,
    });
    expect([server.args.slice(1, 5), handshake.tools[0]]).toEqual([
      ['serve', url, '--token-env', 'TEAM'],
      'search_skills',
    ]);
    expect(read('.codex/config.toml')).toContain('env_vars = ["TEAM"]');
  });
});
