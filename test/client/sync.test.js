import { chmodSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { downloadSkill, getSkillManifest, listSkills, syncSkills } from 'skillway/client';
import { describe, expect, it } from 'vitest';
import { withInterruptions } from '../install/inject.js';
import { serve } from '../server/faces.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { connected, digestOf, mcpServer, privateKey, treeOf } from './servers.js';

const tides = { 'SKILL.md': skillText('tides'), 'notes/50% #1.md': 'a\r\nb\r\n', 'run.sh': '#!/bin/sh\n', empty: '' };
const bread = { 'SKILL.md': skillText('bread') };

describe.each(['extension', 'manifest'])('by the %s', (kind) => {
  async function setUp(skills = { tides, bread }, alter) {
    const server = await mcpServer(kind, structuredClone(skills), alter);
    const parent = folder();
    const fileReads = () => server.reads.splice(0).filter((uri) => !uri.endsWith('_manifest'));
    return { server, client: await connected(server.url), parent, target: join(parent, 'skills'), fileReads };
  }
  const alterRead =
    (ending, change) =>
    (method, result, { uri }) =>
      method === 'resources/read' && uri.endsWith(ending)
        ? { contents: [{ uri, text: change(result.contents[0].text) }] }
        : undefined;

  it('lists skills and manifests without reading a file', async () => {
    const { client, fileReads } = await setUp();
    expect(await listSkills(client)).toEqual([
      { name: 'tides', description: 'Explains tides.', uri: 'skill://tides/SKILL.md' },
      { name: 'bread', description: 'Explains bread.', uri: 'skill://bread/SKILL.md' },
    ]);
    const file = { path: 'SKILL.md', size: bread['SKILL.md'].length, hash: digestOf(bread['SKILL.md']) };
    expect(await getSkillManifest(client, 'bread')).toEqual({ name: 'bread', files: [file] });
    await expect(getSkillManifest(client, 'none')).rejects.toMatchObject({ code: -32602 });
    expect(fileReads()).toEqual([]);
  });

  it('refuses a .gitignore over the limit', async () => {
    const { client, parent, target } = await setUp({ bread: { ...bread, '.gitignore': 'a\n'.repeat(32 * 1024 + 1) } });
    await expect(downloadSkill(client, 'bread', target)).rejects.toMatchObject({ code: 'file-too-large' });
    expect(treeOf(parent)).toEqual({});
  });

  it('downloads exact bytes, and makes scripts executable', async () => {
    const { client, server } = await setUp();
    const path = await downloadSkill(client, 'tides', `~/${kind}`);
    expect(path).toBe(join(homedir(), kind, 'tides'));
    expect(treeOf(path)).toEqual(tides);
    expect(['run.sh', 'SKILL.md'].map((file) => statSync(join(path, file)).mode & 0o100)).toEqual([0o100, 0]);
    const sent = server.requests.length;
    await expect(downloadSkill(client, 'tides', `~/${kind}`)).rejects.toThrow('already exists');
    expect(server.requests).toHaveLength(sent);
  });

  it('keeps a file that is saved while a skill is swapped', async () => {
    const { server, client, parent, target } = await setUp({ bread });
    await syncSkills(client, target);
    server.skills.bread['SKILL.md'] += 'More.\n';
    const saveLate = ({ name, path }) => {
      if (name === 'renameSync' && path === join(target, 'bread')) writeFiles(path, { 'note.md': 'mine' });
    };
    await withInterruptions(parent, saveLate, () => syncSkills(client, target, { overwrite: true, prune: true }));
    expect(treeOf(join(target, 'bread'))).toEqual({ ...server.skills.bread, 'note.md': 'mine' });
  });

  it('skips folders that exist, and with overwrite fetches only what differs', async () => {
    const { server, client, target, fileReads } = await setUp();
    expect(await syncSkills(client, target)).toEqual([join(target, 'tides'), join(target, 'bread')]);
    const { ino } = statSync(join(target, 'tides/SKILL.md'));
    chmodSync(join(target, 'tides/run.sh'), 0o700);
    fileReads();
    expect(await syncSkills(client, target, { overwrite: true })).toEqual([]);
    Object.assign(server.skills.tides, { 'run.sh': 'exit', 'new.md': 'new' });
    expect(await syncSkills(client, target)).toEqual([]);
    expect(fileReads()).toEqual([]);

    const changes = [];
    expect(
      await syncSkills(client, target, { overwrite: true, onChange: (change) => changes.push(change) }),
    ).toHaveLength(1);
    expect(changes).toEqual([
      { name: 'tides', folder: join(target, 'tides'), added: ['new.md'], updated: ['run.sh'], removed: [] },
    ]);
    expect(new Set(fileReads())).toEqual(new Set(['skill://tides/new.md', 'skill://tides/run.sh']));
    expect(statSync(join(target, 'tides/SKILL.md')).ino).toBe(ino);
    expect(statSync(join(target, 'tides/run.sh')).mode & 0o777).toBe(0o700);
  });

  it("prunes only on request, and never the user's excluded or ignored files", async () => {
    const { server, client, target } = await setUp();
    await syncSkills(client, target);
    const own = { '.env': 'KEY=1', '.gitignore': 'data/\n', 'data/mine.csv': '1', 'py/pyvenv.cfg': '', 'py/bin/x': '' };
    writeFiles(join(target, 'tides'), { ...own, link: { symlink: '../bread' } });
    delete server.skills.tides['run.sh'];
    await syncSkills(client, target, { overwrite: true });
    expect(readdirSync(join(target, 'tides'))).toContain('run.sh');
    for (const round of ['one', 'two']) {
      server.skills.tides.empty = round;
      await syncSkills(client, target, { overwrite: true, prune: true });
      expect(treeOf(join(target, 'tides'))).toEqual({ ...server.skills.tides, ...own });
    }
    expect(readlinkSync(join(target, 'tides/link'))).toBe('../bread');

    server.skills.tides['data/mine.csv'] = 'theirs';
    await expect(syncSkills(client, target, { overwrite: true })).rejects.toMatchObject({
      code: 'local-file-in-the-way',
    });
    expect(readFileSync(join(target, 'tides/data/mine.csv'), 'utf8')).toBe('1');
  });

  it('fetches nothing that is excluded or ignored', async () => {
    const kept = { ...bread, '.gitignore': '*.log\n' };
    const { client, target, fileReads } = await setUp({
      bread: { ...kept, '.env': 'x', '.git/config': 'x', 'a.log': 'x' },
    });
    expect(treeOf(await downloadSkill(client, 'bread', target))).toEqual(kept);
    expect(fileReads()).toHaveLength(2);
  });

  it("writes no private key, and neither prunes nor replaces the user's, whatever its name", async () => {
    const { server, client, target } = await setUp({ bread: { ...bread, theirs: privateKey } });
    const home = await downloadSkill(client, 'bread', target);
    writeFiles(home, { mine: privateKey, stray: '' });
    await syncSkills(client, target, { overwrite: true, prune: true });
    expect(treeOf(home)).toEqual({ ...bread, mine: privateKey });
    server.skills.bread.mine = 'no key';
    await expect(syncSkills(client, target, { overwrite: true })).rejects.toMatchObject({
      code: 'local-file-in-the-way',
    });
  });

  it('restores line endings that the server changed, where the digest proves it', async () => {
    const { server, client, target } = await setUp(
      undefined,
      alterRead('1.md', (text) => text.replaceAll('\r\n', '\n')),
    );
    expect(treeOf(await downloadSkill(client, 'tides', target))).toEqual(tides);
    server.skills.tides['notes/50% #1.md'] = 'mixed\r\nendings\n';
    await expect(syncSkills(client, target, { overwrite: true })).rejects.toMatchObject({ code: 'digest-mismatch' });
    expect(treeOf(join(target, 'tides'))).toEqual(tides);
  });

  it.each([
    ['digest', (text) => text.toUpperCase()],
    ['size', (text) => `${text}more`],
  ])('writes none of a skill with a wrong %s, and all of the others', async (word, change) => {
    const { client, parent, target } = await setUp(undefined, alterRead('run.sh', change));
    await expect(syncSkills(client, target)).rejects.toThrow(new RegExp(`1 of 2 skills[^]*run.sh.*${word}`));
    expect(treeOf(parent)).toEqual({ 'skills/bread/SKILL.md': bread['SKILL.md'] });
  });

  it.each([
    ['../outside.md', 'unsafe-path'],
    ['../.env', 'unsafe-path'],
    ['/absolute.md', 'unsafe-path'],
    ['a\\..\\..\\b', 'unsafe-path'],
    ['Skill.md', 'path-clash'],
    ['SKILL.md/inner', 'path-clash'],
  ])('refuses a skill that lists %j', async (path, code) => {
    const { client, parent, target, fileReads } = await setUp({ bread: { ...bread, [path]: 'x' } });
    await expect(downloadSkill(client, 'bread', target)).rejects.toMatchObject({ code });
    expect([treeOf(parent), fileReads()]).toEqual([{}, []]);
  });

  it('keeps every skill to a folder of its own in the target', async () => {
    const { client, parent, target } = await setUp({ 'a/b': bread, 'A-b': tides, '..': bread, '.git': bread });
    for (const name of ['..', '.', '', '/tmp', 'a/../..'])
      await expect(downloadSkill(client, name, target)).rejects.toThrow('would escape');
    await expect(syncSkills(client, target)).rejects.toThrow(/3 of 4[^]*letter case/);
    expect(Object.keys(treeOf(parent))).toEqual(['skills/a-b/SKILL.md']);
  });

  it('refuses a file or a skill past the limits before fetching it', async () => {
    let size;
    const inflate = (_, result) => result && JSON.parse(JSON.stringify(result).replace(/(size\\?":)0/g, `$1${size}`));
    const { client, target, fileReads } = await setUp(undefined, inflate);
    size = 17 << 20;
    await expect(downloadSkill(client, 'tides', target)).rejects.toThrow('limit of 16 MiB');
    size = 257 << 20;
    await expect(downloadSkill(client, 'tides', target)).rejects.toThrow('limit of 256 MiB');
    expect(fileReads()).not.toContain('skill://tides/empty');
  });

  const [list, key] = kind === 'extension' ? ['skills/list', 'skills'] : ['resources/list', 'resources'];

  it("follows more pages than the SDK's client would", async () => {
    const skills = Object.fromEntries(Array.from({ length: 70 }, (_, n) => [`s${n}`, bread]));
    const { client } = await setUp(skills, (method, result, { cursor = 0 }) =>
      method === list
        ? { [key]: [result[key][cursor]], nextCursor: cursor < 69 ? `${+cursor + 1}` : undefined }
        : undefined,
    );
    expect(await listSkills(client)).toHaveLength(70);
  });

  it('gives up on a list without an end', async () => {
    const { client, target } = await setUp(undefined, (method, result, { cursor }) =>
      method === list ? { ...result, nextCursor: `${cursor}+` } : undefined,
    );
    await expect(syncSkills(client, target)).rejects.toMatchObject({ code: 'endless-list' });
  });

  it('gives up on a stalled reply, and obeys a signal', async () => {
    const { client, parent, target } = await setUp({ tides }, (_, __, { uri }) =>
      uri?.endsWith('run.sh') ? null : undefined,
    );
    await expect(syncSkills(client, target, { timeout: 500 })).rejects.toMatchObject({ code: 'timeout' });
    await expect(syncSkills(client, target, { signal: AbortSignal.timeout(100) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
    expect(treeOf(parent)).toEqual({});
  });
});

it.each([
  [[], 'Could not read manifest'],
  [[{ text: '{' }], 'Invalid manifest JSON'],
  [[{ blob: 'e30=' }], 'Unexpected manifest format'],
  [[{ text: '{"skill":"bread","files":[{"path":"SKILL.md","size":1,"hash":"md5:0"}]}' }], 'Invalid manifest format'],
])('names the fault of the manifest %j', async (contents, words) => {
  const server = await mcpServer(
    'manifest',
    { bread },
    (_, __, { uri }) => uri && { contents: contents.map((each) => ({ uri, ...each })) },
  );
  await expect(getSkillManifest(await connected(server.url), 'bread')).rejects.toThrow(words);
});

it.each([
  ['frontmatter-mismatch', { frontmatter: { name: 'bread', description: 'Something else.' } }],
  ['unverifiable-skill', { resources: 'dynamic' }],
  ['invalid-manifest', { resources: undefined }],
  ['unsafe-path', { resources: [{ uri: 'skill://other/SKILL.md', size: 0, digest: digestOf('') }] }],
])('refuses an entry with %s', async (code, change) => {
  const server = await mcpServer('extension', { bread }, (method, result) =>
    method === 'skills/get' ? { skill: { ...result.skill, ...change } } : undefined,
  );
  await expect(downloadSkill(await connected(server.url), 'bread', folder())).rejects.toMatchObject({ code });
});

it('syncs from our own server, with the skills that its list leaves out or gives a prefix', async () => {
  const many = Object.fromEntries(Array.from({ length: 513 }, (_, n) => [`large/${n}.txt`, `${n}`]));
  const files = {
    ...many,
    'large/SKILL.md': skillText('large'),
    'code/review/SKILL.md': skillText('review', '>\n  Folded\n  text', { fields: 'note: post to #releases' }),
    'maths/review/SKILL.md': skillText('review', 'Checks proofs.', { fields: 'disable-model-invocation: true' }),
  };
  const { url } = await serve({ skills: folder(files), watch: false }).listen({ port: 0 });
  const target = folder();
  await syncSkills(await connected(url), target);
  const { 'code/review/SKILL.md': first, 'maths/review/SKILL.md': second, ...rest } = files;
  expect(treeOf(target)).toEqual({ ...rest, 'review/SKILL.md': first, 'maths-review/SKILL.md': second });
});
