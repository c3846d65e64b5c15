// Vectors are found by their model and their text's key. Each is tied to a main file, and is dropped with it.
import type { Database, Queryable } from './database.ts';

/** The schema version that brought the table. */
const FROM_SCHEMA = 2;
const BATCH_ROWS = 2000;

/** A text of the main file with the digest `blob`. That is null for a text that every catalog needs. */
export interface TextOfFile {
  key: string;
  blob: string | null;
}

function* batchesOf<Item>(items: Item[]): Generator<Item[]> {
  for (let at = 0; at < items.length; at += BATCH_ROWS) yield items.slice(at, at + BATCH_ROWS);
}

async function* rowsOf(database: Database, columns: string, model: string, keys: string[]) {
  if ((await database.schemaVersion()) < FROM_SCHEMA) return;
  const query = `select distinct on (key) ${columns} from skillway.vectors where model = $1 and key = any($2)`;
  for (const batch of batchesOf(keys))
    yield* await database.query<{ key: string; vector: Buffer }>(query, [model, batch]);
}

/** Those that the database has. */
export async function fetchVectors(
  database: Database,
  model: string,
  keys: string[],
): Promise<Map<string, Uint8Array>> {
  const found = new Map<string, Uint8Array>();
  for await (const { key, vector } of rowsOf(database, 'key, vector', model, keys)) found.set(key, vector);
  return found;
}

export async function keysWithoutVectors(database: Database, model: string, keys: string[]): Promise<Set<string>> {
  const lacking = new Set(keys);
  for await (const { key } of rowsOf(database, 'key', model, [...lacking])) lacking.delete(key);
  return lacking;
}

/** Stores the vector of each text that has one among `vectors`. */
export async function storeVectors(
  session: Queryable,
  model: string,
  texts: TextOfFile[],
  vectors: Map<string, Uint8Array>,
): Promise<void> {
  for (const batch of batchesOf(texts.filter(({ key }) => vectors.has(key)))) {
    await session.query(
      `insert into skillway.vectors (model, key, blob, vector)
       select $1, * from unnest($2::text[], $3::text[], $4::bytea[]) on conflict do nothing`,
      [model, batch.map(({ key }) => key), batch.map(({ blob }) => blob), batch.map(({ key }) => vectors.get(key))],
    );
  }
}

/** Gives an edited file the vectors, of every model, that the database has for its unchanged texts. */
export async function carryVectors(session: Queryable, texts: TextOfFile[]): Promise<void> {
  for (const batch of batchesOf(texts)) {
    await session.query(
      `insert into skillway.vectors (model, key, blob, vector)
       select model, key, wanted.blob, vector from unnest($1::text[], $2::text[]) as wanted (key, blob),
         lateral (select distinct on (model) model, vector from skillway.vectors where key = wanted.key) as held
       on conflict do nothing`,
      [batch.map(({ key }) => key), batch.map(({ blob }) => blob)],
    );
  }
}
