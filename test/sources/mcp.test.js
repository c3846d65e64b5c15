import { memorySource, openSkills } from 'skillway';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { bySkill, httpServer, mcpServer, privateKey } from '../client/servers.js';
import { serve } from '../server/faces.js';
import { codesOf, idsOf, opened } from '../support/catalog.js';
import { folder, skillText } from '../support/folders.js';
import { git } from '../support/git.js';
import { describeSource } from './contract.js';

afterEach(() => vi.unstubAllEnvs());

const tides = () => ({
  'SKILL.md': skillText('tides', 'Finds high water.', { fields: 'allowed-tools: Bash' }),
  'a.md': 'one',
});
const textOf = async (skills, path) => Buffer.from(await skills.read('tides', path)).toString();

describeSource('our own MCP server', async (files) => {
  const memory = memorySource(files);
  const skills = await opened(memory);
  const { url } = await serve({ skills }).listen({ port: 0 });
  function update(next) {
    memory.replace(next);
    return skills.refresh();
  }
  return { source: url, update };
});

it.each(['/mcp', '/.well-known/agent-skills/index.json'])(
  'takes an ignored but tracked file from our %s',
  async (path) => {
    const root = folder({ ...tides(), '.gitignore': '*.csv', 'ports.csv': 'tracked', 'mine.csv': 'private' });
    git(root, 'init', '-q');
    git(root, 'add', '--force', 'ports.csv');
    const { url } = await serve({ skills: root }).listen({ port: 0 });
    const skills = await opened(new URL(path, url).href);
    expect((await skills.paths('tides')).filter((each) => each.endsWith('.csv'))).toEqual(['ports.csv']);
  },
);

describe.each(['extension', 'manifest'])('by the %s', (kind) => {
  describeSource('an MCP server', async (files) => {
    const server = await mcpServer(kind, bySkill(files));
    return { source: server.url, update: (next) => (server.skills = bySkill(next)) };
  });

  it('reads a file only when it is needed, shows the origin and grants no tools', async () => {
    const server = await mcpServer(kind, { tides: tides() });
    const skills = await opened(server.url);
    expect(await skills.search('high water')).toHaveLength(1);
    expect(server.reads).toEqual([]);
    expect(await skills.load('tides')).toMatchObject({ origin: new URL(server.url).origin, allowedTools: [] });
    expect(server.reads).not.toContain('skill://tides/a.md');
    const { revision } = skills;
    await skills.refresh();
    expect(skills.revision).toBe(revision);
  });

  it('catches up by itself with a file that changed since the listing', async () => {
    const server = await mcpServer(kind, { tides: tides() });
    const skills = await opened(server.url);
    await skills.paths('tides');
    server.skills.tides['a.md'] = 'two';
    expect(await textOf(skills, 'a.md')).toBe('two');
  });

  it('gives no private key, whatever its name, and lists it no more once it has seen it', async () => {
    const skills = await opened((await mcpServer(kind, { tides: { ...tides(), deploy: privateKey } })).url);
    await expect(textOf(skills, 'deploy')).rejects.toThrow('private key');
    await skills.refresh();
    expect([await skills.paths('tides'), codesOf(skills)]).toEqual([['SKILL.md', 'a.md'], ['key-file']]);
  });

  it('gives no file that fails its digest', async () => {
    const server = await mcpServer(kind, { tides: tides() }, (_, __, { uri }) =>
      uri?.endsWith('a.md') ? { contents: [{ uri, text: 'eno' }] } : undefined,
    );
    await expect(textOf(await opened(server.url), 'a.md')).rejects.toMatchObject({ code: 'digest-mismatch' });
  });

  it('serves what it holds while the server is down, says so, and recovers', async () => {
    const server = await mcpServer(kind, { tides: tides() });
    vi.stubEnv('SKILLWAY_REFRESH_SECONDS', '0.05');
    const skills = await opened(server.url, { watch: true });
    const { body } = await skills.load('tides');
    await server.stop();
    await expect.poll(() => codesOf(skills)).toEqual(['source-down']);
    expect((await skills.load('tides')).body).toBe(body);
    await expect(textOf(skills, 'a.md')).rejects.toMatchObject({ code: 'unreachable' });
    await server.start();
    await expect.poll(() => skills.healthy).toBe(true);
    expect(await textOf(skills, 'a.md')).toBe('one');
  });
});

it("keeps the server's ids for skills that share a name", async () => {
  const server = await mcpServer('extension', { 'coast/tides': tides(), tides: { ...tides(), 'a.md': 'bare' } });
  const skills = await opened(server.url);
  expect([idsOf(skills), await textOf(skills, 'a.md')]).toEqual([['coast/tides', 'tides'], 'bare']);
});

it('loads the other skills when one entry is bad', async () => {
  const server = await mcpServer('extension', { tides: tides(), bad: { ...tides(), '../x': '' } });
  const skills = await opened(server.url);
  expect([idsOf(skills), codesOf(skills)]).toEqual([['tides'], ['unsafe-path']]);
});

it('reads the main file where the listed description is only the start of a block', async () => {
  const server = await mcpServer('manifest', { tides: tides() }, (method, result) =>
    method === 'resources/list' ? { resources: [{ ...result.resources[0], description: '>-' }] } : undefined,
  );
  expect((await opened(server.url)).get('tides').description).toBe('Finds high water.');
});

it('finds a server at any path, and gives a token only to the origin that it is bound to', async () => {
  const [ours, other] = [await mcpServer('manifest', { tides: tides() }), await mcpServer('manifest', {})];
  vi.stubEnv('SKILLWAY_TOKEN', 'unbound');
  vi.stubEnv('SKILLWAY_TOKEN_WORK', 'hush');
  vi.stubEnv('SKILLWAY_TOKEN_WORK_ORIGIN', ours.url);
  expect(idsOf(await opened([ours.url.replace('/mcp', '/rpc'), other.url]))).toEqual(['tides']);
  const sent = ({ requests }) => [...new Set(requests.map(({ authorization }) => authorization))];
  expect([sent(ours), sent(other)]).toEqual([['Bearer hush'], [undefined]]);
});

it.each([
  [200, 'is no MCP server, web index or git repository'],
  [401, 'SKILLWAY_TOKEN_ORIGIN'],
])('says what to do about a site that answers everything with %i', async (status, words) => {
  const { url } = await httpServer((_, response) => response.writeHead(status).end('<html>'));
  const { message, hint } = await openSkills(url).catch((error) => error);
  expect(message + hint).toContain(words);
});

it('refuses a main file over its limit, by the size that the server lists', async () => {
  const big = { 'SKILL.md': skillText('big', 'Is large.', { body: 'x'.repeat(4 << 20) }) };
  const server = await mcpServer('manifest', { tides: tides(), big: { 'SKILL.md': skillText('big') } });
  const skills = await opened(server.url);
  server.skills.big = big;
  await expect(skills.load('big')).rejects.toThrow('4 MiB');
  expect(await textOf(skills, 'a.md')).toBe('one');
});
