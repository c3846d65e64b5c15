// The routes and methods are read from the running server, so one that is added is walked without a change here, and
// one whose parameters are not known here fails the test.
import { join } from 'node:path';
import { Server } from '@modelcontextprotocol/server';
import { Hono } from 'hono';
import { expect, onTestFinished, test, vi } from 'vitest';
import { eras, rpc } from '../server/faces.js';
import { folder } from '../support/folders.js';
import { ask, bearer, company, get, SECRET, tokens } from './company.js';

const OPEN_ROUTES = [
  '/',
  '/:page{(?:skills|problems|usage|connect)}',
  '/console/:file',
  '/healthz',
  '/.well-known/oauth-protected-resource/*',
];
const VERBS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];
const QUERY = '?q=payroll&url=http://skills.test';
/** The secret skill, and a near miss that would earn a suggestion. */
const NAMES = ['payroll', 'payrol'];
const PATH_VALUES = {
  name: NAMES,
  path: ['SKILL.md', 'rates.md'],
  file: ['payroll.tar.gz', 'index.html'],
  page: ['problems'],
};

const uris = [
  ...NAMES.flatMap((name) =>
    ['', '/SKILL.md', '/_manifest', '/rates.md', '/rate.md'].map((end) => `skill://${name}${end}`),
  ),
  'doc://books',
  'doc://books/1',
  'prompt://catalog',
  'prompt://audit/PROMPT.md',
].map((uri) => ({ uri }));
const pages = [{}, { cursor: 'skills.1.0.payroll' }];
const completion = (ref, name, context) => ({ ref, argument: { name, value: '' }, context });
const files = { type: 'ref/resource', uri: 'skill://{skill}/{+path}' };

const TOOL_INPUTS = {
  search_skills: [{ query: 'run the monthly payroll' }],
  load_skill: [...NAMES, 'skill://payroll/SKILL.md'].map((name) => ({ name })),
  read_resource: uris,
  list_resources: pages,
  list_prompts: [{}],
  get_prompt: [{ name: 'audit' }],
  search_tools: [{ query: 'ledger' }],
  call_tool: [{ name: 'ledger' }, { name: 'load_skill', arguments: { name: 'payroll' } }],
  open_hours: [{}],
  ledger: [{}],
};
const PARAMS = {
  ping: [{}],
  initialize: [{ protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'walk', version: '1' } }],
  'server/discover': [{}],
  'logging/setLevel': [{ level: 'debug' }],
  'subscriptions/listen': [{ notifications: { resourceSubscriptions: ['skill://payroll/SKILL.md'] } }],
  'tools/list': [{}],
  'tools/call': Object.entries(TOOL_INPUTS).flatMap(([name, all]) => all.map((input) => ({ name, arguments: input }))),
  'prompts/list': [{}],
  'prompts/get': [{ name: 'audit' }, ...NAMES.map((name) => ({ name: 'skill', arguments: { name } }))],
  'resources/list': pages,
  'resources/templates/list': [{}],
  'resources/read': uris,
  'resources/subscribe': uris,
  'resources/unsubscribe': uris,
  'resources/directory/read': uris,
  'skills/list': pages,
  'skills/get': uris,
  'completion/complete': [
    completion({ type: 'ref/prompt', name: 'skill' }, 'name'),
    completion({ type: 'ref/prompt', name: 'audit' }, 'topic'),
    completion({ type: 'ref/resource', uri: 'doc://books/{key}' }, 'key'),
    completion(files, 'skill'),
    completion(files, 'path', { arguments: { skill: 'payroll' } }),
  ],
};

/** The server, with every route that it has mounted and every method that it has a handler for. */
async function surveyed(options) {
  const mounting = vi.spyOn(Hono.prototype, 'route');
  const handling = vi.spyOn(Server.prototype, 'setRequestHandler');
  onTestFinished(() => vi.restoreAllMocks());
  const real = await company(options);
  await get(real.url, '/healthz');
  await ask(real.url, tokens.finance, 'server/discover');
  const app = mounting.mock.contexts.at(-1);
  const routes = [...new Set(app.routes.map(({ path }) => path))];
  // The SDK's HTTP handler answers this one itself.
  const methods = [...new Set(['subscriptions/listen', ...handling.mock.calls.map(([method]) => method)])];
  return { ...real, routes, methods };
}

function pathsOf(route) {
  const [parameter, name] = /:(\w+)(?:\{.*?\})?/.exec(route) ?? [];
  if (!parameter) return [route.replace('*', 'mcp')];
  return PATH_VALUES[name].flatMap((value) => pathsOf(route.replace(parameter, value)));
}

function requestsTo({ routes, methods }) {
  const web = routes.flatMap((route) =>
    pathsOf(route).flatMap((path) =>
      VERBS.map((method) => ({
        label: route,
        path: path + QUERY,
        init: { method, headers: { accept: 'text/event-stream' } },
      })),
    ),
  );
  const mcp = methods.flatMap((method) =>
    PARAMS[method].flatMap((params) => {
      const [legacy, modern] = eras.map((era) => rpc(era, method, params));
      const batch = { ...legacy, body: `[${legacy.body}]` };
      const ways = [
        ['/mcp', legacy],
        ['/mcp', modern],
        ['/mcp', batch],
        ['/mcp/?in-the-app', modern],
      ];
      return ways.map(([path, init]) => ({ label: method, path, init }));
    }),
  );
  return [...web, ...mcp];
}

async function answerTo(url, { path, init }, token) {
  const leaving = new AbortController();
  const headers = { ...init.headers, ...bearer(token) };
  const response = await fetch(new URL(path, url), { ...init, headers, signal: leaving.signal });
  const isStream = response.body && response.headers.get('content-type')?.includes('event-stream');
  const isEndless = isStream && (init.method === 'GET' || init.body.includes('subscriptions/listen'));
  const body = isEndless
    ? Buffer.from((await response.body.getReader().read()).value).toString()
    : await response.text();
  leaving.abort();
  const { date: _, 'mcp-session-id': __, ...rest } = Object.fromEntries(response.headers);
  return { status: response.status, headers: rest, body };
}

test('every route and method, with no token, a bad one, and one from another group', { timeout: 120_000 }, async () => {
  const options = () => ({ toolSearch: 'bm25', promptTools: true, usage: join(folder(), 'usage.jsonl') });
  const real = await surveyed(options());
  const { url: bare } = await company({ ...options(), secrets: false });
  expect(real.routes).toEqual(expect.arrayContaining([...OPEN_ROUTES, '/mcp', '/llms.txt', '/api/console/usage']));
  expect(real.methods.toSorted()).toEqual(Object.keys(PARAMS).toSorted());
  const { tools } = (await (await ask(real.url, tokens.finance)).json()).result;
  expect(Object.keys(TOOL_INPUTS)).toEqual(expect.arrayContaining(tools.map(({ name }) => name)));

  const revealing = new Set();
  for (const request of requestsTo(real)) {
    const what = `${request.init.method} ${request.path} ${request.init.body ?? ''}`;
    // Finance goes first, so that whatever the server keeps of an answer is there to leak.
    if ((await answerTo(real.url, request, tokens.finance)).body.includes(SECRET)) revealing.add(request.label);

    for (const token of [undefined, 'not-a-token-0123456789']) {
      const { status, headers, body } = await answerTo(real.url, request, token);
      expect(body, what).not.toMatch(new RegExp(`${SECRET}|green tea`));
      if (!OPEN_ROUTES.includes(request.label))
        expect([status, headers['www-authenticate']], what).toEqual([401, expect.stringMatching(/^Bearer /)]);
    }

    const outsider = await answerTo(real.url, request, tokens.support);
    expect(outsider, what).toEqual(await answerTo(bare, request, tokens.support));
    expect(outsider.status, what).toBeLessThan(500);
    expect(outsider.body, what).not.toContain('"cacheScope":"public"');
    if (outsider.headers.etag) expect(outsider.headers['cache-control'], what).toContain('private');
  }
  // The same requests do reach the secrets, for a caller who may see them.
  expect([...revealing]).toEqual(
    expect.arrayContaining([
      '/llms.txt',
      '/api/search',
      '/api/skills/:name',
      '/api/console/problems',
      'completion/complete',
      'tools/list',
      'tools/call',
      'prompts/list',
      'prompts/get',
      'skills/list',
      'skills/get',
      'resources/list',
      'resources/templates/list',
      'resources/read',
      'resources/directory/read',
    ]),
  );
});
