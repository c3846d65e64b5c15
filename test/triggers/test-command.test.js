import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { files } from '../agent/example-skills.js';
import { modelServer, noModelSettings } from '../agent/model-server.js';
import { skillway } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';

const set = (cases) =>
  JSON.stringify(Object.entries(cases).map(([query, should_trigger]) => ({ query, should_trigger })));

/** Three of its four cases pass. */
function project() {
  const cwd = folder({
    ...files,
    'tides/evals/trigger-eval.json': set({
      'When is high tide?': true,
      'Suggest a recipe for mussels': true,
      'Draft an invoice': false,
    }),
    'recipes/evals/trigger-eval.json': set({ 'A recipe for these ingredients': true }),
  });
  const run = (...args) => skillway(['test', '--from', '.', ...args], { cwd, env: noModelSettings });
  const report = async (...args) => JSON.parse((await run('--json', ...args)).stdout);
  return { cwd, run, report };
}

test('it names the winner, the competing pair, the untested skill and the kind of score', async () => {
  const { status, stdout } = await project().run();
  expect(status).toBe(1);
  expect(stdout).toMatch(/FAIL {2}tides {2}2\/3\n.*mussels"\n.*should trigger, but recipes won/);
  expect(stdout).toContain('recipes and tides: 1 request');
  expect(stdout).toContain('Without tests (1)\n  invoices');
  expect(stdout).toContain('3 of 4 cases passed (75%) against 3 skills. The score is lexical');
});

test.each([
  ['0.75', 0],
  ['75%', 0],
  ['76', 1],
  ['most', 2],
])('--threshold %s exits with %i', async (threshold, status) => {
  expect((await project().run('--threshold', threshold)).status).toBe(status);
});

test('named skills alone are tested, against all', async () => {
  const { run, report } = project();
  expect(await report('recipes')).toMatchObject({ ok: true, total: 1, catalogSize: 3, untested: [] });
  expect(await report('./tides/')).toMatchObject({ only: ['tides'], total: 3 });
  expect(await run('invoices')).toMatchObject({ status: 1, stdout: expect.stringContaining('No trigger tests') });
  expect(await run('recipe')).toMatchObject({ status: 2, stderr: expect.stringContaining('Did you mean "recipes"') });
});

describe('a baseline', () => {
  const saved = (cwd) => JSON.parse(readFileSync(join(cwd, 'base.json'), 'utf8'));

  test('forgives known failures, and catches a newcomer that takes a request', async () => {
    const { cwd, run, report } = project();
    expect((await run('--save-baseline', 'base.json')).status).toBe(0);
    expect(saved(cwd)).toMatchObject({ version: 1, scoring: 'lexical' });
    expect(JSON.stringify(saved(cwd))).not.toContain(cwd);
    expect((await run('--baseline', 'base.json')).status).toBe(0);

    writeFiles(cwd, { 'high-tide/SKILL.md': skillText('high-tide', 'When is high tide? Says when high tide is.') });
    const before = saved(cwd);
    const after = await report('--baseline', 'base.json', '--save-baseline', 'base.json');
    expect(after).toMatchObject({ ok: false, regressions: [{ query: 'When is high tide?', winner: 'high-tide' }] });
    expect(saved(cwd)).toEqual(before);
  });

  test('notices a skill that is gone, and outlives a partial run', async () => {
    const { cwd, run, report } = project();
    await run('--save-baseline', 'base.json');
    await run('recipes', '--save-baseline', 'base.json');
    expect(saved(cwd).cases).toHaveLength(4);
    rmSync(join(cwd, 'tides/SKILL.md'));
    expect(await report('--baseline', 'base.json')).toMatchObject({ ok: false, missing: ['tides'] });
  });

  test('is not written in a dry run, or over another file', async () => {
    const { cwd, run } = project();
    await run('--save-baseline', 'base.json', '--dry-run');
    expect(existsSync(join(cwd, 'base.json'))).toBe(false);
    writeFiles(cwd, { 'base.json': '{"mine":1}' });
    expect((await run('--save-baseline', 'base.json')).status).toBe(2);
    expect(saved(cwd)).toEqual({ mine: 1 });
  });

  test.each([
    [{ version: 3, scoring: 'lexical' }, 'Update skillway'],
    [{ version: 1, scoring: 'model', cases: [] }, 'holds model scores'],
  ])('%o is refused', async (baseline, reason) => {
    const { cwd, run } = project();
    writeFiles(cwd, { 'base.json': JSON.stringify(baseline) });
    expect(await run('--baseline', 'base.json')).toMatchObject({ status: 2, stderr: expect.stringContaining(reason) });
  });
});

describe('with --model', () => {
  test('the model decides every case, and the report says so', async () => {
    const { baseURL, requests } = await modelServer(() => 'tides');
    const { stdout } = await project().run('--model', 'small', '--base-url', baseURL);
    expect(stdout).toContain('2 of 4 cases passed (50%) against 3 skills. The score is from the model small.');
    expect(requests).toHaveLength(4);
  });

  test('--runs takes the majority', async () => {
    const { baseURL } = await modelServer(['tides', 'recipes', 'recipes']);
    const { results } = await project().report('recipes', '--model', 'm', '--base-url', baseURL, '--runs', '3');
    expect(results).toMatchObject([{ passed: true, winner: 'recipes', rival: 'tides', triggerRate: 2 / 3 }]);
  });

  test('a model that fails gives no score', async () => {
    const { baseURL } = await modelServer(() => ({ status: 401 }));
    expect(await project().run('--model', 'm', '--base-url', baseURL)).toMatchObject({ status: 2, stdout: '' });
  });
});
