import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import pMap from 'p-map';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { Pace } from '../pace.ts';
import { type PackedShard, ShardBuilder, type ShardInput } from './shard.ts';
import { type Entry, MAIN_FILE, type Source } from './source.ts';

/** Fewer skills than this are read in less time than a worker takes to start. */
const SKILLS_PER_WORKER = 400;
/** A larger file would keep requests waiting while it is indexed. */
const LARGE_FILE_BYTES = 512 * 1024;
const MOST_WORKERS = 4;
const LARGEST_SHARD = 16_384;
const PARALLEL_READS = 16;

export interface IngestOptions {
  signal: AbortSignal;
  /** Called with the number of further skills that have been read. */
  onRead?: (count: number) => void;
}

/** The bundled worker, which holds all the code that decides what a shard contains. */
export async function workerCode(): Promise<string> {
  return (await import('#built/worker')).default;
}

/** Reads and indexes the entries' main files. */
export async function ingest(source: Source, entries: Entry[], options: IngestOptions): Promise<PackedShard[]> {
  if (entries.length === 0) return [];
  if (entries.length < SKILLS_PER_WORKER) {
    const inputs = await inputsOf(source, entries);
    return [await (inputs.some(isLarge) ? buildInWorker : buildHere)(inputs, options)];
  }

  const workers = Math.min(availableParallelism(), MOST_WORKERS, Math.floor(entries.length / SKILLS_PER_WORKER));
  const count = workers * Math.ceil(entries.length / (workers * LARGEST_SHARD));
  // Entries are distributed round-robin, since neighbours tend to be alike in size.
  const hands = Array.from({ length: count }, (_, hand) => entries.filter((_, at) => at % count === hand));
  return pMap(hands, async (hand) => buildInWorker(await inputsOf(source, hand), options), { concurrency: workers });
}

function isLarge({ content, size = 0 }: ShardInput): boolean {
  return (content instanceof Uint8Array ? content.length : size) > LARGE_FILE_BYTES;
}

/** The entries, each with what is indexed of its main file unless that file is on this machine. */
export async function inputsOf(source: Source, entries: Entry[]): Promise<ShardInput[]> {
  if (entries.every((entry) => entry.file)) return entries;
  const contents = await (source.preview?.(entries) ??
    pMap(entries, (entry) => mainOf(source, entry), { concurrency: PARALLEL_READS }));
  return entries.map((entry, at) => ({ ...entry, content: contents[at] }));
}

/** A fault in one file fails only that skill. Any other failure fails the source. */
async function mainOf(source: Source, entry: Entry): Promise<Uint8Array | Error> {
  try {
    return (await source.read(entry, MAIN_FILE, { maxBytes: limits.mainFileBytes })).bytes;
  } catch (error) {
    if (SkillwayError.is(error, 'file-too-large')) return new RangeError(error.message);
    if (SkillwayError.is(error) && SKILL_FAULTS.has(error.code)) return error;
    throw error;
  }
}

const SKILL_FAULTS = new Set(['file-not-found', 'skill-too-large', 'unreadable', 'digest-mismatch']);

async function buildHere(inputs: ShardInput[], { signal, onRead }: IngestOptions): Promise<PackedShard> {
  const builder = new ShardBuilder(inputs.length);
  const pace = new Pace(signal);
  for (const input of inputs) {
    builder.add(input);
    if (pace.due) await pace.rest();
  }
  onRead?.(inputs.length);
  return builder.finish();
}

async function buildInWorker(inputs: ShardInput[], { signal, onRead }: IngestOptions): Promise<PackedShard> {
  const code = await workerCode();
  signal.throwIfAborted();
  // The parent's flags may load hooks or name an input type, which a plain worker must not inherit.
  const worker = new Worker(code, {
    eval: true,
    workerData: inputs,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 8 },
  });
  const stop = (): void => void worker.terminate();
  signal.addEventListener('abort', stop);
  return new Promise<PackedShard>((resolve, reject) => {
    worker.on('message', (message: number | PackedShard) =>
      typeof message === 'number' ? onRead?.(message) : resolve(message),
    );
    worker.on('error', reject);
    worker.on('exit', () => reject(signal.reason));
  }).finally(() => signal.removeEventListener('abort', stop));
}
