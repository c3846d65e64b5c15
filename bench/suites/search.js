// Search beside FlexSearch and SQLite FTS5, each with names, descriptions and bodies, asked for ten results.
// A peer gets every word of a request as an alternative, since no skill has them all. The contenders take turns on
// batches, up to 400 requests in all and each only once, after a warm-up on others. The figure is the median request.
import Database from 'better-sqlite3';
import { Document } from 'flexsearch';
import { openSkills } from '../../dist/skills/index.js';
import { median, milliseconds } from '../timing.js';

const LIMIT = 10;
const BATCH = 50;
const MEASURED = 400;

function flexSearch(documents) {
  const index = new Document({ document: { id: 'id', index: ['name', 'description', 'body'] } });
  documents.forEach((document, id) => index.add({ ...document, id }));
  return (query) => index.search(query, { limit: LIMIT, suggest: true, merge: true });
}

function fts5(documents) {
  const database = new Database(':memory:');
  database.exec("CREATE VIRTUAL TABLE skills USING fts5(name, description, body, content='', tokenize='porter')");
  const insert = database.prepare('INSERT INTO skills VALUES (:name, :description, :body)');
  database.transaction(() => documents.forEach((document) => insert.run(document)))();
  database.exec("INSERT INTO skills(skills) VALUES ('optimize')");
  const select = database.prepare(
    'SELECT rowid FROM skills WHERE skills MATCH ? ORDER BY bm25(skills, 10, 5, 1) LIMIT ?',
  );
  return (query) => {
    const words = new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu));
    return select.all(Array.from(words, (word) => `"${word}"`).join(' OR ') || '""', LIMIT);
  };
}

export default async function search({ pool, requests, report }) {
  const skills = await openSkills(pool(), { cache: false });
  const documents = [];
  for (const { id } of skills.list()) {
    const { name, description, body } = await skills.load(id);
    documents.push({ name, description, body });
  }
  const peers = { FlexSearch: flexSearch(documents), 'SQLite FTS5': fts5(documents) };
  const contenders = { ours: (query) => skills.search(query, { limit: LIMIT }), ...peers };

  const all = requests();
  const stride = Math.max(2, Math.floor(all.length / MEASURED));
  const measured = all.filter((_, at) => at % stride === 0).slice(0, MEASURED);
  const others = all.filter((_, at) => at % stride !== 0);
  // SQLite is native code, with nothing to compile.
  for (const query of others) for (const run of [contenders.ours, peers.FlexSearch]) await run(query);

  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let start = 0; start < measured.length; start += BATCH) {
    for (const [name, run] of Object.entries(contenders)) {
      for (const query of measured.slice(start, start + BATCH)) times[name].push(await milliseconds(() => run(query)));
    }
  }
  const work = `Search of ${documents.length.toLocaleString('en')} skills, p50`;
  for (const peer of Object.keys(peers)) {
    report({ work, unit: 'ms', ours: median(times.ours), peer, theirs: median(times[peer]) });
  }
  await skills.close();
}
