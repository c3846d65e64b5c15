import { appendFileSync, existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openUsage, usagePlace } from '../../src/usage/index.ts';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { overHttp, serveCommand } from '../server/faces.js';
import { runProgram, skillway } from '../support/command.js';
import { folder, skillText } from '../support/folders.js';
import { describeUsageStore, listed, record } from './contract.js';

const newFile = () => join(folder(), 'state/usage.jsonl');
afterEach(() => vi.useRealTimers());

describeUsageStore('a file', newFile);

describe('the file', () => {
  it('is written in batches, for its owner alone', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout'] });
    const to = newFile();
    const usage = openUsage({ to });
    for (let n = 0; n < 1000; n++) usage.loaded('tides');
    expect(existsSync(to)).toBe(false);
    vi.runOnlyPendingTimers();
    vi.useRealTimers();
    await expect.poll(() => existsSync(to) && readFileSync(to, 'utf8')).toContain('["tides",1000]');
    expect(readFileSync(to, 'utf8').split('\n')).toHaveLength(2);
    if (process.platform !== 'win32') expect(statSync(to).mode & 0o777).toBe(0o600);
    await usage.close();
  });

  it('stays bounded, and loses no count while several processes write and compact it', async () => {
    const to = newFile();
    const script = `
      import { openUsage } from ${JSON.stringify(new URL('../../dist/usage/index.js', import.meta.url).href)};
      const ids = Array.from({ length: 5000 }, (_, n) => String(n).padEnd(60, 'x'));
      const usage = openUsage({ to: process.argv[1] });
      for (let round = 0; round < 10; round++) {
        usage.shown(ids);
        usage.loaded('tides');
        await usage.report([]);
      }
      await usage.close();`;
    const write = () => runProgram(process.execPath, ['--input-type=module', '-e', script, to]);
    for (const { stderr } of await Promise.all([write(), write(), write()])) expect(stderr).toBe('');
    expect(statSync(to).size).toBeLessThan(8 << 20);
    const { totals } = await openUsage({ to }).report(listed('tides', '7'.padEnd(60, 'x')));
    expect(totals).toMatchObject({ loaded: 30, shown: 30 });
  });

  it('forgets queries after 90 days', async () => {
    const to = newFile();
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 91 * 86_400_000 });
    await record({ to, keepQueries: true }, (usage) => usage.unanswered('something private'));
    vi.useRealTimers();
    await record({ to }, (usage) => usage.loaded('tides'));
    expect(readFileSync(to, 'utf8')).not.toContain('private');
  });

  it('survives a line that a crash cut short, and lines of nonsense', async () => {
    const to = newFile();
    await record({ to }, (usage) => usage.loaded('tides'));
    appendFileSync(to, '\nnull\n{"day":"9999","shown":[1],"loaded":4}\n{"day":"20');
    await record({ to }, (usage) => usage.loaded('tides'));
    expect((await openUsage({ to }).report(listed('tides'))).totals.loaded).toBe(2);
  });

  it.each(['# Notes\n', '{"format":"skillway-usage","version":2}\n'])('is left alone if it holds %j', async (text) => {
    const to = join(folder({ file: text }), 'file');
    const errors = [];
    await record({ to, onError: (error) => errors.push(error.message) }, (usage) => usage.loaded('tides'));
    expect(errors).toEqual([expect.stringContaining('is not a usage file')]);
    expect(readFileSync(to, 'utf8')).toBe(text);
  });

  it('keeps its counts while it cannot be written, and says so once', async () => {
    const to = join(folder({ file: 'other' }), 'file');
    const errors = [];
    const usage = openUsage({ to, onError: (error) => errors.push(error.code) });
    for (let n = 0; n < 2; n++) {
      usage.loaded('tides');
      await expect(usage.report([])).rejects.toMatchObject({ code: 'bad-usage-file' });
    }
    writeFileSync(to, '');
    expect((await usage.report(listed('tides'))).totals.loaded).toBe(2);
    expect(errors).toEqual(['usage-not-written']);
  });
});

describe('the default place', () => {
  it('is one file for each catalog, however its sources are spelled', () => {
    const root = folder({ 'a/x': '', 'b/x': '' });
    const [a, b, link] = ['a', 'b', 'link'].map((name) => join(root, name));
    symlinkSync(a, link, 'junction');
    expect(usagePlace([`${link}/`, b])).toBe(usagePlace([b, { label: a }]));
    expect(usagePlace([a])).not.toBe(usagePlace([b]));
    expect(usagePlace(['https://me:old@git.example/s.git'])).toBe(usagePlace(['https://git.example/s.git']));
  });

  it('stays the same when a project gains another of the usual folders', () => {
    const usual = ['skills', 'docs/skills', '.claude/skills'];
    const root = folder(Object.fromEntries([...usual, 'other/skills'].map((path) => [`${path}/README.md`, ''])));
    const placeOf = (...paths) => usagePlace(paths.map((path) => join(root, path)));
    expect([placeOf('skills'), placeOf('.claude/skills')]).toEqual([placeOf(...usual), placeOf(...usual)]);
    expect(placeOf('other/skills')).not.toBe(placeOf('skills'));
  });

  it('is the database, when that is a source', () => {
    expect(usagePlace(['skills', new URL('postgresql://db.example/skills')])).toBe('postgresql://db.example/skills');
  });
});

describe('skillway stats', () => {
  const library = () =>
    folder(Object.fromEntries(['tides', 'bread', 'knots'].map((id) => [`skills/${id}/SKILL.md`, skillText(id)])));

  it("shows the project's own figures", async () => {
    const cwd = library();
    await record({ to: usagePlace([join(cwd, 'skills')]), keepQueries: true }, (usage) => {
      usage.shown(['tides', 'bread']);
      usage.loaded('tides');
      usage.unanswered('mend a \x1b[2Jsail');
    });
    const { stdout } = await skillway(['stats'], { cwd, env: { SKILLWAY_USAGE: 'off' } });
    expect(stdout).toMatch(/Most used.*\n.*tides\n\nShown, but.*\n.*bread\n\nNever shown.*\n.*knots\n\nUnanswered/);
    expect(stdout).toContain('mend a [2Jsail');
    expect(JSON.parse((await skillway(['stats', '--json', '--days', '7'], { cwd })).stdout).days).toHaveLength(7);
  });

  it('finds what `serve` recorded when neither names a source', async () => {
    const cwd = library();
    const { child, exited, url } = await serveCommand([], {}, cwd);
    await (await overHttp(url)).callTool({ name: 'load_skill', arguments: { name: 'tides' } });
    child.kill();
    await exited;
    expect(JSON.parse((await skillway(['stats', '--json'], { cwd })).stdout).totals.loaded).toBe(1);
  });

  it.each(['on', 'TRUE', 'off', ' '])('takes SKILLWAY_USAGE=%j for no file name', async (value) => {
    const { stderr } = await skillway(['stats'], { cwd: library(), env: { SKILLWAY_USAGE: value } });
    expect(stderr).toMatch(/Nothing is recorded .*usage.[\da-f]{16}\.jsonl/);
  });

  it('says where it looked when there is nothing', async () => {
    const { status, stderr } = await skillway(['stats', '--usage', 'none.jsonl'], { cwd: library() });
    expect([status, stderr]).toEqual([0, expect.stringMatching(/Nothing is recorded .*none\.jsonl/)]);
  });

  it.each([
    [['--days', '91'], '90 days'],
    [['--usage', 'mysql://me:hush@127.0.0.1/db'], 'postgres:// URL'],
  ])('refuses %j', async (args, words) => {
    const { status, stderr } = await skillway(['stats', ...args], { cwd: library() });
    expect([status, stderr]).toEqual([2, expect.stringContaining(words)]);
    expect(stderr).not.toContain('hush');
  });
});
