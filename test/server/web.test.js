import { chmodSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { extract } from 'tar';
import { expect, it } from 'vitest';
import { digestOf, treeOf } from '../client/servers.js';
import { opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { serve } from './faces.js';

const INDEX = '/.well-known/agent-skills/index.json';
const TOKEN = 'fakefakefakefake1';
const tides = {
  'SKILL.md': skillText('tides', 'Finds high water for a harbour.'),
  'notes/50% é#.md': 'a\r\n',
  [`${'long'.repeat(30)}.md`]: 'long',
  'page.html': '<script></script>',
};
const files = {
  ...Object.fromEntries(Object.entries(tides).map(([path, text]) => [`tides/${path}`, text])),
  'tides/.env': 'SECRET=1',
  'code/review/SKILL.md': skillText('review', '"Reads [code](x).\\n## <b>Now"'),
  'maths/review/SKILL.md': skillText('review', 'Checks proofs.'),
  'deploy/SKILL.md': skillText('deploy', 'Ships a release.', { fields: 'disable-model-invocation: true' }),
};

/** Gives a `fetch` for the paths of a server. */
function siteOf(options) {
  const server = serve(options);
  const headers = { authorization: `Bearer ${TOKEN}` };
  return (path, init) =>
    server.fetch(
      new Request(new URL(path, 'http://localhost'), { ...init, headers: { ...headers, ...init?.headers } }),
    );
}

async function setUp(options) {
  const root = folder(files);
  chmodSync(join(root, 'tides/page.html'), 0o755);
  const get = siteOf({ skills: await opened(root), ...options });
  return { root, get, json: async (path) => (await get(path)).json() };
}

it('indexes every skill under a plain name, with the digest of its download', async () => {
  const { get, json } = await setUp();
  const { $schema, skills } = await json(INDEX);
  expect($schema).toBe('https://schemas.agentskills.io/discovery/0.2.0/schema.json');
  expect(skills.map(({ name, type }) => `${name} ${type}`)).toEqual([
    'deploy skill-md',
    'maths-review skill-md',
    'review skill-md',
    'tides archive',
  ]);
  for (const index of [INDEX, `/skills/tides${INDEX}`, `/skills/maths-review${INDEX}`]) {
    for (const { url, digest } of (await json(index)).skills) {
      expect(digestOf(Buffer.from(await (await get(new URL(url, `http://localhost${index}`))).arrayBuffer()))).toBe(
        digest,
      );
    }
  }
  expect(await (await get('/.well-known/agent-skills/maths-review/SKILL.md')).text()).toContain('name: "maths-review"');
});

it('makes archives that hold the files, and depend on nothing else', async () => {
  const [one, two] = [await setUp(), await setUp()];
  utimesSync(join(two.root, 'tides/page.html'), 1, 1);
  const archiveOf = async ({ get }) =>
    Buffer.from(await (await get('/.well-known/agent-skills/tides.tar.gz')).arrayBuffer());
  const archive = await archiveOf(one);
  expect(await archiveOf(two)).toEqual(archive);
  const cwd = folder();
  extract({ file: join(folder({ archive }), 'archive'), cwd, sync: true, strict: true });
  expect(treeOf(cwd)).toEqual(tides);
  expect(statSync(join(cwd, 'page.html')).mode & 0o100).toBe(0o100);

  await one.json(INDEX);
  writeFiles(one.root, { 'tides/page.html': 'edited' });
  expect((await one.json(INDEX)).skills.at(-1).digest).toBe(digestOf(await archiveOf(one)));
});

it('makes an archive of fixed bytes, whatever the sizes of its files', async () => {
  const sizes = [0, 1, 511, 512, 65_534, 65_535, 65_536, 200_000];
  const content = { 'SKILL.md': skillText('sizes'), ...Object.fromEntries(sizes.map((n) => [`f${n}`, 'x'.repeat(n)])) };
  const skills = await opened(folder(content));
  const response = await siteOf({ skills })('/.well-known/agent-skills/sizes.tar.gz');
  const archive = Buffer.from(await response.arrayBuffer());
  expect(response.headers.get('content-length')).toBe(`${archive.length}`);
  expect(response.headers.get('etag')).toBe(`"${digestOf(archive)}"`);
  // Installers hold on to digests, so another value here has everyone download every skill again.
  expect(digestOf(archive)).toBe('sha256:d075ea529b04adf9015c66855c081eb0b545608596f5c2edbe9dd266c5c7ffb5');
  const cwd = folder();
  extract({ file: join(folder({ tar: gunzipSync(archive) }), 'tar'), cwd, sync: true, strict: true });
  expect(treeOf(cwd)).toEqual(content);
});

it('gives models one line a skill, and no manual-only skill', async () => {
  const { get, json } = await setUp();
  expect((await (await get('/llms.txt')).text()).split('## Skills\n\n')[1].split('\n')).toEqual([
    '- [maths/review](/.well-known/agent-skills/maths-review/SKILL.md): Checks proofs.',
    '- [review](/.well-known/agent-skills/review/SKILL.md): Reads \\[code\\](x). ## \\<b>Now',
    '- [tides](/.well-known/agent-skills/tides/SKILL.md): Finds high water for a harbour.',
    '',
  ]);
  for (const query of ['ships release', '/deploy'])
    expect(await json(`/api/search?q=${query}`)).toMatchObject({
      results: [],
      suggestions: [],
      decision: { method: 'none' },
    });
});

it('goes on from a cursor whose skill has gone', async () => {
  const { json } = await setUp();
  expect((await json('/api/skills?cursor=pottery')).skills.map(({ id }) => id)).toEqual(['review', 'tides']);
  expect(await json('/api/skills?cursor=zither')).toEqual({ skills: [], total: 4 });
});

it('lists in pages, searches and reads, without a path of this machine', async () => {
  const { root, get, json } = await setUp();
  const first = await json('/api/skills?limit=2');
  const second = await json(`/api/skills?limit=2&cursor=${first.nextCursor}`);
  expect([...first.skills, ...second.skills].map(({ id }) => id)).toEqual([
    'deploy',
    'maths/review',
    'review',
    'tides',
  ]);
  expect([first.total, second.nextCursor]).toEqual([4, undefined]);

  const found = await json('/api/search?q=high+water+in+the+harbour');
  expect(found.results[0]).toMatchObject({
    id: 'tides',
    score: expect.any(Number),
    matchedWords: expect.arrayContaining(['water']),
  });
  expect(found.decision).toEqual({ method: 'rule', skill: 'tides' });

  const skill = await json(first.skills[1].href);
  expect(skill).toMatchObject({ id: 'maths/review', body: '\n# Steps\n\nDo it.\n' });
  expect(await json('/api/skills/maths%2Freview')).toEqual(skill);
  const listed = await json('/api/skills/tides/files');
  expect(listed.files).toHaveLength(4);
  for (const { path, digest } of listed.files) {
    const text = await (
      await get(`/api/skills/tides/files/${path.split('/').map(encodeURIComponent).join('/')}`)
    ).text();
    expect([text, digest]).toEqual([tides[path], digestOf(tides[path])]);
  }
  expect(JSON.stringify([first, found, skill, listed])).not.toContain(root);
});

const routes = [
  `/skills/tides${INDEX}`,
  '/.well-known/agent-skills/tides.tar.gz',
  '/.well-known/agent-skills/tides/page.html',
  '/api/skills/tides',
  '/api/skills/tides/files',
  '/api/skills/tides/files/page.html',
];
const lists = [INDEX, '/llms.txt', '/api/skills', '/api/search?q=water'];

it.each([...routes, ...lists])('answers HEAD and If-None-Match at %s, and lets nothing run', async (path) => {
  const { get } = await setUp();
  const head = await get(path, { method: 'HEAD' });
  expect([head.status, await head.text()]).toEqual([200, '']);
  expect(head.headers.get('content-security-policy')).toContain('sandbox');
  expect((await get(path, { headers: { 'if-none-match': head.headers.get('etag') } })).status).toBe(304);
  expect((await get(path, { headers: { 'if-none-match': '"other"' } })).status).toBe(200);
});

it('has no trace of a skill that the caller may not see', async () => {
  const policy = { version: 1, rules: [{ groups: '*', skills: ['deploy', 'review', 'maths/review'] }] };
  const { get } = await setUp({ tokens: TOKEN, policy });
  expect(await (await get('/llms.txt')).text()).toContain('maths/review');
  for (const path of routes) expect((await get(path)).status, path).toBe(404);
  for (const path of [...lists, '/api/skills/tide'])
    expect(await (await get(path)).text(), path).not.toContain('tides');
});

it.each([
  ['/api/skills?limit=0', 400],
  ['/api/search?q=a&limit=many', 400],
  ['/api/search', 400],
  ['/api/skills/tides/files/.env', 404],
  ['/api/skills/tides/files/..%2Freview%2FSKILL.md', 404],
  ['/api/skills/tides/files/%00', 404],
  ['/api/skills/%E0%A4', 404],
])('refuses %s', async (path, status) => {
  const response = await (await setUp()).get(path);
  expect([response.status, (await response.json()).error.message]).toEqual([status, expect.any(String)]);
});
