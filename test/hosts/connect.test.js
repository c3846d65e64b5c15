import { chmodSync, existsSync, lstatSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parseSkillContent } from 'skillway/format';
import { describe, expect, test } from 'vitest';
import { Disk } from '../../src/install/connect/disk.ts';
import { bin } from '../support/command.js';
import { skillText, writeFiles } from '../support/folders.js';
import { library, mockServer, served, snapshot, toolList, workspace } from './support.js';

const everyHost = ['claude-code', 'codex', 'copilot', 'vscode', 'cursor', 'gemini', 'opencode'];
const quick = ['connect', '--no-verify'];
const pointer = 'skills/search-skillway-skills/SKILL.md';
const ledger = '.agents/skillway-connections.json';
/** The tests set `SKILLWAY_EMBEDDINGS`, and `connect` passes that choice on. */
const byWords = ['--embeddings', 'off'];
const statuses = ({ changes }) => changes.map(({ status }) => status);

const configs = {
  '.mcp.json': '{"mcpServers":{"other":{"command":"x"}}}',
  '.codex/config.toml': '# mine\r\nmodel = "x"',
  '.vscode/mcp.json': '\uFEFF{\n\t// mine\n\t"servers": {},\n}\n',
  '.cursor/mcp.json': '',
  'opencode.jsonc': '{\n  "theme": "dark" // mine\n}\n',
};

describe('connect', () => {
  test('starts this installation in the words of each host, after a handshake', async () => {
    const { root, json, read, run } = workspace(library);
    const { handshake } = await json(['connect', ...everyHost]);
    expect(handshake.tools).toContain('search_skills');

    const [command, ...args] = [process.execPath, bin, 'serve', join(root, 'skills'), ...byWords];
    const entryIn = (file) => JSON.parse(read(file)).mcpServers.skillway;
    expect(entryIn('.cursor/mcp.json')).toEqual({ command, args });
    expect(entryIn('.mcp.json')).toEqual({ command, args: [...args, '--hook', 'claude-code'], alwaysLoad: true });
    expect(entryIn('.gemini/settings.json')).toMatchObject({ command, args });
    expect(JSON.parse(read('.vscode/mcp.json')).servers.skillway).toEqual({ type: 'stdio', command, args });
    expect(JSON.parse(read('opencode.json')).mcp.skillway).toEqual({ type: 'local', command: [command, ...args] });
    expect(read('.codex/config.toml')).toContain(`[mcp_servers.skillway]\ncommand = ${JSON.stringify(command)}`);
    for (const folder of ['.agents', '.claude']) {
      expect(read(`${folder}/${pointer}`)).toContain('search_skills');
      expect((await run(['check', '--strict', folder])).status).toBe(0);
    }
  });

  test.each([
    ['no configs', {}],
    ["people's configs", configs],
  ])('a second run changes nothing, and --remove restores %s', async (_, files) => {
    const { root, json } = workspace({ ...library, ...files });
    const before = snapshot(root);
    expect(new Set(statuses(await json([...quick, ...everyHost])))).toEqual(new Set(['added']));
    const connected = snapshot(root);
    expect(new Set(statuses(await json([...quick, ...everyHost])))).toEqual(new Set(['unchanged']));
    expect(snapshot(root)).toEqual(connected);
    await json(['connect', '--remove']);
    expect(snapshot(root)).toEqual(before);
  });

  test('--dry-run reports what a real run does, and writes nothing', async () => {
    const { root, home, json } = workspace({ ...library, ...configs });
    for (const args of [[...everyHost], ['--remove']]) {
      const before = [snapshot(root), snapshot(home)];
      const planned = await json(['connect', ...args, '--dry-run']);
      expect([snapshot(root), snapshot(home)]).toEqual(before);
      expect((await json(['connect', ...args])).changes).toEqual(planned.changes);
    }
  });

  test('finds the hosts in use by their programs and files', async () => {
    const { json } = workspace({ ...library, '.cursor/rules': '' }, { codex: '', '.gemini/settings.json': '{}' });
    expect((await json(quick)).changes.flatMap(({ hosts = [] }) => hosts)).toEqual(['codex', 'cursor', 'gemini']);
  });

  test("--user writes the user's configs only", async () => {
    const { root, home, run } = workspace(library, { '.claude.json': '{\n  "numStartups": 3\n}' });
    const before = [snapshot(root), snapshot(home)];
    await run([...quick, '--user', '--from', 'skills', ...everyHost]);
    expect(snapshot(root)).toEqual(before[0]);
    for (const file of ['.claude.json', '.codex/config.toml', '.config/opencode/opencode.json', `.agents/${pointer}`]) {
      expect(snapshot(home)[file]).toContain('skillway');
    }
    await run(['connect', '--remove', '--user']);
    expect(snapshot(home)).toEqual(before[1]);
  });

  test("--user gives other projects none of this project's skills", async () => {
    const { root, home, json } = workspace(library, { '.claude/skills/mine/SKILL.md': skillText('mine') });
    const { server } = await json([...quick, '--user', ...everyHost]);
    expect(server.args.slice(2)).toEqual([join(home, '.claude/skills'), ...byWords]);
    expect(JSON.stringify(snapshot(home))).not.toContain(root);

    const withoutOwn = await workspace(library).run([...quick, '--user', 'codex']);
    expect(withoutOwn).toMatchObject({ status: 2, stderr: expect.stringContaining('your home folder') });
  });

  test('writes through a link, and keeps permissions', async () => {
    const { root, run, read } = workspace({ ...library, 'real.json': '{}', '.mcp.json': { symlink: 'real.json' } });
    chmodSync(join(root, 'real.json'), 0o600);
    await run([...quick, 'claude']);
    expect(read('real.json')).toContain('skillway');
    expect(lstatSync(join(root, '.mcp.json')).isSymbolicLink()).toBe(true);
    expect(statSync(join(root, 'real.json')).mode & 0o777).toBe(0o600);
  });

  test('runs at the same time lose nothing, and names come off in any order', async () => {
    const { root, run, read } = workspace(library);
    const before = snapshot(root);
    const names = ['one', 'constructor', 'three'];
    await Promise.all(names.map((name) => run([...quick, 'claude', 'codex', '--name', name])));
    expect(Object.keys(JSON.parse(read('.mcp.json')).mcpServers).sort()).toEqual(names.toSorted());
    for (const name of names) await run(['connect', '--remove', '--name', name]);
    expect(snapshot(root)).toEqual(before);
  });

  test('what two hosts share stays until both are removed', async () => {
    const { root, run, read } = workspace(library);
    await run([...quick, 'claude', 'copilot', 'codex']);
    await run(['connect', '--remove', 'claude', 'codex']);
    expect(read('.mcp.json')).toContain('skillway');
    expect(['.claude', '.codex', `.agents/${pointer}`].filter((path) => existsSync(join(root, path)))).toEqual([
      `.agents/${pointer}`,
    ]);
  });

  test("never hides Copilot's own config without a word", async () => {
    const { json, read } = workspace({ ...library, '.github/mcp.json': '{}' });
    await json([...quick, 'copilot']);
    expect(read('.github/mcp.json')).toContain('skillway');
    expect((await json([...quick, 'claude'])).notes.join()).toContain('in place of .github/mcp.json');
  });
});

describe("what is not connect's own", () => {
  test.each([
    ['{"mcpServers": {"key": "s3cret" oops}}', 'not valid JSON at line 1, column 33'],
    ['<<<<<<< HEAD\n{}', 'not valid JSON'],
    ['[]', 'top level'],
    ['{"mcpServers": []}', '"mcpServers" is not'],
    [Buffer.from('\uFEFF{}', 'utf16le'), 'not UTF-8'],
    [{ symlink: 'gone.json' }, 'leads nowhere'],
    ['{"mcpServers": {"skillway": {"command": "theirs"}}}', '--name'],
  ])('a config like %j is left alone, and the other hosts are connected', async (content, reason) => {
    const { root, run, read } = workspace({ ...library, '.mcp.json': content });
    const before = snapshot(root);
    const { status, stdout } = await run([...quick, 'claude', 'codex', '--force']);
    expect({ status, stdout }).toEqual({ status: 1, stdout: expect.stringContaining(reason) });
    expect(stdout).not.toContain('s3cret');
    expect(read('.codex/config.toml')).toContain('skillway');
    await run(['connect', '--remove', '--force']);
    expect(snapshot(root)).toEqual(before);
  });

  test('the same entry, typed by a person, outlives --remove', async () => {
    const url = 'http://127.0.0.1:1/mcp';
    const { root, run } = workspace({ '.cursor/mcp.json': JSON.stringify({ mcpServers: { skillway: { url } } }) });
    const before = snapshot(root);
    expect((await run([...quick, 'cursor', '--from', url])).status).toBe(0);
    await run(['connect', '--remove']);
    expect(snapshot(root)).toEqual(before);
  });

  test('later edits are kept, and those to our own work need --force', async () => {
    const { root, json, read } = workspace({ ...library, 'more/a/SKILL.md': skillText('a') });
    await json([...quick, 'codex']);
    const edited = `${read('.codex/config.toml')}enabled = false\n\n[other]\na = 1\n`;
    writeFiles(root, { '.codex/config.toml': edited });
    expect(statuses(await json([...quick, 'codex']))).toEqual(['unchanged', 'unchanged', 'unchanged']);
    writeFiles(root, { [`.agents/${pointer}`]: 'mine' });
    expect(statuses(await json([...quick, 'codex', '--from', 'more']))).toEqual(['left-alone']);
    expect(statuses(await json(['connect', '--remove']))).toEqual(['left-alone']);
    expect([read('.codex/config.toml'), read(`.agents/${pointer}`)]).toEqual([edited, 'mine']);
    expect(statuses(await json(['connect', '--remove', '--force']))).toEqual(['removed', 'removed', 'removed']);
    expect(read('.codex/config.toml').trim()).toBe('[other]\na = 1');
  });

  test('a ledger cannot name other files for removal, and a damaged one stops the command', async () => {
    const { root, run, read } = workspace({ ...library, 'keep.md': 'mine' });
    await run([...quick, 'codex']);
    const contents = JSON.parse(read(ledger));
    Object.assign(contents.connections.skillway.files, { 'keep.md': '', '.github/instructions/../../keep.md': '' });
    writeFiles(root, { [ledger]: JSON.stringify(contents) });
    await run(['connect', '--remove', '--force']);
    expect(read('keep.md')).toBe('mine');

    writeFiles(root, { [ledger]: JSON.stringify({ ...contents, version: 3 }) });
    const before = snapshot(root);
    expect(await run([...quick, 'codex'])).toMatchObject({ status: 2, stderr: expect.stringContaining('newer') });
    expect(snapshot(root)).toEqual(before);
  });

  test.each([
    [['kodex'], 'The known hosts are'],
    [['windsurf'], 'cannot be connected'],
    [['./skills'], '--from'],
    [[], 'No agent host'],
    [['codex', '--from', 'skils'], 'no folder "skils"'],
    [['codex', '--from', 'https://me:s3cret@127.0.0.1:1/mcp'], 'password or a token'],
    [['codex', '--from', 'http://127.0.0.1:1/mcp?api_key=s3cret'], 'password or a token'],
    [['codex', '--from', 'http://127.0.0.1:1/mcp', '--token-env', 'sk-s3cret'], 'not its value'],
    [['codex', '--from', 'http://127.0.0.1:1/mcp'], 'Cannot reach'],
    [['codex', '--from', 'notes.txt'], 'neither a folder'],
    [['codex', '--name', '../x'], 'lowercase letters'],
    [['vscode', '--shim', 'pdf'], 'GLOB=skill'],
    [['vscode', '--shim', '*.pdf=pfd'], 'pfd'],
  ])('%j is refused, and nothing is written', async (args, message) => {
    const { root, run } = workspace({ ...library, 'notes.txt': '' });
    const before = snapshot(root);
    const { status, stderr } = await run(['connect', ...args]);
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(message) });
    expect(stderr).not.toContain('s3cret');
    expect(snapshot(root)).toEqual(before);
  });

  test("a host's own save, between our read and our write, is not overwritten", () => {
    const { root, read } = workspace({ 'config.json': '{}' });
    const disk = new Disk();
    disk.read(join(root, 'config.json'));
    writeFiles(root, { 'config.json': '{"theirs": 1}' });
    expect(() => disk.write(join(root, 'config.json'), '{"ours": 1}')).toThrow('just changed');
    expect(read('config.json')).toBe('{"theirs": 1}');
  });

  test('a path that a host would expand is not written', async () => {
    const { json } = workspace({ '${HOME}/a/SKILL.md': skillText('a') });
    const result = await json([...quick, 'claude', 'codex', '--from', '${HOME}']);
    expect(statuses(result)).toEqual(['left-alone', 'added', 'added', 'added']);
  });
});

describe('servers', () => {
  const searching = { 'tools/list': () => toolList('search_skills'), 'tools/call': () => ({ content: [] }) };

  test("a server's URL replaces a local entry", async () => {
    const { json, read } = workspace(library);
    const url = await served(library);
    await json([...quick, 'claude']);
    expect(statuses(await json(['connect', 'claude', '--from', url]))[0]).toBe('updated');
    expect(JSON.parse(read('.mcp.json')).mcpServers.skillway).toEqual({ type: 'http', url, alwaysLoad: true });
  });

  test('a token is written only as a reference', async () => {
    const { root, run, read } = workspace();
    const url = await mockServer(searching, { token: 's3cret' });
    const args = ['connect', ...everyHost, '--from', url];
    expect((await run(args, { SKILLWAY_TOKEN: 's3cret' })).stderr).toContain('401');
    expect((await run([...args, '--token-env', 'TEAM'], { TEAM: 's3cret' })).status).toBe(0);
    expect(read('.mcp.json')).toContain('"Authorization": "Bearer ${TEAM}"');
    expect(read('.vscode/mcp.json')).toContain('Bearer ${env:TEAM}');
    expect(read('opencode.json')).toContain('Bearer {env:TEAM}');
    expect(read('.codex/config.toml')).toContain('bearer_token_env_var = "TEAM"');

    await run(args, { SKILLWAY_TOKEN: 's3cret', SKILLWAY_TOKEN_ORIGIN: url });
    expect(read('.mcp.json')).toContain('Bearer ${SKILLWAY_TOKEN}');
    expect(JSON.stringify(snapshot(root))).not.toContain('s3cret');
  });

  test('a server that cannot search goes behind skillway serve, with its variables', async () => {
    const { json, read } = workspace();
    const url = await served(library, ['--tools', 'resources']);
    const env = { SKILLWAY_TOKEN: 's3cret', SKILLWAY_TOKEN_ORIGIN: url };
    const { server, handshake } = await json(['connect', 'codex', 'opencode', '--from', url, '--env', 'EXTRA'], env);
    expect([server.args[2], handshake.tools[0]]).toEqual([url, 'search_skills']);
    expect(read('.codex/config.toml')).toContain('env_vars = ["SKILLWAY_TOKEN", "SKILLWAY_TOKEN_ORIGIN", "EXTRA"]');
    expect(JSON.parse(read('opencode.json')).mcp.skillway.environment.EXTRA).toBe('{env:EXTRA}');
  });
});

describe('shims', () => {
  const shim = (id) => `.github/instructions/skillway.${id}.instructions.md`;
  const scoped = (name, fields) => ({ [`skills/${name}/SKILL.md`]: skillText(name, undefined, { fields }) });

  test("come from --shim and from a skill's own paths, and follow the catalog", async () => {
    const { root, run, read } = workspace({
      ...library,
      ...scoped('list', 'paths: ["**/*.{ts,tsx}", "docs/**"]'),
      ...scoped('commas', 'paths: "a/**, b/**"'),
      ...scoped('manual', 'paths: "**"\ndisable-model-invocation: true'),
    });
    const applyTo = (id) => /^applyTo: (.*)/m.exec(read(shim(id)))[1];
    await run(['connect', 'vscode', '--shim', '**/*.pdf=pdf', '--shim', 'a=b/#: "x"=pdf']);
    expect(['pdf', 'list', 'commas'].map(applyTo)).toEqual([
      `'**/*.pdf,a=b/#: "x"'`,
      '"**/*.{ts,tsx},docs/**"',
      '"a/**,b/**"',
    ]);
    expect(parseSkillContent(read(shim('pdf'))).body).toContain('skill://pdf/SKILL.md');

    rmSync(join(root, 'skills/list'), { recursive: true });
    await run(['connect', 'vscode']);
    const ids = ['pdf', 'list', 'commas', 'manual'];
    expect(ids.filter((id) => existsSync(join(root, shim(id))))).toEqual(['pdf', 'commas']);
    await run(['connect', '--remove']);
    expect(existsSync(join(root, '.github'))).toBe(false);
  });

  test('a library of scoped skills gets none unasked', async () => {
    const skills = Array.from({ length: 26 }, (_, index) => scoped(`s${index}`, 'paths: "**"'));
    const { root, json } = workspace(Object.assign({}, ...skills));
    expect((await json(['connect', 'vscode'])).notes.join()).toContain('26 skills have paths');
    expect(existsSync(join(root, '.github'))).toBe(false);
  });
});

test('hosts whose skill folders are linked share one source, and one pointer until the last is removed', async () => {
  const { root, json, run } = workspace({
    '.agents/skills/pdf/SKILL.md': skillText('pdf'),
    '.claude/skills': { symlink: '../.agents/skills' },
  });
  const before = snapshot(root);
  const { server } = await json([...quick, 'claude', 'codex']);
  expect(server.args.slice(2)).toEqual([join(root, '.agents/skills'), ...byWords]);
  await run(['connect', '--remove', 'claude']);
  expect(existsSync(join(root, '.agents', pointer))).toBe(true);
  await run(['connect', '--remove', 'codex']);
  expect(snapshot(root)).toEqual(before);
});

test('the trial search is not recorded as usage', async () => {
  const { home, run } = workspace(library);
  expect((await run(['connect', 'codex'])).status).toBe(0);
  expect(Object.keys(snapshot(home)).filter((path) => path.includes('usage'))).toEqual([]);
});

test('a checkout with CRLF is connected already, and stays as it is', async () => {
  const { root, run, read } = workspace(library);
  const connect = () => run(['connect', 'claude-code', 'codex', '--no-verify']);
  await connect();
  const files = Object.keys(snapshot(root)).filter(
    (path) => path.startsWith('.') && statSync(join(root, path)).isFile(),
  );
  writeFiles(root, Object.fromEntries(files.map((path) => [path, read(path).replaceAll('\n', '\r\n')])));
  const before = snapshot(root);
  expect(files).toHaveLength(8);
  expect([(await connect()).status, snapshot(root)]).toEqual([0, before]);
});
