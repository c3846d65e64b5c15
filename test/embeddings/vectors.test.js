import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { manySkills, opened } from '../support/catalog.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { tinyModel } from '../support/tiny-model.js';
import { isRunning, library, modelProcesses, recordingModel, vectorFiles } from './support.js';

/** Opens a catalog and builds its vectors. Gives the texts that the model was asked, beside its trial word. */
async function build(root, cache, { model = recordingModel(), ...options } = {}) {
  const skills = await opened(root, { embeddings: model, cache, buildVectors: 'on-request' });
  await skills.embed(options);
  return { skills, texts: model.texts.slice(1) };
}

const edited = { 'billing/SKILL.md': skillText('billing', 'Sends a reminder.', { body: 'Ask for payment.' }) };

it('downloads and embeds nothing unless it is given a model', async () => {
  const skills = await opened(library());
  expect(skills.searchMode).toEqual({ by: 'words', why: 'off' });
  await expect(skills.embed()).rejects.toMatchObject({ code: 'embeddings-off' });
});

it('embeds one skill after an edit, and none after a move', async () => {
  const [root, moved, cache] = [library(), folder(), folder()];
  await build(root, cache);
  cpSync(root, moved, { recursive: true });
  expect((await build(moved, cache)).texts).toEqual([]);
  writeFiles(moved, edited);
  const { texts } = await build(moved, cache);
  expect(texts.join()).toContain('reminder');
  expect(texts.join()).not.toMatch(/sourdough|harbour/);
});

it('notices an edit in a source so large that the keys of its texts are remembered', async () => {
  const [root, cache] = [library(manySkills(1000)), folder()];
  await build(root, cache);
  for (let run = 0; run < 2; run++) expect((await build(root, cache)).texts).toEqual([]);
  writeFiles(root, edited);
  expect((await build(root, cache)).texts.join()).toContain('reminder');
});

it('keeps the vectors of two models apart', async () => {
  const [root, cache] = [library(), folder()];
  const { texts } = await build(root, cache);
  expect((await build(root, cache, { model: { ...recordingModel(), modelId: 'other' } })).texts).toEqual(texts);
});

it('embeds again only what was cut or damaged in the cache', async () => {
  const [root, cache] = [library(), folder()];
  await build(root, cache);
  const [file] = vectorFiles(cache);
  const bytes = readFileSync(file);
  bytes[20] ^= 1;
  writeFileSync(file, bytes.subarray(0, -7));
  expect((await build(root, cache)).texts).toHaveLength(2);
  appendFileSync(file, 'cut');
  expect((await build(root, cache)).texts).toEqual([]);
});

it('keeps what a stopped build has done', async () => {
  const [root, cache] = [folder(manySkills(150)), folder()];
  const whole = (await build(root, false)).texts;
  const [model, stop] = [recordingModel(), new AbortController()];
  const onProgress = ({ done }) => done > 75 && stop.abort();
  await expect(build(root, cache, { model, signal: stop.signal, onProgress })).rejects.toThrow('aborted');
  const rest = (await build(root, cache)).texts;
  expect(rest.length).toBeGreaterThan(0);
  expect(rest.length).toBeLessThan(whole.length / 2);
});

it('lets one of several catalogs build, while the others read its vectors', async () => {
  const [root, cache] = [folder(manySkills(150)), folder()];
  const builds = await Promise.all([1, 2, 3].map(() => build(root, cache)));
  expect(builds.filter(({ texts }) => texts.length > 0)).toHaveLength(1);
  expect(builds.map(({ skills }) => skills.searchMode.embedded)).toEqual([150, 150, 150]);
});

it('builds nothing that would take longer than it is given', async () => {
  const { skills, texts } = await build(folder(manySkills(150)), false, { within: 1 });
  expect([skills.searchMode, texts]).toMatchObject([{ by: 'words', why: 'not-built', embedded: 0, total: 150 }, []]);
});

it('builds in the background with no cache, and finds a new skill by its words meanwhile', async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const root = library();
  const embeddings = recordingModel((texts) => texts.join().includes('Ties') && held);
  const skills = await opened(root, { embeddings, cache: false });
  expect(skills.searchMode).toMatchObject({ by: 'words', why: 'building' });
  await expect.poll(() => skills.searchMode.by).toBe('meaning');

  writeFiles(root, { 'knots/SKILL.md': skillText('knots', 'Ties a bowline.') });
  await skills.refresh();
  expect((await skills.search('bowline'))[0].skill.id).toBe('knots');
  expect(skills.searchMode).toMatchObject({ by: 'meaning', embedded: 3, total: 4 });
  release();
  await expect.poll(() => skills.searchMode.embedded).toBe(4);
});

describe.skipIf(process.platform === 'win32')("a local model's process", () => {
  it('starts on first use, is replaced when it is killed, and ends with the catalog', async () => {
    const options = { embeddings: folder(tinyModel()), cache: folder() };
    const [root, best] = [library(), async (query) => (await skills.search(query))[0].skill.id];
    const builder = await opened(root, options);
    await builder.embed();
    await builder.close();
    await expect.poll(modelProcesses).toEqual([]);

    const skills = await opened(root, options);
    expect(modelProcesses()).toEqual([]);
    expect(await best('baguette')).toBe('baking');
    const [{ pid }] = modelProcesses();
    process.kill(pid, 'SIGKILL');
    expect(await best('ocean')).toBe('sailing');
    expect([isRunning(pid), modelProcesses().length]).toEqual([false, 1]);
    await skills.close();
    await expect.poll(modelProcesses).toEqual([]);
  });

  it('ends when it has been idle for three minutes', async () => {
    const skills = await opened(library(), { embeddings: folder(tinyModel()), cache: false });
    await skills.embed();
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    await skills.search('ocean');
    vi.advanceTimersByTime(170_000);
    expect(modelProcesses()).toHaveLength(1);
    vi.advanceTimersByTime(10_000);
    vi.useRealTimers();
    await expect.poll(modelProcesses).toEqual([]);
  });

  it('has a low priority during a long build', async () => {
    // The time of a build is estimated from the size of the weights, so these are padded with an unknown field.
    const files = tinyModel();
    const padding = Buffer.concat([Buffer.from([0xfa, 0x07, 0x80, 0x80, 0x80, 0x08]), Buffer.alloc(1 << 24)]);
    const embeddings = folder({ ...files, 'onnx/model.onnx': Buffer.concat([files['onnx/model.onnx'], padding]) });
    const long = Array.from({ length: 100 }, (_, n) => [
      join(`s${n}`, 'SKILL.md'),
      skillText(`s${n}`, `${n} rope `.repeat(99)),
    ]);
    const skills = await opened(folder(Object.fromEntries(long)), {
      embeddings,
      cache: false,
      buildVectors: 'on-request',
    });
    let seen;
    await skills.embed({ onProgress: ({ done }) => done > 50 && (seen ??= modelProcesses()) });
    expect(seen.map(({ nice }) => nice >= 10)).toEqual([true]);
    await expect.poll(modelProcesses).toEqual([]);
  });
});
