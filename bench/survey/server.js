// `skillway serve --http`, asked over loopback.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onHttp, search, skillway, using } from '../servers/drive.js';
import { DEEP, hugeText, put, queries, skillText } from './catalog.js';

/** Gives `work` a server that has finished starting, and a `probe` that only a stall can slow. */
export function withServer({ sources, size }, work) {
  return using([onHttp(skillway(...sources, '--http', '--port', '0'))], async ({ ask, url }) => {
    await ask('tools/call', search('ready'));
    await sleep(1000 + size / 10);
    await work({ ask, url, probe: () => ask('ping', {}, 'legacy') });
  });
}

const tool = (name, input) => ['tools/call', { name, arguments: input }];
const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'survey', version: '1' } };

const REQUESTS = {
  initialize: ['initialize', hello, 'legacy'],
  'server/discover': ['server/discover'],
  'tools/list': ['tools/list'],
  ...Object.fromEntries(
    Object.entries(queries).map(([kind, query]) => [`search_skills, ${kind}`, ['tools/call', search(query)]]),
  ),
  'load_skill, deep': tool('load_skill', { name: 'deep' }),
  'load_skill, 4 MiB': tool('load_skill', { name: 'huge' }),
  'load_skill, 500 files': tool('load_skill', { name: 'wide' }),
  'load_skill, misspelt': tool('load_skill', { name: 'bako-difu-12345' }),
  read_resource: tool('read_resource', { uri: 'skill://wide/references/7.md' }),
  list_resources: tool('list_resources', {}),
  'resources/list': ['resources/list'],
  'resources/templates/list': ['resources/templates/list'],
  'resources/read, 4 MiB': ['resources/read', { uri: 'skill://huge/SKILL.md' }],
  'resources/read, manifest of 500': ['resources/read', { uri: 'skill://wide/_manifest' }],
  'resources/directory/read': ['resources/directory/read', { uri: 'skill://wide/references' }],
  'skills/list': ['skills/list'],
  'skills/get': ['skills/get', { uri: 'skill://wide/SKILL.md' }],
  'prompts/list': ['prompts/list'],
  'prompts/get': ['prompts/get', { name: 'skill', arguments: { name: 'minutes' } }],
  'completion/complete': [
    'completion/complete',
    { ref: { type: 'ref/prompt', name: 'skill' }, argument: { name: 'name', value: 'mi' } },
  ],
};

export function mcp(catalog, time) {
  return withServer(catalog, async ({ ask, probe }) => {
    for (const [work, request] of Object.entries(REQUESTS)) {
      const run = () => ask(...request).catch((error) => work.endsWith('misspelt') || Promise.reject(error));
      await time(work, run, { probe });
    }
  });
}

const ROUTES = [
  '/',
  '/console/main.js',
  '/healthz',
  '/metrics',
  '/llms.txt',
  '/api/skills',
  '/api/search?q=bako',
  '/api/skills/huge',
  '/api/skills/wide/files',
  '/api/skills/wide/files/references/7.md',
  '/api/console/overview',
  '/api/console/skills/deep',
  '/api/console/skills/huge',
  '/api/console/skills/wide',
  '/api/console/search?q=bako',
  '/api/console/problems',
  '/api/console/usage',
  '/api/console/hosts?url=http://127.0.0.1/',
  '/.well-known/agent-skills/huge/SKILL.md',
  '/.well-known/agent-skills/wide.tar.gz',
  '/.well-known/agent-skills/index.json',
];

export function web(catalog, time) {
  return withServer(catalog, async ({ url, probe }) => {
    async function open(path) {
      const response = await fetch(new URL(path, url));
      if (!response.ok) throw new Error(`${path}: ${response.status}`);
      return response.body;
    }
    await time('/api/console/changes, to open', async () => (await open('/api/console/changes')).cancel(), { probe });
    for (const path of ROUTES) await time(path, async () => (await open(path)).pipeTo(new WritableStream()), { probe });
  });
}

export function edits(catalog, time) {
  return withServer(catalog, async ({ ask, probe }) => {
    const shows = async (mark) => (await ask('tools/call', search(mark))).content[0].text.includes(mark);
    for (const [work, place, textOf] of [
      ['a small one shows', DEEP, (description) => skillText('deep', description, 'Dig.')],
      ['one of 4 MiB shows', 'huge', hugeText],
    ]) {
      let mark, text;
      const prepare = () => {
        mark = Math.random()
          .toString(36)
          .replace(/[^a-z]/g, '');
        text = textOf(`Has edition${mark}.`);
      };
      async function edit() {
        put(join(catalog.own, place, 'SKILL.md'), text);
        for (let tries = 0; !(await shows(`edition${mark}`)); tries++)
          await (tries < 3000 ? sleep(10) : Promise.reject(new Error('An edit never showed.')));
      }
      await time(work, edit, { prepare, probe });
    }
  });
}
