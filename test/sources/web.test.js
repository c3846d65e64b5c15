import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { memorySource, openSkills } from 'skillway';
import { Header } from 'tar';
import { expect, it } from 'vitest';
import { webSource } from '../../src/sources/web/index.ts';
import { digestOf, httpServer, privateKey } from '../client/servers.js';
import { webSite } from '../server/web-site.js';
import { codesOf, idsOf, manySkills, opened } from '../support/catalog.js';
import { skillText } from '../support/folders.js';
import { describeSource } from './contract.js';

const $schema = 'https://schemas.agentskills.io/discovery/0.2.0/schema.json';
const main = { path: 'SKILL.md', text: skillText('tides') };

function tar(...entries) {
  const blocks = entries.flatMap(({ text = '', ...fields }) => {
    const header = Buffer.alloc(512);
    new Header({ type: 'File', mode: 0o644, size: text.length, ...fields }).encode(header);
    return [header, Buffer.from(text), Buffer.alloc(-text.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]), { level: 1 });
}

const zip = (...entries) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        entries.map(({ path, text = '', mode = 0 }) => [path, [Buffer.from(text), { os: 3, attrs: mode * 0x10000 }]]),
      ),
    ),
  );

/** A site whose index lists `archive` as "tides", beside a sound "bread". */
function site(archive, entry = {}, answer = (response) => response.end(archive)) {
  const bread = skillText('bread');
  const skills = [
    { name: 'bread', description: 'Bakes.', type: 'skill-md', url: '/bread', digest: digestOf(bread) },
    { name: 'tides', description: 'Floods.', type: 'archive', url: 'tides', digest: digestOf(archive), ...entry },
  ];
  return httpServer(({ url }, response) => {
    if (url.endsWith('index.json')) response.end(`\ufeff${JSON.stringify({ $schema, skills })}`);
    else if (url.endsWith('tides')) answer(response);
    else response.end(bread);
  });
}

describeSource('a web index', async (files) => {
  const memory = memorySource(files);
  const skills = await opened(memory);
  function update(next) {
    memory.replace(next);
    return skills.refresh();
  }
  return { source: (await webSite(skills)).url, update };
});

it.each([tar, zip])('reads an archive, less what is excluded or ignored', async (pack) => {
  const files = { './run.sh': '#!/bin/sh\n', '.gitignore': '*.log', 'a.log': '', '.env': '', '__MACOSX/._a': '' };
  const { url } = await site(
    pack(main, ...Object.entries(files).map(([path, text]) => ({ path, text, mode: text[0] === '#' ? 0o755 : 0o644 }))),
  );
  const listed = await (await opened(url)).files('tides');
  expect(listed.map(({ path, executable }) => [path, executable])).toEqual([
    ['.gitignore', undefined],
    ['SKILL.md', undefined],
    ['run.sh', true],
  ]);
});

it.each([tar, zip])('reads and hashes a file of several megabytes whole', async (pack) => {
  const text = randomBytes(1_500_001).toString('hex');
  const skills = await opened((await site(pack(main, { path: 'long.txt', text }))).url);
  expect(digestOf(await skills.read('tides', 'long.txt'))).toBe(digestOf(text));
  expect(await skills.files('tides')).toContainEqual(expect.objectContaining({ digest: digestOf(text) }));
});

it('reads a link that stays in the skill as its target', async () => {
  const { url } = await site(tar({ path: 'a/copy.md', type: 'SymbolicLink', linkpath: '../SKILL.md' }, main));
  expect(Buffer.from(await (await opened(url)).read('tides', 'a/copy.md')).toString()).toBe(main.text);
});

function zipClaiming(size) {
  const archive = Buffer.from(zipSync({ large: randomBytes(300_000) }));
  archive.writeUInt32LE(size, archive.lastIndexOf('PK\x01\x02') + 24);
  return archive;
}

it.each(
  [
    ['digest-mismatch', tar(main), { digest: digestOf('') }],
    ['invalid-entry', tar(main), { name: '../tides' }],
    ['bad-url', tar(main), { url: 'data:,x' }],
    ['unsafe-path', tar(main, { path: '../x' })],
    ['unsafe-path', tar(main, { path: '/x' })],
    ['unsafe-path', zip(main, { path: '../x' })],
    ['link-leaves-skill', tar(main, { path: 'x', type: 'SymbolicLink', linkpath: '../../x' })],
    ['link-leaves-skill', tar(main, { path: 'x', type: 'Link', linkpath: '/x' })],
    ['link-leaves-skill', zip(main, { path: 'x', mode: 0o120777, text: '../x' })],
    ['unsafe-path', zip(main, { path: '..\\x' })],
    ['path-clash', tar(main, { path: 'a' }, { path: 'A' })],
    ['skill-too-large', tar(main, { path: 'x', size: 257 << 20 })],
    ['invalid-archive', gzipSync('x'.repeat(2048))],
    ['skill-too-large', zipClaiming(257 << 20)],
    ['invalid-archive', zipClaiming(10)],
    ['skill-too-large', tar(main, ...Array.from({ length: 10_000 }, (_, n) => ({ path: `${n}` })))],
    ['invalid-archive', tar(main).subarray(0, 60)],
    ['invalid-archive', tar(main, { path: 'x', size: 5000 })],
    ['invalid-archive', tar(main, { path: 'x', type: 'FIFO' })],
    ['invalid-archive', Buffer.from('<html>')],
    ['invalid-skill', tar({ ...main, path: 'tides/SKILL.md' })],
  ].map(([code, archive, entry]) => ({ code, archive, entry })),
)('leaves out a skill with $code, and says so', async ({ code, archive, entry }) => {
  const skills = await opened((await site(archive, entry)).url);
  expect([idsOf(skills), codesOf(skills)]).toEqual([['bread'], [code]]);
});

it('refuses a download that is too long, or stalls', async () => {
  const long = await site('', {}, (response) => response.writeHead(200, { 'content-length': 257 << 20 }).write('x'));
  expect(codesOf(await opened(long.url))).toEqual(['reply-too-large']);
  const stalled = await site('', {}, (response) => response.write('x'));
  await expect(openSkills(webSource(stalled.url, { timeout: 300 }))).rejects.toMatchObject({ code: 'timeout' });
});

it('refuses an index without digests', async () => {
  const { url } = await httpServer((_, response) => response.end('{"skills":[{"name":"a","files":["SKILL.md"]}]}'));
  await expect(openSkills(`${url}/index.json`)).rejects.toMatchObject({ code: 'unknown-index' });
});

it.each([
  ['{"skills":[],}', 'not valid JSON'],
  ['{}', 'no "skills" list'],
])('names the fault of the index %s', async (text, words) => {
  const { url } = await httpServer((_, response) => response.end(text));
  await expect(openSkills(`${url}/index.json`)).rejects.toThrow(words);
});

it('keeps a token from the other origin of a link or a redirect', async () => {
  const archive = tar(main);
  const other = await httpServer((_, response) => response.end(archive));
  const linking = await site(archive, { url: other.url });
  const redirecting = await site(archive, {}, (response) => response.writeHead(302, { location: other.url }).end());
  for (const { url, requests } of [linking, redirecting]) {
    expect(idsOf(await opened(webSource(url, { token: 'hush' })))).toEqual(['bread', 'tides']);
    expect(requests[0].authorization).toBe('Bearer hush');
  }
  expect(other.requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined]);
});

it('downloads from a large index only what is read, and serves that while the site is down', async () => {
  const manual = skillText('manual', 'Deploys.', { fields: 'disable-model-invocation: true' });
  const server = await webSite(await opened(memorySource({ ...manySkills(101), 'manual/SKILL.md': manual })));
  const skills = await opened(webSource(server.url));
  expect([skills.list().length, skills.get('manual').manualOnly, server.requests.length]).toEqual([102, true, 1]);
  await skills.load('skill-7');
  await server.stop();
  await skills.refresh();
  expect(codesOf(skills)).toEqual(['source-down']);
  expect((await skills.load('skill-7')).body).toContain('word7');
});

it('follows a large index that stays the same and then changes', async () => {
  const item = (name) => ({ name, description: 'One.', type: 'skill-md', url: name, digest: digestOf(name) });
  const items = Array.from({ length: 101 }, (_, at) => item(`skill-${at}`));
  const { url } = await httpServer((_, response) => response.end(JSON.stringify({ $schema, skills: items })));
  const skills = await opened(webSource(url));
  await skills.refresh();
  expect(skills.list()).toHaveLength(101);
  items.push(item('later'));
  await skills.refresh();
  expect(idsOf(skills)).toContain('later');
});

it('leaves out a private key, whatever its name', async () => {
  const skills = await opened((await site(tar(main, { path: 'deploy', text: privateKey }))).url);
  expect([await skills.paths('tides'), codesOf(skills)]).toEqual([['SKILL.md'], ['key-file']]);
  await expect(skills.read('tides', 'deploy')).rejects.toMatchObject({ code: 'file-not-found' });
});

it('refuses an index of more skills than a list may have', async () => {
  const { url } = await httpServer((_, response) => response.end(JSON.stringify({ $schema, skills: Array(250_001) })));
  await expect(openSkills(webSource(url))).rejects.toMatchObject({ code: 'source-too-large' });
});
