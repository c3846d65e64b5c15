import { openSkills } from 'skillway';
import { publish } from '../../src/publish/index.ts';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { opened } from '../support/catalog.js';
import { skillway } from '../support/command.js';
import { folder, skillText, writeFiles } from '../support/folders.js';
import { sql, startPostgres } from './postgres-server.js';

let postgres;
beforeAll(async () => void (postgres = await startPostgres()));
afterAll(() => postgres?.close());

/** A model that counts letters, and keeps the texts that it was given. */
function modelNamed(modelId, onEmbed) {
  const texts = [];
  async function doEmbed({ values }) {
    await onEmbed?.();
    // Opening a provider's model tries it on one word.
    texts.push(...values.filter((text) => text !== 'skill'));
    const countsOf = (text) => Array.from('abcdefghijklmnopqrstuvwxyz', (letter) => text.split(letter).length);
    return { embeddings: values.map(countsOf), warnings: [] };
  }
  return { specificationVersion: 'v3', provider: 'test', modelId, maxEmbeddingsPerCall: 100, doEmbed, texts };
}

/** What follows runs as on a new machine. */
function emptyCache() {
  vi.stubEnv('SKILLWAY_CACHE', folder());
  onTestFinished(() => vi.unstubAllEnvs());
}

const tides = (body) => ({ 'tides/SKILL.md': skillText('tides', 'Looks up high water.', { body }) });
const library = () => folder({ ...tides('Read the table.'), 'bread/SKILL.md': skillText('bread', 'Bakes sourdough.') });

/** The texts that a new replica has to embed. */
async function builtByReplica(url, modelId = 'letters') {
  emptyCache();
  const embeddings = modelNamed(modelId);
  const skills = await opened(url, { embeddings, buildVectors: 'on-request' });
  await skills.embed();
  expect(skills.searchMode).toMatchObject({ by: 'meaning', embedded: 2 });
  return embeddings.texts.join('\n');
}

it("builds outside its transaction, and a replica uses only its own model's vectors", async () => {
  const [to, busy] = [await postgres.database(), []];
  const open = `select from pg_stat_activity where datname = current_database() and state = 'idle in transaction'`;
  emptyCache();
  const embeddings = modelNamed('letters', async () => busy.push((await sql(to, open)).length));
  const { published } = await publish(library(), { to, embeddings, embed: true });
  expect([published.vectors, new Set(busy)]).toMatchObject([{ skills: 2, of: 2 }, new Set([0])]);
  expect(await builtByReplica(to)).toBe('');
  expect(await builtByReplica(to, 'other')).toContain('sourdough');
});

it("stores the cache's vectors without building, even when no skill has changed", async () => {
  const [to, root, embeddings] = [await postgres.database(), library(), modelNamed('letters')];
  emptyCache();
  expect((await publish(root, { to, embeddings })).published.vectors).toMatchObject({ stored: 0, skills: 0 });
  await publish(root, { to, embeddings, embed: true, dryRun: true });
  expect(embeddings.texts).toEqual([]);
  const local = await openSkills(root, { embeddings, buildVectors: 'on-request' });
  await local.embed().finally(() => local.close());
  const { published } = await publish(root, { to, embeddings });
  expect(published).toMatchObject({ version: { number: 1 }, vectors: { skills: 2 } });
  expect(await builtByReplica(to)).toBe('');
});

it("keeps an edited skill's unchanged vectors, and drops the others with their version", async () => {
  const [to, root] = [await postgres.database(), library()];
  const rows = async () => (await sql(to, 'table skillway.vectors')).length;
  emptyCache();
  await publish(root, { to, embeddings: modelNamed('letters'), embed: true });
  const before = await rows();
  writeFiles(root, tides('Watch the moon.'));
  await publish(root, { to, keep: 1 });
  expect(await rows()).toBeLessThan(before);
  const built = await builtByReplica(to);
  expect(built).toContain('moon');
  expect(built).not.toMatch(/high water|sourdough/);

  emptyCache();
  const embeddings = modelNamed('letters');
  await publish(root, { to, embeddings, embed: true });
  expect([embeddings.texts.join('\n'), await rows()]).toEqual([built, before]);
});

it('lets a replica of schema version 1 build its own', async () => {
  const to = await postgres.database();
  await publish(library(), { to });
  await sql(to, 'drop table skillway.vectors; update skillway.schema set version = 1');
  expect(await builtByReplica(to)).toContain('sourdough');
  expect(postgres.log()).not.toContain('"skillway.vectors" does not exist');
});

it('refuses --embed when embeddings are off', async () => {
  const { status, stderr } = await skillway(['publish', library(), '--to', await postgres.database(), '--embed']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('embeddings are off')]);
});
