import { readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { folder } from '../support/folders.js';
import { tinyModel } from '../support/tiny-model.js';
import { hub, listening, project } from './support.js';

const models = { 'acme/tiny': tinyModel() };
const named = ['--embeddings', 'acme/tiny'];
const weightsIn = (cache) => readdirSync(cache, { recursive: true }).filter((path) => path.includes('.onnx'));

it('fetches a model once, from one commit, and then needs no network', async () => {
  const { env, requests } = await hub(models);
  const { run, json } = project({ ...env, HF_TOKEN: 'hf_test' });
  const runs = await Promise.all([run('embed', ...named), run('embed', ...named)]);
  expect(runs.map(({ status }) => status)).toEqual([0, 0]);
  expect(runs[0].stderr + runs[1].stderr).toMatch(
    /^Fetching the embedding model acme\/tiny from .*--embeddings off.*\n$/,
  );
  const downloads = requests.filter(({ method, url }) => method === 'GET' && !url.startsWith('/storage'));
  expect(downloads.map(({ url }) => url)).toEqual(Array(3).fill(expect.stringContaining('/resolve/c0ffee')));
  expect(downloads[0].authorization).toBe('Bearer hf_test');

  requests.length = 0;
  const { hits, searchMode } = await json('search', 'baguette', ...named);
  expect([hits[0].id, searchMode.by, requests]).toEqual(['baking', 'meaning', []]);
});

it.each([
  ['cut', (response, bytes) => response.write(bytes.subarray(0, 99), () => response.destroy()), 'broke off'],
  ['stalled', (response, bytes) => response.write(bytes.subarray(0, 99)), 'broke off'],
  ['altered', (response, bytes) => response.end(Buffer.from(bytes).fill(1, 900, 904)), 'altered'],
])('never uses weights that arrive %s, and fetches them again later', async (how, spoil, message) => {
  let isSpoilt = true;
  const { env } = await hub(models, (response, bytes, path) =>
    isSpoilt && path.endsWith('.onnx') ? spoil(response, bytes) : response.end(bytes),
  );
  const { run, cache } = project(how === 'stalled' ? { ...env, HF_HUB_DOWNLOAD_TIMEOUT: '2' } : env);
  expect(await run('search', 'loaf', ...named)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect(weightsIn(cache)).toEqual([]);
  isSpoilt = false;
  expect((await run('search', 'loaf', ...named)).status).toBe(0);
});

it("checks a small file against git's digest", async () => {
  const { env } = await hub(models, (response, bytes) => response.end(String(bytes).replace('loaf', 'leaf')));
  expect((await project(env).run('embed', ...named)).stderr).toContain('tokenizer.json arrived cut or altered');
});

it('fetches again a model that was damaged in the cache', async () => {
  const { run, cache } = project((await hub(models)).env);
  await run('embed', ...named);
  writeFileSync(join(cache, weightsIn(cache)[0]), 'damaged');
  expect(await run('search', 'loaf', ...named)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('Fetching'),
  });
});

it('searches by words when the default model is not the pinned one, and does not try again at once', async () => {
  const impostor = { 'tokenizer_config.json': '{}' };
  const { env, requests } = await hub({ 'Xenova/all-MiniLM-L6-v2': impostor });
  const { run, json } = project(env);
  const { status, stdout, stderr } = await run('search', 'loaf');
  expect([status, stdout]).toEqual([0, expect.stringContaining('1. baking')]);
  expect(stderr).toMatch(/Searching by words only\. .* altered/);
  expect(requests.map(({ url }) => url)).toEqual([expect.stringContaining('/resolve/751bff37')]);

  expect((await json('search', 'loaf')).searchMode).toMatchObject({ by: 'words', why: 'failed' });
  expect(requests).toHaveLength(1);
  expect((await run('embed')).status).toBe(2);
  expect((await run('search', 'loaf', '--embeddings', 'default')).status).toBe(2);
  expect(requests).toHaveLength(3);
});

it.each([
  [{ HF_HUB_OFFLINE: '1' }, 'failed'],
  [{ SKILLWAY_EMBEDDINGS: 'off' }, 'off'],
])('asks the hub nothing with %j', async (variables, why) => {
  const { env, requests } = await hub({});
  const { searchMode } = await project({ ...env, ...variables }).json('search', 'loaf');
  expect([searchMode.why, requests]).toEqual([why, []]);
});

it('goes through a proxy, unless NO_PROXY names the hub', async () => {
  const { env, url } = await hub(models);
  let tunnels = 0;
  const proxy = createServer().on('connect', (_, socket) => {
    tunnels++;
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    const upstream = connect(new URL(url).port, '127.0.0.1').on('error', () => {});
    socket
      .on('error', () => {})
      .pipe(upstream)
      .pipe(socket);
  });
  const proxied = { ...env, HTTP_PROXY: (await listening(proxy)).replace('http://', '') };
  expect((await project({ ...proxied, NO_PROXY: '127.0.0.1' }).run('embed', ...named)).status).toBe(0);
  expect(tunnels).toBe(0);
  expect((await project(proxied).run('embed', ...named)).status).toBe(0);
  expect(tunnels).toBeGreaterThan(0);
});

it('takes the pooling of a converted model from its original', async () => {
  const { '1_Pooling/config.json': _, ...bare } = tinyModel();
  const { env } = await hub({
    'acme/tiny': { ...bare, 'README.md': '---\nbase_model:\n- acme/original\n---\n' },
    'acme/original': { '1_Pooling/config.json': '{"pooling_mode_cls_token": true}' },
  });
  expect((await project(env).json('embed', ...named)).settings).toContain('cls pooling');
});

it('works where the cache cannot be written, and leaves nothing behind', async () => {
  const [blocked, temporary] = [join(folder({ file: 'x' }), 'file/cache'), folder()];
  const { json } = project({ ...(await hub(models)).env, SKILLWAY_CACHE: blocked, TMPDIR: temporary });
  expect((await json('search', 'baguette', ...named)).hits[0].id).toBe('baking');
  expect(readdirSync(temporary)).toEqual([]);
});

it.each([
  ['acme/missing', 'no such model'],
  ['acme/no-onnx', 'ONNX export'],
])('says what is wrong with %s', async (model, message) => {
  const { env } = await hub({ 'acme/no-onnx': { 'tokenizer.json': '{}' } });
  const result = await project(env).run('search', 'loaf', '--embeddings', model);
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
