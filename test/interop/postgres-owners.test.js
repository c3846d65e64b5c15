// Publishers that share a database, and what `publish` refuses or drops.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { dropVersions, listVersions, publish, rollBack } from '../../src/publish/index.ts';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { idsOf, opened } from '../support/catalog.js';
import { skillway } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { sql, startPostgres } from './postgres-server.js';

let postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres?.close());

/** From `{ name: description }`. */
const filesOf = (skills) =>
  Object.fromEntries(Object.entries(skills).map(([name, text]) => [`${name}/SKILL.md`, skillText(name, text)]));
const put = (to, as, skills, options) => publish(folder(filesOf(skills)), { to, as, ...options });
const catalogAt = async (url) =>
  Object.fromEntries((await opened(url)).list().map((each) => [each.id, each.description]));
const command = (to, ...args) => skillway(['publish', ...args, '--to', to]);

describe('publishers', () => {
  it("neither replace nor prune each other's skills", async () => {
    const to = await postgres.database();
    const root = folder({
      'eng/review/SKILL.md': skillText('review', 'Code.'),
      'legal/review/SKILL.md': skillText('review', 'Contracts.'),
      'legal/nda/SKILL.md': skillText('nda', 'Secrecy.'),
    });
    await command(to, join(root, 'eng'));
    const refused = await command(to, join(root, 'legal'), '--prune');
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('review/SKILL.md of "eng"') });
    expect(await catalogAt(to)).toEqual({ review: 'Code.' });
    rmSync(join(root, 'legal/review'), { recursive: true });
    await command(to, join(root, 'legal'), '--prune');
    expect(await catalogAt(to)).toEqual({ review: 'Code.', nda: 'Secrecy.' });
    await command(to, join(root, 'legal/nda'), '--as', 'legal', '--prune');
    expect((await command(to, '--list')).stdout).toMatch(/^2 .* legal +admin [^]*^1 .* eng +admin /m);
  });

  it("cannot take another's id from a different path", async () => {
    const to = await postgres.database();
    await put(to, 'eng', { review: 'Code.' });
    const namesakeAt = (path) => publish(folder({ [path]: skillText('review', 'Contracts.') }), { to, as: 'legal' });
    await expect(namesakeAt('contracts/review/SKILL.md')).rejects.toMatchObject({ code: 'skill-owned' });
    await namesakeAt('terms/review/SKILL.md');
    expect(await catalogAt(to)).toEqual({ review: 'Code.', 'terms/review': 'Contracts.' });
  });

  it('are named by the git remote and the path in it, whatever the checkout and its credentials', async () => {
    const to = await postgres.database();
    async function nameFor(remote, path = 'team/skills') {
      const root = folder({ 'team/skills/tides/SKILL.md': skillText('tides') });
      execFileSync('git', ['init', '--quiet', root]);
      if (remote) execFileSync('git', ['-C', root, 'remote', 'add', 'upstream', remote]);
      return (await publish(join(root, path), { to, dryRun: true })).published.publisher;
    }
    for (const remote of [
      'git@git.test:acme/tools.git',
      'ssh://git@git.test:2222/acme/tools',
      'https://ci:hush@Git.test/Acme/tools.git/',
    ])
      expect(await nameFor(remote)).toBe('git.test/acme/tools#team/skills');
    expect(await nameFor('https://git.test/acme/tools', '.')).toBe('git.test/acme/tools');
    expect(await nameFor(undefined)).toBe('team/skills');
    await expect(put(to, ' ', { tides: 'Tides.' })).rejects.toMatchObject({ code: 'usage' });
  });

  it('roll back only their own part, step by step', async () => {
    const to = await postgres.database();
    for (const edition of ['First.', 'Second.', 'Third.']) {
      await put(to, 'eng', { deploy: edition });
      await put(to, 'legal', { nda: edition });
    }
    await expect(rollBack({ to })).rejects.toMatchObject({ hint: expect.stringContaining('"eng", "legal"') });
    await expect(rollBack({ to, as: 'Eng' })).rejects.toMatchObject({ code: 'unknown-publisher' });
    await rollBack({ to, as: 'eng' });
    expect(await catalogAt(to)).toEqual({ deploy: 'Second.', nda: 'Third.' });
    await command(to, join(folder({ 'legal/README.md': '' }), 'legal'), '--rollback');
    await rollBack({ to, as: 'eng' });
    expect(await catalogAt(to)).toEqual({ deploy: 'First.', nda: 'Second.' });
    await expect(rollBack({ to, as: 'eng' })).rejects.toThrow('no earlier version');
    await rollBack({ to, as: 'eng', version: 6 });
    expect(await catalogAt(to)).toEqual({ deploy: 'Third.', nda: 'Second.' });
  });

  it("cannot roll back over a skill that has since become another's", async () => {
    const to = await postgres.database();
    await put(to, 'eng', { review: 'Code.', deploy: 'Ship.' });
    await put(to, 'eng', { deploy: 'Ship.' }, { prune: true });
    await put(to, 'legal', { review: 'Contracts.' });
    await expect(rollBack({ to, as: 'eng' })).rejects.toMatchObject({ code: 'skill-owned' });
  });
});

describe('a recognised token', () => {
  const token = ['ghp', 'k7Qm2Zp9Lw4Rt8Vb1Nc6Yd3Hf5Js0Ga7Ue2X'].join('_');

  it('refuses the publish, or with --skip-invalid its skill', async () => {
    const to = await postgres.database();
    const root = folder({ ...filesOf({ tides: 'Tides.', bread: 'Bread.' }), 'tides/scripts/run.sh': `T=${token}\n` });
    const { status, stderr } = await command(to, root);
    expect([status, stderr]).toEqual([1, expect.stringContaining('a GitHub token')]);
    expect(stderr).not.toContain(token);
    expect(await listVersions(to)).toEqual([]);
    await command(to, root, '--skip-invalid');
    expect(await catalogAt(to)).toEqual({ bread: 'Bread.' });
    expect(await sql(to, 'table skillway.blobs')).toHaveLength(1);
  });

  it('is not stored when it is saved just after the check', async () => {
    const [to, root] = [await postgres.database(), folder(filesOf({ bread: 'Bread.', tides: 'Tides.' }))];
    const late = { 'bread/late.md': token, 'tides/late.md': token };
    const onProgress = ({ step }) => step === 'reading' && writeFiles(root, late);
    await publish(root, { to, onProgress, skipInvalid: true });
    const skills = await opened(to);
    expect(await Promise.all(idsOf(skills).map((id) => skills.paths(id)))).toEqual([['SKILL.md']]);
  });

  it('is not a documented example, nor a file that is never stored', async () => {
    const to = await postgres.database();
    const extras = { 'tides/aws.md': 'AKIAIOSFODNN7EXAMPLE', 'tides/.env': `T=${token}` };
    expect((await command(to, folder({ ...filesOf({ tides: 'Tides.' }), ...extras }))).status).toBe(0);
    expect(await (await opened(to)).paths('tides')).toEqual(['SKILL.md', 'aws.md']);
  });
});

describe('--keep', () => {
  it('drops older versions and the files that only they hold, under a running replica', async () => {
    const to = await postgres.database();
    await put(to, 'eng', { tides: 'First.', bread: 'Bread.', knots: 'Knots.' });
    const replica = await opened(to, { watch: true });
    await put(to, 'eng', { tides: 'Second.', bread: 'Bread.' }, { prune: true });
    await rollBack({ to });
    await put(to, 'eng', { tides: 'Third.', bread: 'Bread.' }, { prune: true });
    expect(await dropVersions({ to, keep: 1, dryRun: true })).toEqual({ versions: 3, files: 3 });
    expect((await command(to, '--keep', '2')).stdout).toBe('Dropped 2 older versions and 1 file.\n');
    await rollBack({ to, version: 3 });
    expect(await catalogAt(to)).toEqual({ tides: 'First.', bread: 'Bread.', knots: 'Knots.' });

    const { published } = await put(to, 'eng', { tides: 'Last.', bread: 'Bread.' }, { prune: true, keep: 1 });
    expect(published.dropped).toEqual({ versions: 3, files: 3 });
    expect((await listVersions(to)).map(({ number }) => number)).toEqual([6]);
    for (const table of ['blobs', 'entries']) expect(await sql(to, `table skillway.${table}`)).toHaveLength(2);
    expect(await catalogAt(to)).toEqual({ tides: 'Last.', bread: 'Bread.' });
    await expect.poll(() => [idsOf(replica), replica.get('tides').description]).toEqual([['bread', 'tides'], 'Last.']);
    await expect(rollBack({ to })).rejects.toThrow('no earlier version');
  });

  it.each(['0', '-1', '1.5', 'all', ''])('refuses %j', async (keep) => {
    const refusal = { status: 2, stderr: expect.stringContaining('whole number') };
    expect(await command(await postgres.database(), '--keep', keep)).toMatchObject(refusal);
  });
});
