// The sandbox needs bubblewrap, socat and ripgrep. Every file and server that a command tries for is the test's own.
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { generateText, stepCountIs } from 'ai';
import { memorySource, openSkills } from 'skillway';
import { openWorkspace, SkillAgent, SkillLoader } from 'skillway/agent';
import { scriptedModel } from 'skillway/testing';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { modelServer, noModelSettings } from '../agent/model-server.js';
import { bin, skillway } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';

const examples = join(import.meta.dirname, '../../examples/skills');
const call = (name, input) => ({ toolCalls: [{ name, input }] });
const folderIn = (text) => /folder="([^"]+)"/.exec(text)[1];
const read = (...path) => readFileSync(join(...path), 'utf8');

afterEach(() => vi.unstubAllEnvs());

/** A home folder of `files`, with the workspace at `work` in it. `model(…commands)` gives what each returned. */
async function setUp(files = {}, { prepare, ...options } = {}) {
  const home = folder({ 'skills/tides/SKILL.md': skillText('tides'), ...files });
  vi.stubEnv('HOME', home);
  prepare?.(home);
  const [workspace, skills] = await Promise.all([
    openWorkspace(join(home, 'work'), options),
    openSkills(join(home, 'skills')),
  ]);
  onTestFinished(() => Promise.all([workspace.close(), skills.close()]));
  async function play(replies, signal) {
    const llm = scriptedModel([...replies, 'Done.']);
    await new SkillAgent({ name: 'test', llm, skills, workspace }).run('/tides Go', { signal });
    return llm.calls.slice(1).map(({ messages }) => messages.at(-1).content);
  }
  const model = (...commands) => play(commands.map((command) => call('run_command', { command })));
  return { home, work: workspace.folder, workspace, skills, play, model };
}

async function countingServer() {
  const seen = [];
  const server = createServer(({ url }, response) => response.end(`reply ${seen.push(url)}`));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, seen };
}

/** A command that leaves its session and its parent, and a count of the processes that it still has. */
function stray() {
  const name = randomUUID();
  const commandLine = (pid) => {
    try {
      return read('/proc', pid, 'cmdline');
    } catch {
      return '';
    }
  };
  const alive = () => readdirSync('/proc').filter((pid) => commandLine(pid).startsWith(name)).length;
  return { command: `(setsid bash -c 'trap "" TERM INT HUP; exec -a ${name} sleep 60' &)`, alive };
}

describe('a command', () => {
  test('writes only in the workspace and its temporary folder', async () => {
    const elsewhere = folder({ 'kept.txt': 'kept' });
    const { home, work, workspace, model } = await setUp({ 'work/out': { symlink: elsewhere } });
    const results = await model(
      `echo x > ${elsewhere}/kept.txt`,
      'echo x > out/new.txt',
      `echo x > ${home}/skills/tides/SKILL.md`,
      'echo a > a.txt; echo b > $TMPDIR/b.txt; pwd',
      'cat $TMPDIR/b.txt > /dev/stdout; echo $TMPDIR',
    );
    for (const result of results.slice(0, 3)) expect(result).toContain('Read-only file system');
    expect([readdirSync(elsewhere), read(elsewhere, 'kept.txt')]).toEqual([['kept.txt'], 'kept']);
    for (const result of await model('echo x > ../new.txt', `mkdir ${home}/skills/new`))
      expect(result).toMatch(/Permission denied|Read-only file system/);
    expect(existsSync(join(home, 'new.txt'))).toBe(false);
    expect([results[3], readdirSync(work)]).toEqual([work, ['a.txt', 'out']]);

    const [text, temporary] = results[4].split('\n');
    const other = await openWorkspace(folder());
    expect([text, (await other.run(`cat ${temporary}/b.txt`)).exitCode]).toEqual(['b', 1]);
    await Promise.all([workspace.close(), other.close()]);
    expect(existsSync(temporary)).toBe(false);
    await expect(workspace.run('true')).rejects.toMatchObject({ code: 'workspace-closed' });
  });

  test('reads the running skill and interpreters in the home folder, and nothing else there', async () => {
    const files = {
      'diary.txt': 'SECRET',
      '.local/share/keys.txt': 'SECRET',
      '.local/bin/python3': { symlink: '../share/python/bin/python3' },
      '.local/share/python/bin/python3': '#!/bin/sh\ncat "$(dirname "$(realpath "$0")")/../lib/words"',
      '.local/share/python/lib/words': 'from the library',
      '.cargo/bin/tool': '',
      '.cargo/credentials.toml': 'SECRET',
      'skills/tides/table.txt': 'High water',
      'skills/tides/.env': 'SECRET',
      'skills/other/SKILL.md': skillText('other', 'SECRET'),
      'work/link': { symlink: '../diary.txt' },
    };
    const prepare = (home) => {
      chmodSync(join(home, '.local/share/python/bin/python3'), 0o755);
      vi.stubEnv('PATH', `${home}:${home}/.local/bin:${home}/.cargo/bin:${process.env.PATH}`);
    };
    const { home, model } = await setUp(files, { prepare });
    const results = await model(`cat ${home}/skills/tides/table.txt`, 'python3', `cat link; grep -rs SECRET ${home}`);
    expect(results.slice(0, 2)).toEqual(['High water', 'from the library']);
    expect(results[2]).toMatch(/^cat: link: No such file or directory\nThe command failed/);
  });

  test('cannot read credential files in the workspace, even one that comes later', async () => {
    const key = `-----BEGIN PRIVATE KEY-----\n${'SECRET'.repeat(11)}\n`;
    const names = ['.env', 'app/[id]/.env.local', 'deep/.ssh/config', 'tls/server.pem', '.claude/settings.local.json'];
    const files = Object.fromEntries(names.map((name) => [`work/${name}`, 'SECRET']));
    const { work, model } = await setUp({ ...files, 'work/deploy_key': key, 'work/.env.example': 'SECRET=' });
    await model('mv .env a; ln .env b; mv tls node_modules; chmod 111 tls; echo x > .env');
    writeFiles(work, { 'late/.env': 'SECRET' });
    expect(await model('chmod 755 tls; grep -rls SECRET .; true')).toEqual(['./.env.example']);
    expect(read(work, '.env')).toBe('SECRET');
  });

  test('cannot change or create what git and the hosts run later', async () => {
    const existing = [
      '.git/hooks/pre-commit',
      'sub/.git/config',
      'app/[id]/.git/config',
      '.claude/settings.json',
      '.claude-plugin/plugin.json',
      'shared/mcp-file',
      'shared/hook',
      'mine/tool/SKILL.md',
      'mine/lone.skill.md',
      'tools/hooks/pre-commit',
      'bin/program',
    ];
    const missing = ['.opencode/plugins/p.js', '.agents/skills/x/SKILL.md', '.codex/hooks.json', 'bin/rg'];
    const files = Object.fromEntries(existing.map((name) => [`work/${name}`, 'kept']));
    const prepare = (home) => vi.stubEnv('PATH', `${home}/work/bin:${process.env.PATH}`);
    const { work, workspace, model } = await setUp(
      {
        ...files,
        'work/.git/config': '[core]\n\thooksPath = tools/hooks\n',
        'work/.git/hooks/pre-push': { symlink: '../../shared/hook' },
        'work/.mcp.json': { symlink: 'shared/mcp-file' },
      },
      { prepare },
    );
    const write = (name) => `mkdir -p "$(dirname '${name}')"; echo changed > '${name}'`;
    await model([...existing, ...missing].map(write).join('\n'), 'mv sub moved; rm -rf .git .claude .opencode');
    expect(await workspace.changes()).toEqual([]);
    expect(existing.map((name) => read(work, name))).toEqual(existing.map(() => 'kept'));
    expect(missing.filter((name) => existsSync(join(work, name)))).toEqual([]);

    await model('rm .mcp.json; echo changed > .mcp.json');
    expect(readlinkSync(join(work, '.mcp.json'))).toBe('shared/mcp-file');
  });

  test('has the settings that it creates set aside, except in a folder of its own', async () => {
    const { work, workspace, model } = await setUp({ 'work/a.json': '{}', 'work/app/main.js': '' });
    expect(await model('ls; cat *.json')).toEqual(['a.json\napp\n{}']);

    const refused = ['opencode.json', 'skills/x/SKILL.md', '.husky/pre-push', 'app/.claude/hook', 'app/.git/config'];
    const allowed = ['new/.git/config', 'new/.github/ci.yml'];
    const write = (name) => `mkdir -p "$(dirname ${name})"; echo x > ${name}`;
    const [result] = await model(`${[...refused, ...allowed].map(write).join('\n')}; chmod 111 .`);
    expect(result).toMatch(/renamed to opencode\.json\.refused-[^]*failed/);
    expect([...refused, ...allowed].filter((name) => existsSync(join(work, name)))).toEqual(allowed);
    expect((await workspace.changes()).filter(({ path }) => path.includes('.refused-'))).toHaveLength(refused.length);
  });

  test("cannot read git's config when it holds a token", async () => {
    const config = (url) => `[remote "origin"]\n\turl = ${url}\n`;
    const { model } = await setUp({
      'work/.git/config': config('https://me:SECRET@git.test/a.git'),
      'work/open/.git/config': config('https://git.test/a.git'),
    });
    expect(await model('grep -rls git.test .; true')).toEqual(['./open/.git/config']);
  });

  test('can read the repository, and go on writing a skill of its own', async () => {
    const prepare = (home) => execFileSync('git', ['init', '-q', join(home, 'work')]);
    const { model } = await setUp({ 'work/a.txt': 'a' }, { prepare });
    const results = await model('git status --short', 'mkdir new; echo a > new/SKILL.md', 'echo b >> new/SKILL.md');
    expect([results[0], results[2]]).toEqual(['?? a.txt', 'The command succeeded, with no output.']);
  });

  test('sees none of our variables', async () => {
    vi.stubEnv('OPENAI_API_KEY', 'SECRET');
    vi.stubEnv('HTTPS_PROXY', 'http://me:SECRET@127.0.0.1:9');
    const { model } = await setUp();
    const [result] = await model('env; cat /proc/*/environ /proc/*/cmdline 2>/dev/null | grep -ac "SE[C]RET"');
    expect(result).toMatch(/^PATH=/m);
    expect(result).toMatch(/^0$/m);
    expect(result).not.toContain('SECRET');
  });

  test('reaches no server but those that are allowed', async () => {
    const [allowed, other] = await Promise.all([countingServer(), countingServer()]);
    const curl = ({ host }, flags = '') => `curl -fsS ${flags} http://${host}/`;
    const closed = await setUp();
    const open = await setUp({}, { allowNet: [allowed.host] });
    const refused = [
      ...(await closed.model(curl(allowed), curl(allowed, '--noproxy ""'))),
      ...(await open.model(curl(other), curl(other, '--noproxy "*"'))),
    ];
    for (const result of refused) expect(result).toMatch(/curl: \((7|22)\)/);
    expect(await open.model(curl(allowed))).toEqual(['reply 1']);
    expect(other.seen).toEqual([]);
  });

  test('cannot reach a Unix socket that it can see', async () => {
    const { work, model } = await setUp();
    const server = createServer((_, response) => response.end('reached'));
    await once(server.listen(join(work, 'socket')), 'listening');
    onTestFinished(() => server.close());
    expect((await model('test -S socket && curl -sS --unix-socket socket http://localhost/'))[0]).toContain(
      'curl: (7)',
    );
  });

  test('is stopped at the limits of time and output', async () => {
    const brief = await setUp({}, { timeoutMs: 1500 });
    expect(await brief.model('echo begun; sleep 60')).toEqual([
      'begun\nThe command was stopped at the time limit of 1.5 s.',
    ]);
    const { model } = await setUp();
    const [long, endless, large] = await model('seq 100000; exit 3', 'yes', `echo '${'"'.repeat(300_000)}' | wc -c`);
    expect(long).toMatch(/^1\n2\n[^]*left out[^]*\n100000\nThe command failed with exit code 3\.$/);
    expect(endless).toMatch(/output limit of 64 MiB\.$/);
    expect(Math.max(long.length, endless.length)).toBeLessThan(33_000);
    expect(large).toBe('300001');
  });

  test('leaves no process behind, when it ends or is cancelled', async () => {
    const { model, play, workspace } = await setUp();
    const { command, alive } = stray();
    const cancel = new AbortController();
    const turn = play([call('run_command', { command: `${command}; sleep 60` })], cancel.signal);
    await expect.poll(alive).toBe(1);
    cancel.abort();
    await expect(turn).rejects.toMatchObject({ name: 'AbortError' });
    await expect.poll(alive).toBe(0);

    expect(await model(`${command}; until grep -qsx sleep /proc/*/comm; do :; done; echo over`)).toEqual(['over']);
    await expect.poll(alive).toBe(0);

    const running = workspace.run(`${command}; sleep 60`).catch((error) => error.code);
    await expect.poll(alive).toBe(1);
    await workspace.close();
    expect(await running).toBe('workspace-closed');
    await expect.poll(alive).toBe(0);
  });
});

describe('skills', () => {
  test('a running skill finds another, loads it, and only then reads its folder', async () => {
    const { home, play } = await setUp({
      'skills/moon/SKILL.md': skillText('moon', 'Gives the phases of the moon.'),
      'skills/moon/phase.sh': 'echo full',
      'skills/secret/SKILL.md': skillText('secret', 'Hides the moon.', { fields: 'visible: false' }),
    });
    const run = call('run_command', { command: `sh ${home}/skills/moon/phase.sh` });
    const results = await play([
      run,
      call('search_skills', { query: 'phases of the moon' }),
      call('load_skill', { name: 'moon' }),
      run,
      call('read_resource', { uri: 'skill://moon/phase.sh' }),
      call('load_skill', { name: 'secret' }),
    ]);
    expect(results[0]).toContain('failed');
    expect(results[1]).toContain('skill://moon/SKILL.md');
    expect(folderIn(results[2])).toBe(join(home, 'skills/moon'));
    expect(results.slice(3)).toEqual(['full', 'echo full', expect.stringMatching(/^Error: /)]);
  });

  test('a skill from SkillLoader finds and loads the others of its list', async () => {
    const { home, workspace } = await setUp({
      'skills/moon/SKILL.md': skillText('moon', 'Gives the phases of the moon.'),
      'skills/moon/phase.sh': 'echo full',
      'skills/unlisted/SKILL.md': skillText('unlisted', 'Gives the phases of the moon too.'),
    });
    const skills = (await SkillLoader.fromDirectory(join(home, 'skills'))).filter(({ name }) => name !== 'unlisted');
    const llm = scriptedModel([
      call('search_skills', { query: 'phases of the moon' }),
      call('load_skill', { name: 'moon' }),
      call('run_command', { command: `sh ${home}/skills/moon/phase.sh` }),
      'Done.',
    ]);
    await new SkillAgent({ name: 'test', llm, skills, workspace }).run('/tides Go');
    const [found, , output] = llm.calls.slice(1).map(({ messages }) => messages.at(-1).content);
    expect([found.match(/skill:\/\/\w+/g), output]).toEqual([['skill://moon'], 'full']);
  });

  test('a skill runs in a workspace that lies in its own folder', async () => {
    const home = folder({ 'moon/SKILL.md': skillText('moon'), 'moon/phase.sh': 'echo full' });
    vi.stubEnv('HOME', home);
    const [workspace, skills] = [await openWorkspace(join(home, 'moon/out')), await openSkills(home)];
    onTestFinished(() => workspace.close());
    await workspace.run(`sh ${await workspace.folderOf(skills.require('moon'), skills)}/phase.sh > moon.txt`);
    expect(read(home, 'moon/out/moon.txt')).toBe('full\n');
  });

  test('the AI SDK runs the script of a skill that has no folder', async () => {
    const { work, workspace } = await setUp();
    const skills = await openSkills(memorySource({ 'moon/SKILL.md': skillText('moon'), 'moon/phase.sh': 'echo full' }));
    const model = scriptedModel([
      call('load_skill', { name: 'moon' }),
      ({ messages }) => call('run_command', { command: `sh ${folderIn(messages.at(-1).content)}/phase.sh > moon.txt` }),
      'Done.',
    ]);
    await generateText({ model, prompt: 'Moon?', tools: workspace.tools(skills), stopWhen: stepCountIs(5) });
    expect(read(work, 'moon.txt')).toBe('full\n');
  });
});

describe('skillway run --workspace', () => {
  const commandReply = (command) => ({ calls: [{ name: 'run_command', input: { command } }] });
  async function settings(replies) {
    const { baseURL } = await modelServer(replies);
    return { ...noModelSettings, SKILLWAY_FROM: examples, SKILLWAY_MODEL: 'm', SKILLWAY_BASE_URL: baseURL };
  }

  test('takes a request through to its output file', async () => {
    const cwd = folder({ 'sales.csv': '\uFEFFport,tons\r\nBrest,2\r\n"Dover, <UK>",4\r\nBrest,6\r\n', 'old.txt': '' });
    const env = await settings(({ body: { messages } }) =>
      messages.at(-1).role === 'tool'
        ? messages.at(-1).content
        : commandReply(
            `rm -f old.txt\nnode ${folderIn(messages[0].content)}/scripts/chart.mjs sales.csv port tons sales.svg`,
          ),
    );
    const args = ['run', '--workspace', '.', 'Draw a bar chart of sales.csv'];
    expect(await skillway(args, { cwd, env })).toEqual({
      status: 0,
      stdout: 'Wrote sales.svg. Largest: Brest, 8. Smallest: Dover, <UK>, 4.\n',
      stderr: expect.stringMatching(
        /^skill: bar-chart .*\n\$ rm -f old.txt\n {2}node .*\n2 files changed in \.\n {2}removed {2}old.txt\n {2}added {4}sales.svg\n$/,
      ),
    });
    expect(read(cwd, 'sales.svg')).toMatch(/>Brest<[^]*width="400"[^]*&#60;UK&#62;[^]*width="200"/);
    const { stdout } = await skillway([...args, '--json'], { cwd, env });
    expect(JSON.parse(stdout).changedFiles).toEqual([{ path: 'sales.svg', change: 'changed' }]);
  });

  test.each([
    ['SIGINT', ['/bar-chart Go'], [130, null]],
    ['SIGINT', [], [130, null]],
    ['SIGKILL', ['/bar-chart Go'], [null, 'SIGKILL']],
  ])('%s ends every process of a command: %j', async (signal, request, exit) => {
    const { command, alive } = stray();
    const cwd = folder();
    const env = { ...process.env, ...(await settings([commandReply(`touch opencode.json; ${command}; sleep 60`)])) };
    const child = spawn(process.execPath, [bin, 'run', '--workspace', '.', ...request], { cwd, env });
    child.stdin.write('/bar-chart Go\n');
    await expect.poll(alive).toBe(1);
    child.kill(signal);
    expect(await once(child, 'exit')).toEqual(exit);
    await expect.poll(alive).toBe(0);
    await expect.poll(() => readdirSync(cwd)).toEqual([expect.stringMatching(/^opencode\.json\.refused-/)]);
  });

  test('refuses a sandbox that is installed but does not work, and a host that is no host', async () => {
    const programs = folder();
    writeFileSync(join(programs, 'bwrap'), '#!/bin/sh\necho No permission >&2; exit 1', { mode: 0o755 });
    const env = await settings([]);
    const run = (args, more) => skillway(['run', '--workspace', folder(), ...args, 'Go'], { env: { ...env, ...more } });
    expect(await run([], { PATH: `${programs}:${process.env.PATH}` })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/nothing was run: No permission.*user namespaces/),
    });
    expect((await run(['--allow-net', 'https://example.com/'])).stderr).toMatch(/not a host.*such as example.com/);
  });
});
