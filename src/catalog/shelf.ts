import { isDeepStrictEqual } from 'node:util';
import { type Diagnostic, explain } from '../errors.ts';
import { Pace } from '../pace.ts';
import { ingest } from './ingest.ts';
import { ShardCache } from './shard-cache.ts';
import { type Shard, unpack } from './shard.ts';
import { type Entry, OF_A_WHOLE_SOURCE, type ScanOptions, type Source } from './source.ts';

/** Fewer skills than this are read about as fast as their cache. */
const CACHED_FROM = 32;
/** Processes that have this many skills to read take turns, so that all but the first find them in the cache. */
const SHARED_FROM = 400;
/** How long a process waits for the lock. There is a limit because the holder may be suspended. */
const TURN_WAIT_MS = { least: 10_000, eachSkill: 1 };
/** A shard of up to this many skills may be read again with an edit, which keeps shards few. */
const LARGEST_DELTA = 256;

/** A shard, and for each of its records the entry that it still describes. */
export interface HeldShard extends Shard {
  entries: (Entry | undefined)[];
  live: number;
  cacheName?: string;
}

export interface ShelfOptions {
  cache: string | false;
  signal: AbortSignal;
  onProgress?: (progress: { found: number; read: number }) => void;
}

/** All that has been read of one source. */
export class Shelf {
  readonly source: Source;
  shards: readonly HeldShard[] = [];
  #scanDiagnostics: Diagnostic[] = [];
  #outage: Diagnostic | undefined;
  #cache: ShardCache | undefined;
  readonly #options: ShelfOptions;

  constructor(source: Source, options: ShelfOptions) {
    this.source = source;
    this.#options = options;
  }

  get diagnostics(): Diagnostic[] {
    return this.#outage ? [this.#outage, ...this.#scanDiagnostics] : this.#scanDiagnostics;
  }

  /** The source cannot be read, or its folder is gone. */
  get isDown(): boolean {
    return this.diagnostics.some(({ code }) => OF_A_WHOLE_SOURCE.has(code));
  }

  /** Reads what is new in the source. */
  async fill({
    onProgress,
    outdated,
  }: Pick<ShelfOptions, 'onProgress'> & Pick<ScanOptions, 'outdated'>): Promise<void> {
    const { signal } = this.#options;
    const pace = new Pace(signal);
    const scan = await this.source.scan({ signal, outdated, onFound: (found) => onProgress?.({ found, read: 0 }) });
    const found = scan.entries.length;
    onProgress?.({ found, read: 0 });

    const unread = await byLocation(scan.entries, pace);
    const known: HeldShard[] = [];
    for (const shard of this.shards) known.push(await hold(shard, unread, pace));
    if (!this.#cache && this.#options.cache && found >= CACHED_FROM) {
      this.#cache = await ShardCache.open(this.#options.cache, this.source.label);
      known.push(...(await this.#cachedShards(unread, pace)));
    }
    const endTurn = await this.#takeTurn(unread.size);
    try {
      if (endTurn) known.push(...(await this.#cachedShards(unread, pace)));
      const shards = await this.#complete(known, unread, pace, (read) => onProgress?.({ found, read }));
      if (!holdTheSame(shards, this.shards)) this.shards = shards;
    } finally {
      endTurn?.();
    }
    // A source that fell back on an earlier copy reports that itself.
    this.#outage = scan.diagnostics.find(({ code }) => code === 'source-down');
    this.#scanDiagnostics = scan.diagnostics.filter((diagnostic) => diagnostic !== this.#outage);
  }

  async #takeTurn(unread: number): Promise<(() => void) | undefined> {
    if (unread < SHARED_FROM) return undefined;
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), TURN_WAIT_MS.least + unread * TURN_WAIT_MS.eachSkill);
    const endTurn = await this.#cache?.takeTurn(AbortSignal.any([this.#options.signal, patience.signal]));
    clearTimeout(timer);
    return endTurn;
  }

  /** The shards that are still good, and new ones for all other entries. */
  async #complete(
    known: HeldShard[],
    unread: Map<string, Entry>,
    pace: Pace,
    onTotal: (read: number) => void,
  ): Promise<HeldShard[]> {
    const { signal } = this.#options;
    const worn = wornShards(known, unread.size);
    const toRead = [
      ...unread.values(),
      ...worn.flatMap((shard) => shard.entries.filter((entry) => entry !== undefined)),
    ];
    const shards = known.filter((shard) => !worn.includes(shard));

    let read = shards.reduce((sum, { live }) => sum + live, 0);
    const onRead = (count: number): void => onTotal((read += count));
    const fresh = await byLocation(toRead, pace);
    for (const packed of await ingest(this.source, toRead, { signal, onRead })) {
      const shard = await unpack(packed, pace);
      const entries = shard.records.map((record) => fresh.get(record.location));
      shards.push({ ...shard, entries, live: entries.length, cacheName: this.#cache?.save(packed) });
    }
    for (const { cacheName } of worn) if (cacheName) this.#cache?.remove(cacheName);
    return shards;
  }

  /** Like `fill`, but a failure leaves the last good state. Resolves to whether anything differs. */
  async update(outdated?: readonly Entry[]): Promise<boolean> {
    const { shards, diagnostics } = this;
    try {
      await this.fill({ outdated });
    } catch (error) {
      const message = `Serving its last good state, as it cannot be read now: ${explain(error)}`;
      this.#outage = { code: 'source-down', severity: 'warning', message, path: this.source.label };
    }
    return shards !== this.shards || !isDeepStrictEqual(diagnostics, this.diagnostics);
  }

  async close(): Promise<void> {
    await Promise.all([this.source.close?.(), this.#cache?.flush()]);
  }

  /** The cache's shards that are new to this shelf. What they describe is taken out of `unread`. */
  async #cachedShards(unread: Map<string, Entry>, pace: Pace): Promise<HeldShard[]> {
    const shards = [];
    for await (const [cacheName, packed] of this.#cache!.load())
      shards.push({ ...(await hold(await unpack(packed, pace), unread, pace)), cacheName });
    return shards;
  }
}

async function byLocation(entries: readonly Entry[], pace: Pace): Promise<Map<string, Entry>> {
  const map = new Map<string, Entry>();
  for (const entry of entries) {
    map.set(entry.location, entry);
    if (pace.due) await pace.rest();
  }
  return map;
}

/** Takes out of `unread` each entry that the shard already describes. */
async function hold(shard: Shard, unread: Map<string, Entry>, pace: Pace): Promise<HeldShard> {
  const before = unread.size;
  const entries = [];
  for (const { location, version } of shard.records) {
    const entry = unread.get(location);
    entries.push(entry && entry.version === version && unread.delete(location) ? entry : undefined);
    if (pace.due) await pace.rest();
  }
  return { ...shard, entries, live: before - unread.size };
}

/**
 * The shards to rebuild together with `incoming` new skills: those whose records are mostly outdated, and small ones,
 * as long as the result stays small.
 */
function wornShards(shards: HeldShard[], incoming: number): HeldShard[] {
  let size = incoming;
  return shards
    .toSorted((a, b) => a.live - b.live)
    .filter(({ live, records }) => {
      const isWorn = live * 4 < records.length || (incoming > 0 && live <= Math.min(size, LARGEST_DELTA));
      if (isWorn) size += live;
      return isWorn;
    });
}

/** Entries can only leave a shard, so their number tells whether it has changed. */
function holdTheSame(a: readonly HeldShard[], b: readonly HeldShard[]): boolean {
  return a.length === b.length && a.every((shard, at) => shard.records === b[at].records && shard.live === b[at].live);
}
