import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FrontMcp, serve } from 'skillway/framework';
import { describe, expect, it, onTestFinished } from 'vitest';
import { modelServer, noModelSettings } from '../agent/model-server.js';
import { call, overHttp, serveCommand } from '../server/faces.js';
import { runProgram, skillway } from '../support/command.js';
import { folder } from '../support/folders.js';
import { tinyModel } from '../support/tiny-model.js';
import { hub, isRunning, library, modelProcesses, project } from './support.js';

const get = async (url, path) => (await fetch(new URL(path, url))).json();

it('embed counts what it builds and what the cache had', async () => {
  const { run, json } = project({ SKILLWAY_EMBEDDINGS: folder(tinyModel()) });
  expect((await run('embed', '--dry-run')).stdout).toContain('Would embed 3 of 3 skills');
  expect(await json('embed')).toMatchObject({ total: 3, embedded: 3, built: 3 });
  expect((await run('embed')).stdout).toMatch(/^Embedded 0 skills .*mean pooling.* 3 came from the cache/);
  expect((await run('embed', '--embeddings', 'off')).status).toBe(2);
});

it('lets a program end that never closes its catalog', async () => {
  const script = `import { openSkills } from 'skillway';
    const skills = await openSkills(process.argv[1], { embeddings: process.argv[2] });
    await skills.embed();
    console.log((await skills.search('baguette'))[0].skill.id);`;
  const args = ['--input-type=module', '-e', script, library(), folder(tinyModel())];
  expect(await runProgram(process.execPath, args)).toMatchObject({ status: 0, stdout: 'baking\n' });
});

it('run routes by meaning, and its JSON says so', async () => {
  const { baseURL } = await modelServer(() => 'baking');
  const { json } = project({ ...noModelSettings, SKILLWAY_EMBEDDINGS: folder(tinyModel()) });
  const result = await json('run', 'baguette', '--model', 'small', '--base-url', baseURL);
  expect(result).toMatchObject({ skill: 'baking', searchMode: { by: 'meaning' } });
});

it('the framework takes a model from its decorator, and does not start without it', async () => {
  function start(embeddings) {
    class Server {}
    FrontMcp({ info: { name: 'test', version: '1' }, embeddings })(Server);
    return serve(Server, { port: 0, skills: library(), cache: false });
  }
  await expect(start(folder())).rejects.toMatchObject({ code: 'embedding-model-unusable' });
  const server = await start(folder(tinyModel()));
  onTestFinished(() => server.close());
  await expect.poll(async () => (await get(server.url, '/api/search?q=baguette')).results[0]?.id).toBe('baking');
});

describe('serve', () => {
  it('answers by words while the model is on its way, and then by meaning', async () => {
    let deliver;
    const held = new Promise((resolve) => (deliver = resolve));
    const { url: HF_ENDPOINT } = await hub({ 'acme/tiny': tinyModel() }, (response, bytes) =>
      held.then(() => response.end(bytes)),
    );
    const { root, env } = project({ HF_ENDPOINT, SKILLWAY_EMBEDDINGS: 'acme/tiny' });
    const { url, child } = await serveCommand([root], env);
    const client = await overHttp(url);
    expect(await call(client, 'search_skills', { query: 'sourdough loaf' })).toContain('skill://baking');
    expect(await get(url, '/healthz')).toEqual({ status: 'ok', searchMode: { by: 'words', why: 'building' } });

    deliver();
    await expect.poll(() => get(url, '/healthz')).toEqual({ status: 'ok', searchMode: { by: 'meaning' } });
    const { results, searchMode } = await get(url, '/api/search?q=baguette');
    expect([results[0].id, searchMode]).toEqual(['baking', { by: 'meaning' }]);

    if (process.platform === 'win32') return;
    const [{ pid }] = modelProcesses(child.pid);
    child.kill('SIGKILL');
    await expect.poll(() => isRunning(pid)).toBe(false);
  });

  it('goes on by words without the default model, and tells callers no more than that', async () => {
    const { root, env } = project({ HF_HUB_OFFLINE: '1' });
    const { url } = await serveCommand([root], env);
    await expect.poll(() => get(url, '/healthz')).toEqual({ status: 'ok', searchMode: { by: 'words', why: 'failed' } });
  });

  it('stops when a named model cannot be had', async () => {
    const result = await skillway(['serve', library(), '--http', '--port', '0', '--embeddings', folder()]);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('cannot be used') });
  });
});

describe('test', () => {
  const cases = { 'baking/evals/trigger-eval.json': '[{"query": "baguette", "should_trigger": true}]' };

  it('ranks by words unless a model is named', async () => {
    const { env, requests } = await hub({});
    const { stdout } = await project(env, library(cases)).run('test');
    expect([stdout, requests]).toEqual([expect.stringMatching(/0 of 1 case passed[^]*ranked by words alone/), []]);
  });

  it("uses its baseline's model, and never falls back", async () => {
    const [embeddings, root] = [folder(tinyModel()), library(cases)];
    const { run, json } = project({ HF_HUB_OFFLINE: '1' }, root);
    await run('test', '--embeddings', embeddings, '--save-baseline', 'base.json');
    expect(JSON.parse(readFileSync(join(root, 'base.json')))).toMatchObject({ version: 2, embeddings });
    expect(await json('test', '--baseline', 'base.json')).toMatchObject({ passed: 1, scoring: 'meaning', embeddings });
    expect((await run('test', '--baseline', 'base.json', '--embeddings', 'off')).stderr).toContain(
      'not by words alone',
    );
    expect(await run('test', '--embeddings', 'on')).toMatchObject({ status: 2, stdout: '' });
  });

  it('keeps a baseline of words on words, whatever the environment names', async () => {
    const root = library(cases);
    await project({}, root).run('test', '--save-baseline', 'base.json');
    const { json } = project({ SKILLWAY_EMBEDDINGS: folder(tinyModel()) }, root);
    expect(await json('test', '--baseline', 'base.json')).toMatchObject({ ok: true, scoring: 'lexical' });
  });
});
