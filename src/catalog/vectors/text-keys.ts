// The keys of a large source's texts are remembered, so that finding its cached vectors does not read every file.
import { hash, randomUUID, subtle } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { packageFile } from '../../disk/package-file.ts';
import { Pace } from '../../pace.ts';
import { version } from '../../version.ts';
import { disused } from '../cache-folder.ts';
import type { Holding } from '../snapshot.ts';
import { byShelf, readTexts } from './read-texts.ts';

/** With fewer skills than this, reading them is quick enough. */
const REMEMBERED_FROM = 200;
const MOST_SOURCES = 16;
const CHECKSUM_BYTES = 20;

const versionOf = ({ entry }: Holding): string => JSON.stringify([entry.location, entry.version]);

/** The keys of each skill's texts, in their groups. */
export async function textKeysOf(
  holdings: readonly Holding[],
  cache: string | false,
  signal: AbortSignal,
): Promise<Map<Holding, string[][]>> {
  const pace = new Pace(signal);
  const keys = new Map<Holding, string[][]>();
  for (const [{ source }, group] of byShelf(holdings)) {
    const file = cache && group.length >= REMEMBERED_FROM && (await fileOf(cache, source.label).catch(() => ''));
    const remembered = file ? await recall(file, pace) : undefined;
    const unknown = [];
    for (const holding of group) {
      const found = remembered?.get(versionOf(holding));
      if (found) keys.set(holding, found);
      else unknown.push(holding);
      if (pace.due) await pace.rest();
    }
    for await (const [holding, texts] of readTexts(unknown, signal))
      keys.set(
        holding,
        texts.map((each) => each.map(({ key }) => key)),
      );
    if (file && unknown.length > 0) await remember(file, group, keys, pace).catch(() => {});
  }
  return keys;
}

/** Another release could choose other texts, so it gets its own file. */
async function fileOf(cache: string, label: string): Promise<string> {
  const { mtimeMs, size } = await stat(packageFile('dist/catalog/skill-texts.js', 'The cache'));
  return join(cache, 'vectors', 'text-keys', hash('sha256', [version, mtimeMs, size, label].join('\0')).slice(0, 32));
}

const checksumOf = async (bytes: Uint8Array): Promise<Buffer> => Buffer.from(await subtle.digest('SHA-1', bytes));

/** After a checksum comes a line for each skill: its location and version, a tab, and its keys. */
async function recall(file: string, pace: Pace): Promise<Map<string, string[][]>> {
  const remembered = new Map<string, string[][]>();
  const bytes = await readFile(file).catch(() => Buffer.alloc(0));
  const lines = bytes.subarray(CHECKSUM_BYTES);
  if (!(await checksumOf(lines)).equals(bytes.subarray(0, CHECKSUM_BYTES))) return remembered;
  for (let start = 0, end; (end = lines.indexOf('\n', start)) >= 0; start = end + 1) {
    const [skill, keys] = lines.toString('utf8', start, end).split('\t');
    remembered.set(skill, JSON.parse(keys));
    if (pace.due) await pace.rest();
  }
  return remembered;
}

async function remember(file: string, group: Holding[], keys: Map<Holding, string[][]>, pace: Pace): Promise<void> {
  const lines = [];
  for (const holding of group) {
    if (keys.has(holding)) lines.push(Buffer.from(`${versionOf(holding)}\t${JSON.stringify(keys.get(holding))}\n`));
    if (pace.due) await pace.rest();
  }
  const [folder, bytes] = [dirname(file), Buffer.concat(lines)];
  const draft = join(folder, randomUUID());
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(draft, [await checksumOf(bytes), bytes]);
  await rename(draft, file);
  const all = (await readdir(folder)).map((name) => join(folder, name));
  for (const path of disused(all, MOST_SOURCES)) await rm(path);
}
