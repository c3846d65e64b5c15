// Times every command that reads, library call, MCP method and tool, and web route, on generated catalogs of several
// sizes that also hold awkward skills, to show what grows faster than it should. Each cell is wall milliseconds: the
// first call, then the median of up to four more. In brackets is the longest that the server kept another request
// waiting meanwhile, where that was over 50 ms.
//   node bench/survey.js [SIZE…]
import { spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openSkills } from '../dist/skills/index.js';
import { generatedRequests, generatedSkills, scratch, scratchRoot } from './inputs.js';
import { onHttp, search, skillway, using } from './servers/drive.js';
import { bin, median, milliseconds } from './timing.js';

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [3, 300, 10_000, 100_000];
const words = generatedRequests(40_000).join(' ');
const chinese = '整理会议记录并列出待办事项，然后把结果翻译成英文发送给项目经理。';
const queries = { short: words.slice(0, 80), '60 KB': words.slice(0, 60_000), Chinese: chinese.repeat(20) };

function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

const putSkill = (root, place, description, body) =>
  put(
    join(root, place, 'SKILL.md'),
    `---\nname: ${place.split('/').at(-1)}\ndescription: ${description}\n---\n\n${body}\n`,
  );

function catalogOf(size) {
  const root = generatedSkills(size);
  putSkill(root, 'a/b/c/d/e/f/g/h/i/deep', 'Lies deep.', 'Dig.');
  putSkill(root, 'minutes', chinese, chinese.repeat(300));
  putSkill(root, 'huge', 'Has a 4 MiB main file.', words.slice(0, 4_100_000));
  putSkill(root, 'wide', 'Has 500 files.', 'Read them.');
  for (let n = 0; n < 499; n++) put(join(root, `wide/references/${n}.md`), words.slice(n, n + 4000));
  return root;
}

const table = {};
async function time(work, size, run, probe) {
  let [isRunning, stall] = [true, 0];
  const probing = (async () => {
    while (probe && isRunning) stall = Math.max(stall, await milliseconds(probe), await sleep(5, 0));
  })();
  const times = [await milliseconds(run)];
  while (times.length < 5 && times[0] < 1000) times.push(await milliseconds(run));
  isRunning = false;
  await probing;
  const cell = (times.length > 1 ? [times[0], median(times.slice(1))] : times)
    .map((ms) => Number(ms.toPrecision(2)))
    .join(', ');
  (table[work] ??= {})[size] = stall > 50 ? `${cell} [${Math.round(stall)}]` : cell;
}

async function commands(root, size) {
  const from = ['--from', root];
  for (const args of [
    ['list', ...from],
    ['search', queries.short, ...from],
    ['check', root],
    ['doctor', ...from],
    ['test', ...from],
    ['stats', ...from],
  ]) {
    await time(args[0], size, () => {
      if (spawnSync(process.execPath, [bin, ...args], { stdio: 'ignore' }).status > 1)
        throw new Error(`${args[0]} failed.`);
    });
  }
}

async function library(root, size) {
  await time('openSkills', size, async () => (await openSkills(root)).close());
  const skills = await openSkills(root);
  for (const [kind, query] of Object.entries(queries)) await time(`route, ${kind}`, size, () => skills.route(query));
  await time('list()', size, () => skills.list());
  await time('tools()', size, () => skills.tools());
  await time('load, 4 MiB', size, () => skills.load('huge'));
  await time('files, 500', size, () => skills.files('wide'));
  await time('refresh', size, () => skills.refresh());
  await skills.close();
}

async function server(root, size) {
  await using([onHttp(skillway(root, '--http', '--port', '0'))], async ({ ask, url }) => {
    const tool = (name, input) => ['tools/call', { name, arguments: input }];
    const requests = {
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
      'resources/read, 4 MiB': ['resources/read', { uri: 'skill://huge/SKILL.md' }],
      'resources/read, manifest of 500': ['resources/read', { uri: 'skill://wide/_manifest' }],
      'resources/directory/read': ['resources/directory/read', { uri: 'skill://wide/references' }],
      'skills/list': ['skills/list'],
      'skills/get': ['skills/get', { uri: 'skill://wide/SKILL.md' }],
      'prompts/get': ['prompts/get', { name: 'skill', arguments: { name: 'minutes' } }],
      'completion/complete': [
        'completion/complete',
        { ref: { type: 'ref/prompt', name: 'skill' }, argument: { name: 'name', value: 'mi' } },
      ],
    };
    const get = async (path) => {
      const response = await fetch(new URL(path, url));
      if (!response.ok) throw new Error(`${path}: ${response.status}`);
      for await (const _ of response.body);
    };
    const probe = () => ask('ping', {}, 'legacy');
    await ask('tools/call', search('ready'));
    await sleep(1000 + size / 10);
    for (const [work, request] of Object.entries(requests)) {
      const run = () => ask(...request).catch((error) => work.endsWith('misspelt') || Promise.reject(error));
      await time(work, size, run, probe);
    }
    const routes = [
      '/',
      '/healthz',
      '/metrics',
      '/llms.txt',
      '/api/skills',
      '/api/search?q=bako',
      '/api/skills/huge',
      '/api/skills/wide/files',
    ];
    for (const path of [...routes, '/.well-known/agent-skills/wide.tar.gz', '/.well-known/agent-skills/index.json']) {
      await time(path, size, () => get(path), probe);
    }
    for (const [name, body] of [
      ['deep', 'Dig.'],
      ['huge', words.slice(0, 4_100_000)],
    ]) {
      const shows = async (mark) => (await ask('tools/call', search(mark))).content[0].text.includes(mark);
      async function edit() {
        const mark = `edition${Math.random()
          .toString(36)
          .replace(/[^a-z]/g, '')}`;
        putSkill(root, name === 'deep' ? 'a/b/c/d/e/f/g/h/i/deep' : name, mark, body);
        for (let tries = 0; !(await shows(mark)); tries++)
          await (tries < 3000 ? sleep(10) : Promise.reject(new Error('An edit never showed.')));
      }
      await time(`an edit shows, ${name}`, size, edit, probe);
    }
  });
}

Object.assign(process.env, { HOME: scratch(), SKILLWAY_CACHE: scratch() });
try {
  for (const size of sizes) {
    const root = catalogOf(size);
    for (const part of [commands, library, server]) await part(root, size);
    rmSync(root, { recursive: true });
  }
} finally {
  console.table(table);
  rmSync(scratchRoot, { recursive: true, force: true });
}
