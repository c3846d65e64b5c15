// Search by meaning with the default model, which is fetched into SKILLWAY_CACHE. Run `skillway embed` on the pool
// with that cache first: without the pool's vectors, the first 300 skills of the flat folder are measured.
//
// Search: ten results, on up to 200 requests, in turns, the median request. Orama's hybrid search has names and
// descriptions, one vector a skill, and is handed the request's vector. FlexSearch has bodies too. "Without the
// embedding" asks the same request again after the peers' turns, when only its vector is remembered.
// A cold server has the model but no index and no vectors. While it builds, it is pinged without pause.
// Memory is the resident set of a server and its model's process, over that of a server with embeddings off.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Tokenizer } from '@huggingface/tokenizers';
import { create, insertMultiple, search as searchOrama } from '@orama/orama';
import { stopwords } from '@orama/stopwords/english';
import { Document } from 'flexsearch';
import { cacheFolder } from '../../dist/catalog/cache-folder.js';
import { keyedTextsOf } from '../../dist/catalog/vectors/read-texts.js';
import { decodeVector, hasNativeRuntime, keepAlive, openModel, VectorCache } from '../../dist/embeddings/index.js';
import { cachedHubModel } from '../../dist/embeddings/local/hub-cache.js';
import { chooseModel } from '../../dist/embeddings/model-choice.js';
import { openSkills } from '../../dist/skills/index.js';
import { firstSkills, scratch } from '../inputs.js';
import { onHttp, onStdio, search, skillway, using } from '../servers/drive.js';
import { inTurns, median, milliseconds } from '../timing.js';

const LIMIT = 10;
const MEASURED = 200;
const ON = { SKILLWAY_EMBEDDINGS: 'on' };
const OFF = { SKILLWAY_EMBEDDINGS: 'off' };
const model = chooseModel('default');

export default async function meaning({ pool, skills: flat, requests, report }) {
  if (hasNativeRuntime()) throw new Error('These figures are for WebAssembly, but onnxruntime-node is installed.');
  const open = (folder) => openSkills(folder, { embeddings: 'default', buildVectors: 'on-request' });
  let folder = pool();
  let skills = await open(folder);
  await skills.embed({ within: 60 });
  if (skills.searchMode.by === 'words') {
    await skills.close();
    skills = await open((folder = firstSkills(flat(), 300)));
    await skills.embed();
  }
  const all = requests();
  const stride = Math.max(1, Math.floor(all.length / (2 * MEASURED)));
  const queries = all.filter((_, at) => at % stride === 0).slice(0, 2 * MEASURED);
  const size = `${skills.list().length.toLocaleString('en')} skills`;
  const row = (work, figures) => report({ work: `${work}, ${size}`, ...figures });

  await memory(folder, queries.slice(0, 50), row);
  await coldServer(folder, queries[0], row);
  await searching(skills, queries, row);
  await skills.close();
}

async function searching(skills, queries, row) {
  const documents = [];
  for (const { id } of skills.list()) {
    const skill = await skills.load(id);
    const { name, description, body } = skill;
    if (!skill.manualOnly) documents.push({ name, description, body, texts: keyedTextsOf(skill, body).flat() });
  }
  const tokens = await tokensASkill(documents.filter((_, at) => at % 10 === 0));
  row('Text embedded, mean of every tenth skill', { unit: 'tokens', ours: tokens });

  const embedder = await openModel(model, { root: cacheFolder(), signal: new AbortController().signal });
  const vectors = await new VectorCache(cacheFolder(), embedder.id).get(documents.map(({ texts }) => texts[0].key));
  const orama = create({
    schema: { name: 'string', description: 'string', vector: 'vector[384]' },
    components: { tokenizer: { stemming: true, stopWords: stopwords } },
  });
  await insertMultiple(
    orama,
    documents.map(({ name, description, texts }) => {
      const { values, scale } = decodeVector(vectors.get(texts[0].key));
      return { name, description, vector: Array.from(values, (value) => value * scale) };
    }),
  );
  const flex = new Document({ document: { id: 'id', index: ['name', 'description', 'body'] } });
  documents.forEach(({ name, description, body }, id) => flex.add({ id, name, description, body }));
  const requestVectors = await keepAlive(embedder.embed(queries, 'request'));
  await embedder.close();

  const ours = (query) => skills.search(query, { limit: LIMIT });
  const contenders = {
    ours,
    orama: (term, value) =>
      searchOrama(orama, { mode: 'hybrid', term, vector: { value, property: 'vector' }, limit: LIMIT }),
    flex: (query) => flex.search(query, { limit: LIMIT, suggest: true, merge: true }),
    again: ours,
  };
  const times = { ours: [], orama: [], flex: [], again: [] };
  for (const [at, query] of queries.entries()) {
    if (at % 2 === 0) for (const run of [contenders.ours, contenders.flex]) await run(query);
  }
  for (const [at, query] of queries.entries()) {
    for (const [name, run] of at % 2 === 1 ? Object.entries(contenders) : [])
      times[name].push(await milliseconds(() => run(query, requestVectors[at])));
  }
  const against = (peer, name) => ({ unit: 'ms', peer, theirs: median(times[name]) });
  row('Search by meaning, p50', { ours: median(times.ours), ...against("Orama's hybrid search", 'orama') });
  row('The same without the embedding', { ours: median(times.again), ...against('FlexSearch', 'flex') });
}

async function tokensASkill(documents) {
  const { folder } = await cachedHubModel(model, cacheFolder());
  const json = (name) => JSON.parse(readFileSync(join(folder, name), 'utf8'));
  const tokenizer = new Tokenizer(json('tokenizer.json'), json('tokenizer_config.json'));
  const lengths = documents.flatMap(({ texts }) => texts.map(({ text }) => tokenizer.encode(text).ids.length));
  return lengths.reduce((sum, length) => sum + Math.min(length, 256), 0) / documents.length;
}

async function coldServer(folder, query, row) {
  function start(env) {
    const cache = scratch();
    cpSync(join(cacheFolder(), 'models'), join(cache, 'models'), { recursive: true });
    return () => onStdio(skillway(folder), { ...env, SKILLWAY_CACHE: cache });
  }
  function firstAnswer(env) {
    const launch = start(env);
    const begun = performance.now();
    return using([launch()], (server) => server.ask('tools/call', search(query)).then(() => performance.now() - begun));
  }
  const { on, off } = await inTurns(3, { on: () => firstAnswer(ON), off: () => firstAnswer(OFF) });
  row('First answer of a cold server', { unit: 'ms', ours: on, peer: 'Embeddings off', theirs: off });

  const longestWait = (env) =>
    using([start(env)()], async (server) => {
      await server.ask('tools/call', search(query));
      let longest = 0;
      for (const end = performance.now() + 8000; performance.now() < end;) {
        longest = Math.max(longest, await milliseconds(() => server.ask('ping')));
        await setTimeout(1);
      }
      return longest;
    });
  const waits = { ours: await longestWait(ON), peer: 'Embeddings off', theirs: await longestWait(OFF) };
  row('Longest wait of a request in the first 8 s of the build', { unit: 'ms', ...waits });
}

async function memory(folder, queries, row) {
  const measure = (env) =>
    using([onHttp(skillway(folder, '--http', '--port', '0', '--no-usage'), env)], async (server) => {
      const health = async () => (await fetch(new URL('/healthz', server.url))).json();
      const isReady = ({ status, searchMode }) => status === 'ok' && searchMode?.by !== 'words';
      while (!isReady(await health())) await setTimeout(100);
      for (const query of queries) await server.ask('tools/call', search(query));
      const listed = execFileSync('ps', ['-A', '-o', 'ppid=,rss='], { encoding: 'utf8' });
      const children = [...listed.matchAll(new RegExp(`^ *${server.child.pid} +(\\d+)`, 'gm'))];
      const { megabytes } = await server.usage();
      return megabytes + children.reduce((sum, [, kilobytes]) => sum + kilobytes / 1024, 0);
    });
  const off = await measure(OFF);
  row('Memory over embeddings off, searching', { unit: 'MB', ours: (await measure(ON)) - off });
}
