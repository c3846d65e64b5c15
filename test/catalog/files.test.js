import { mkdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { limits, memorySource } from 'skillway';
import { expect, it } from 'vitest';
import { codesOf, opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';

async function skillWith(files) {
  const inSkill = Object.entries({ 'SKILL.md': skillText('one'), ...files }).map(([path, content]) => [
    `one/${path}`,
    content,
  ]);
  const root = folder({ ...Object.fromEntries(inSkill), 'outside/secret.txt': 'secret' });
  return { skills: await opened(root), home: join(root, 'one') };
}

async function expectOnly(skills, listed, unreadable) {
  expect(await skills.paths('one')).toEqual(listed);
  for (const path of listed) await skills.read('one', path);
  for (const path of unreadable)
    await expect(skills.read('one', path), path).rejects.toMatchObject({ code: 'file-not-found' });
}

it('leaves out secrets, tools and litter, in any letter case and at any depth', async () => {
  const excluded = [
    '.ENV',
    'deep/.env.local',
    '.git',
    'id_ed25519',
    'certs/server.key',
    'Thumbs.db',
    '._SKILL.md',
    'py/pyvenv.cfg',
    'py/bin/python',
  ];
  const { skills } = await skillWith(Object.fromEntries([...excluded, 'id_ed25519.pub'].map((path) => [path, 'x'])));
  await expectOnly(skills, ['SKILL.md', 'id_ed25519.pub'], excluded);
  expect(codesOf(skills)).toEqual(['key-file', 'key-file']);
});

it.each([
  ['plain', (text) => text],
  ['with CRLF and a byte-order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['as UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['with a Latin-1 comment', (text) => Buffer.from(`# é\n${text}`, 'latin1')],
])('honours a .gitignore saved %s, but never for the main file', async (_, save) => {
  const { skills } = await skillWith({
    '.gitignore': save('data/\n*.md\n!kept.md\n'),
    'data/a.csv': '',
    'notes.md': '',
    'kept.md': '',
  });
  await expectOnly(skills, ['.gitignore', 'SKILL.md', 'kept.md'], ['data/a.csv', 'notes.md']);
});

it('follows a link only to what could be read without it', async () => {
  const { skills } = await skillWith({
    '.env': 'x',
    '.gitignore': 'private',
    'private/a.txt': 'x',
    'docs/a.md': 'x',
    alias: { symlink: 'docs' },
    'AGENTS.md': { symlink: 'SKILL.md' },
    'docs/loop': { symlink: '..' },
    'env.txt': { symlink: '.env' },
    'private.txt': { symlink: 'private/a.txt' },
    'out.txt': { symlink: '../outside/secret.txt' },
    out: { symlink: '../outside' },
  });
  await expectOnly(
    skills,
    ['.gitignore', 'AGENTS.md', 'SKILL.md', 'alias/a.md', 'docs/a.md'],
    ['env.txt', 'private.txt', 'out.txt', 'out/secret.txt', 'docs/loop/docs/a.md'],
  );
  expect(codesOf(skills)).toEqual(['link-leaves-skill', 'link-leaves-skill']);
});

it('refuses a file or a skill past its limit, and names the limit', async () => {
  const { skills, home } = await skillWith({ 'big.bin': '' });
  truncateSync(join(home, 'big.bin'), limits.fileBytes + 1);
  await expect(skills.read('one', 'big.bin')).rejects.toThrow('limit of 16 MiB');
  expect((await skills.files('one'))[1]).toMatchObject({
    size: limits.fileBytes + 1,
    digest: expect.stringMatching(/^sha256:/),
  });
  truncateSync(join(home, 'big.bin'), limits.skillBytes + 1);
  await expect(skills.files('one')).rejects.toThrow('limit of 256 MiB');
});

const material = 'Ab1+'.repeat(16);
const pem = (kind, body = material) => `-----BEGIN ${kind}-----\n${body}\n-----END ${kind}-----\n`;

it.each([
  ['a folder', folder],
  ['memory', memorySource],
])('knows a private key of any name in %s, and keeps what only resembles one', async (_, sourceOf) => {
  const secret = {
    deploy_key: pem('OPENSSH PRIVATE KEY'),
    'id_rsa.bak': `\ufeff${pem('RSA PRIVATE KEY').replaceAll('\n', '\r\n')}`,
    'signing.asc': pem('PGP PRIVATE KEY BLOCK'),
    'account.json': JSON.stringify({ type: 'service_account', private_key: pem('PRIVATE KEY') }),
    '.pypirc': 'x',
    '#SKILL.md#': 'x',
  };
  const kept = {
    'SKILL.md': skillText('one'),
    'example.json': JSON.stringify({ private_key: pem('PRIVATE KEY', '...') }),
    'public.txt': pem('PUBLIC KEY'),
    'scan.py': `HEADER = '${pem('PRIVATE KEY')}'`,
  };
  await expectOnly(await opened(sourceOf({ ...secret, ...kept })), Object.keys(kept), Object.keys(secret));
});

it('reads a path whose accents are in the other Unicode form', async () => {
  const { skills } = await skillWith({
    'e\u0301te\u0301/caf\u00e9.md': 'mixed',
    '.gitignore': '\u00e0',
    'a\u0300': '',
  });
  for (const form of ['NFC', 'NFD']) {
    expect(String(await skills.read('one', 'été/café.md'.normalize(form)))).toBe('mixed');
    await expect(skills.read('one', 'à'.normalize(form))).rejects.toMatchObject({ code: 'file-not-found' });
  }
});

it.each([
  ['is ignored', (home) => writeFiles(home, { '.gitignore': 'a.md' })],
  ['is ignored further down', (home) => writeFiles(home, { 'v1/.gitignore': '*' })],
  ['loses its link', (home) => rmSync(join(home, 'latest'))],
  ['loses its skill', (home) => rmSync(join(home, 'SKILL.md'))],
])('knows that what it read is stale once the file %s', async (_, change) => {
  const { skills, home } = await skillWith({ 'v1/a.md': 'x', latest: { symlink: 'v1' } });
  const { isCurrent } = await skills.open('one', 'latest/a.md');
  expect(isCurrent()).toBe(true);
  change(home);
  expect(isCurrent()).toBe(false);
});

it('leaves out all that a .gitignore past its limit might hide', async () => {
  const { skills } = await skillWith({ 'a.md': '', 'data/.gitignore': 'x\n'.repeat(40_000), 'data/b.md': '' });
  expect(await skills.paths('one')).toEqual(['SKILL.md', 'a.md']);
  expect(skills.diagnostics[0].message).toContain('limit of 64 KiB');
  await expect(skills.read('one', 'data/b.md')).rejects.toThrow('limit of 64 KiB');
});

it.runIf(process.platform === 'linux')('says so when a name is not UTF-8', async () => {
  const { skills, home } = await skillWith({});
  writeFileSync(Buffer.from(join(home, 'caf\u00e9.txt'), 'latin1'), '');
  mkdirSync(Buffer.from(join(home, '../caf\u00e9'), 'latin1'));
  await skills.refresh();
  await skills.paths('one');
  expect(skills.diagnostics.map(({ message }) => message.includes('name is not UTF-8'))).toEqual([true, true]);
});
