import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, serveCommand } from '../server/faces.js';
import { skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';
import { ask, get, policy, sharedFiles, signedIn, tokens } from './company.js';
import { AUDIENCE, startIssuer } from './issuer.js';

const library = () => folder({ ...sharedFiles, 'finance/payroll/SKILL.md': skillText('payroll') });
const saved = (content) => join(folder({ file: content }), 'file');
const idsAt = async (url, token) => (await (await get(url, '/api/skills', token)).json()).skills.map(({ id }) => id);

test('the console is named first, and its page needs no token', async () => {
  const { stderr, url } = await serveCommand([library()], { SKILLWAY_TOKENS: tokens.support });
  const page = await fetch(/http:\S+/.exec(stderr)[0]);
  expect([page.status, page.headers.get('content-type')]).toEqual([200, 'text/html; charset=utf-8']);
  expect([(await ask(url)).status, (await ask(url, tokens.support)).status]).toEqual([401, 200]);
  expect(stderr).not.toContain(tokens.support);
  expect(stderr).toMatch(/claude mcp add --transport http skillway .*\n.*codex mcp add skillway /);
});

test.each(['flags', 'variables'])('a team server is set up by %s', async (way) => {
  const issuer = await startIssuer();
  const settings = Object.entries({
    'tokens-file': saved(`${tokens.support} helpdesk support`),
    policy: saved(JSON.stringify(policy)),
    issuer: issuer.url,
    'public-url': AUDIENCE,
    'groups-claim': 'roles',
    'rate-limit': '1',
  });
  const flags = settings.flatMap(([name, value]) => [`--${name}`, value]);
  const env = Object.fromEntries(
    settings.map(([name, value]) => [`SKILLWAY_${name.toUpperCase().replace('-', '_')}`, value]),
  );
  const { url } = await (way === 'flags' ? serveCommand([library(), ...flags]) : serveCommand([library()], env));
  expect(await idsAt(url, tokens.support)).toEqual(['tea']);
  expect(await idsAt(url, await issuer.sign({ roles: ['finance'] }))).toEqual(['payroll', 'tea']);
  expect((await ask(url, tokens.support)).status).toBe(429);
});

test('a server in code is held to the same settings', async () => {
  const framework = new URL('../../dist/framework/index.js', import.meta.url).href;
  const code = `import { FrontMcp } from '${framework}';
const tools = ['open_hours', 'ledger'].map((name) => ({ name, handler: () => ({ content: [] }) }));
@FrontMcp({ info: { name: 'shop', version: '1' }, tools })
export default class Shop {}`;
  const module = join(folder({ 'server.mts': code }), 'server.mts');
  const args = [module, library(), '--policy', saved(JSON.stringify(policy))];
  const { url } = await serveCommand(args, { SKILLWAY_TOKENS: `${tokens.support} helpdesk support` });
  expect(await idsAt(url, tokens.support)).toEqual(['tea']);
  const { tools } = await (await signedIn(url, tokens.support)).listTools();
  expect(tools.slice(4).map(({ name }) => name)).toEqual(['open_hours']);
});

test.each([
  [[], {}, 1, []],
  [['--keep-queries'], {}, 1, [{ query: 'tune a harp', count: 1 }]],
  [['--no-usage'], {}, 0, []],
  [[], { SKILLWAY_USAGE: '' }, 1, []],
  [[], { SKILLWAY_USAGE: 'off' }, 0, []],
])('after serve %j with %j, stats shows %i load', async (args, env, loaded, queries) => {
  const root = library();
  const { url, child, exited } = await serveCommand([root, ...args], env);
  const client = await signedIn(url);
  await call(client, 'load_skill', { name: 'tea' });
  await call(client, 'search_skills', { query: 'tune a harp' });
  child.kill();
  await exited;
  const report = JSON.parse((await skillway(['stats', '--from', root, '--json'])).stdout);
  expect(report).toMatchObject({ totals: { loaded, unanswered: loaded }, unanswered: { items: queries } });
});

test('with --log json, every line is an entry', async () => {
  const { url, child, exited, stderr } = await serveCommand([library(), '--log', 'json']);
  let lines = stderr;
  child.stderr.on('data', (chunk) => (lines += chunk));
  await ask(url);
  child.kill();
  await exited;
  const events = lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).event);
  expect(events).toEqual(['listening', 'not-loaded', 'serving', 'request']);
});

test.each([
  [['--http', '--policy', 'gone.yaml'], { SKILLWAY_TOKENS: tokens.support }, 'gone.yaml cannot be read'],
  [['--http'], { SKILLWAY_TOKENS: '' }, 'SKILLWAY_TOKENS is empty'],
  [['--http'], { SKILLWAY_RATE_LIMIT: '10/s' }, 'requests a minute'],
  [['--policy', 'policy.yaml'], {}, '--policy goes with --http'],
])('serve %j with %j exits with 2', async (args, env, words) => {
  const { status, stderr } = await skillway(['serve', '.', ...args], {
    cwd: library(),
    env: { SKILLWAY_PORT: '0', ...env },
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining(words)]);
});
