import { randomBytes } from 'node:crypto';
import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listVersions, publish, rollBack } from '../../src/publish/index.ts';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { idsOf, opened } from '../support/catalog.js';
import { skillway } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { PASSWORD, sql, startPostgres } from './postgres-server.js';

let postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres?.close());

const skillsNamed = (...names) => Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, skillText(name)]));
const idsAt = async (url) => idsOf(await opened(url));
const command = (to, ...args) => skillway(['publish', ...args], { env: { SKILLWAY_DATABASE: to } });
const tables = async (url) => sql(url, `select from pg_tables where schemaname = 'skillway'`);

describe('publishing', () => {
  it("stores a root skill without the other skills' files", async () => {
    const to = await postgres.database();
    await publish(folder({ 'SKILL.md': skillText('kit'), 'skills/payroll/SKILL.md': skillText('payroll') }), { to });
    const stored = await opened(to);
    expect([idsOf(stored), await stored.paths('kit')]).toEqual([['kit', 'payroll'], ['SKILL.md']]);
  });

  it('gives the ids, files and bytes that the folder gives', async () => {
    const root = folder({
      'maths/review/SKILL.md': skillText('review'),
      'prose/review/SKILL.md': skillText('review', 'Reviews prose.'),
      'prose/review/empty.txt': '',
      'prose/review/run.sh': '#!/bin/sh\n',
      'prose/review/.gitignore': '*.log\n',
      'prose/review/private.log': 'x',
      'prose/review/größe "1" \\ {a,b}.bin': randomBytes(3 << 20),
      'tea/SKILL.md': skillText('茶道').replaceAll('\n', '\r\n'),
      'lone.skill.md': skillText('lone'),
    });
    chmodSync(join(root, 'prose/review/run.sh'), 0o755);
    for (const path of [root, join(root, 'tea'), join(root, 'lone.skill.md')]) {
      const to = await postgres.database();
      await publish(path, { to });
      const [local, stored] = [await opened(path), await opened(to)];
      expect(idsOf(stored)).toEqual(idsOf(local));
      for (const id of idsOf(local)) {
        expect(await stored.files(id)).toStrictEqual(await local.files(id));
        for (const file of await local.paths(id))
          expect(Buffer.compare(await stored.read(id, file), await local.read(id, file))).toBe(0);
      }
    }
  });

  it('stores only what has changed, and nothing when nothing has', async () => {
    const [to, root] = [await postgres.database(), folder({ ...skillsNamed('tides', 'bread'), 'tides/a.md': 'same' })];
    const rows = async () =>
      Promise.all(
        ['blobs', 'entries', 'versions'].map(async (name) => (await sql(to, `table skillway.${name}`)).length),
      );
    await publish(root, { to });
    await publish(root, { to });
    expect(await rows()).toEqual([3, 2, 1]);
    const text = skillText('tides', 'Predicts currents.');
    writeFiles(root, { 'tides/SKILL.md': text, 'tides/copy.md': 'same' });
    const { published } = await publish(root, { to });
    expect(published).toMatchObject({ changed: ['tides/SKILL.md'], stored: { files: 1, bytes: text.length } });
    expect(await rows()).toEqual([4, 3, 2]);
  });

  it('removes skills only with --prune, and never all of them', async () => {
    const to = await postgres.database();
    await publish(folder(skillsNamed('tides', 'bread')), { to, as: 'team' });
    const next = folder(skillsNamed('tides', 'knots'));
    expect((await command(to, next, '--as', 'team')).stdout).toMatch(/kept +bread/);
    expect(await idsAt(to)).toEqual(['bread', 'knots', 'tides']);
    expect((await command(to, next, '--as', 'team', '--prune')).stdout).toMatch(/removed +bread/);
    expect((await command(to, folder(), '--prune', '--skip-invalid', '--ignore', 'no-skills')).status).toBe(1);
    expect(await idsAt(to)).toEqual(['knots', 'tides']);
  });

  it('warns that a skill which has moved is now there twice', async () => {
    const to = await postgres.database();
    await publish(folder(skillsNamed('tides')), { to, as: 'team' });
    const { stderr } = await command(to, folder({ 'sea/tides/SKILL.md': skillText('tides') }), '--as', 'team');
    expect(stderr).toContain('If tides/SKILL.md has moved to sea/tides/SKILL.md');
  });

  it('refuses errors; told to skip them, it keeps the good copies even with --prune', async () => {
    const [to, root] = [await postgres.database(), folder(skillsNamed('tides', 'bread', 'knots'))];
    await publish(root, { to });
    rmSync(join(root, 'knots/SKILL.md'));
    writeFiles(root, {
      'knots/SKILL.md.txt': '',
      'bread/SKILL.md': 'no header',
      'bad.skill.md': '',
      ...skillsNamed('tea'),
    });
    expect(await command(to, root)).toMatchObject({ status: 1, stderr: expect.stringContaining('--skip-invalid') });
    expect(await listVersions(to)).toHaveLength(1);
    const { stdout } = await command(to, root, '--skip-invalid', '--prune', '--json');
    expect(JSON.parse(stdout).published).toMatchObject({ skipped: ['bad.skill.md', 'bread/SKILL.md'], removed: [] });
    expect(await idsAt(to)).toEqual(['bread', 'knots', 'tea', 'tides']);
  });

  it('writes nothing in a dry run or a listing, not even its schema', async () => {
    const to = await postgres.database();
    expect((await command(to, folder(skillsNamed('tides')), '--dry-run')).stdout).toContain('Would publish version 1');
    expect((await command(to, '--list')).stderr).toContain('Nothing has been published');
    expect(await tables(to)).toEqual([]);
  });

  it('stores nothing if a file changes under it', async () => {
    const [to, root] = [await postgres.database(), folder({ ...skillsNamed('tides'), 'tides/a.md': 'first' })];
    const onProgress = ({ step }) => step === 'reading' && writeFiles(root, { 'tides/a.md': 'other' });
    await expect(publish(root, { to, onProgress })).rejects.toMatchObject({ code: 'source-changed' });
    expect(await listVersions(to)).toEqual([]);
  });

  it('loses none of several publishes into a new database at once', async () => {
    const [to, names] = [await postgres.database(), ['a', 'b', 'c', 'd', 'e', 'f']];
    await sql(to, `alter database ${to.split('/').at(-1)} set default_transaction_isolation = 'serializable'`);
    await Promise.all(names.flatMap((name) => [publish(folder(skillsNamed(name)), { to }), opened(to)]));
    expect(await idsAt(to)).toEqual(names);
    expect((await listVersions(to)).map(({ number }) => number)).toEqual([6, 5, 4, 3, 2, 1]);
  });
});

it('rolls back step by step, or to a version by its number or digest', async () => {
  const to = await postgres.database();
  await expect(rollBack({ to })).rejects.toThrow('no earlier version');
  for (const name of ['a', 'b', 'c'])
    await publish(folder(skillsNamed(name)), { to, as: 'team', message: `Add ${name}` });
  const [third] = await listVersions(to);
  const steps = [
    [[], 'ab'],
    [[], 'a'],
    [[third.digest.slice(7, 19)], 'abc'],
    [['1', '--dry-run'], 'abc'],
    [['2'], 'ab'],
  ];
  for (const [args, ids] of steps) {
    expect((await command(to, '--rollback', ...Array.from(args))).status).toBe(0);
    expect((await idsAt(to)).join('')).toBe(ids);
  }
  expect((await listVersions(to))[1]).toMatchObject({ number: 6, restores: 3, digest: third.digest });
  expect((await command(to, '--list')).stdout).toMatch(/^7 .* admin +2 +\+0 ~0 -1 +\(restores 2\)$[^]*Add a\n$/m);
  expect(await command(to, '--rollback', '99')).toMatchObject({ status: 2, stderr: expect.stringContaining('--list') });
});

it('refuses a schema that is newer than it knows', async () => {
  const [to, root] = [await postgres.database(), folder(skillsNamed('tides'))];
  await publish(root, { to });
  await sql(to, 'update skillway.schema set version = 99');
  await expect(publish(root, { to })).rejects.toMatchObject({ code: 'newer-schema' });
  await expect(opened(to)).rejects.toMatchObject({ code: 'newer-schema' });
});

it('says what is wrong with a database, and never its password', async () => {
  const [url, root] = [await postgres.database(), folder(skillsNamed('tides'))];
  const cases = [
    [url.replace(PASSWORD, `${PASSWORD}x`), 'PGPASSWORD'],
    [url.replace(`:${PASSWORD}`, ''), 'PGPASSWORD'],
    [`${url}_none`, 'Create the database'],
    [url.replace(PASSWORD, `1/${PASSWORD}`), '%2F'],
  ];
  const runs = cases.flatMap(([to, words]) =>
    [
      ['publish', root, '--to', to],
      ['stats', '--from', to],
      ['serve', to, '--http', '--port', '0'],
    ].map((args) => [args, words]),
  );
  runs.push([['publish', url, '--to', url], 'Only a folder'], [['publish', '--rollback', url, '--to', url], '--list']);
  for (const [args, words] of runs) {
    const { status, stdout, stderr } = await skillway(args);
    expect([status, stderr]).toEqual([2, expect.stringContaining(words)]);
    expect(stdout + stderr).not.toContain(PASSWORD);
  }
}, 50_000);
