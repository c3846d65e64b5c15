import type { Diagnostic } from '../errors.ts';
import { oneAtATime } from '../one-at-a-time.ts';
import { Pace } from '../pace.ts';
import { type Bundle, openBundle } from './bundle.ts';
import { Shelf, type ShelfOptions } from './shelf.ts';
import { type Holding, type Snapshot, takeSnapshot } from './snapshot.ts';
import type { Entry, ListedFile, Source } from './source.ts';
import type { CatalogVectors } from './vectors/catalog-vectors.ts';

export interface OpenCatalogOptions extends Omit<ShelfOptions, 'signal'> {
  watch: boolean;
  signal?: AbortSignal;
}

/** Keeps one snapshot of several sources, and swaps in the next when they change. */
export class Catalog {
  snapshot!: Snapshot;
  revision = 0;
  /** Set when the catalog is searched by meaning too. */
  vectors: CatalogVectors | undefined;
  readonly watches: boolean;
  readonly listeners = new Set<(ids: string[]) => void>();
  readonly #updates = new Map<Shelf, (outdated?: Entry[]) => Promise<void>>();
  /** What the last listing of a skill's files left out. A scan lists no files, so this is not in the snapshot. */
  readonly #leftOut = new WeakMap<Holding, readonly Diagnostic[]>();
  readonly #closing = new AbortController();
  #closed: Promise<void> | undefined;

  static async open(sources: readonly Source[], options: OpenCatalogOptions): Promise<Catalog> {
    const catalog = new Catalog(sources, options);
    const giveUp = (): void => catalog.#closing.abort(options.signal?.reason);
    options.signal?.addEventListener('abort', giveUp);
    try {
      options.signal?.throwIfAborted();
      await catalog.#fill(options);
      return catalog;
    } catch (error) {
      await catalog.close();
      throw error;
    } finally {
      options.signal?.removeEventListener('abort', giveUp);
    }
  }

  private constructor(sources: readonly Source[], { cache, watch }: OpenCatalogOptions) {
    this.watches = watch;
    const publish = oneAtATime(() => this.#publish());
    for (const source of sources) {
      const shelf = new Shelf(source, { cache, signal: this.#closing.signal });
      const update = async (asks: (Entry[] | undefined)[]): Promise<void> => {
        const outdated = asks.every((entries) => entries !== undefined) ? asks.flat() : undefined;
        if (!this.#closed && (await shelf.update(outdated))) await publish();
      };
      this.#updates.set(shelf, oneAtATime(update));
    }
  }

  get shelves(): Shelf[] {
    return [...this.#updates.keys()];
  }

  /** Sorted by path. */
  get diagnostics(): Diagnostic[] {
    const { diagnostics, byId } = this.snapshot;
    const all = [...diagnostics];
    for (const holding of byId.values()) all.push(...(this.#leftOut.get(holding) ?? []));
    return all.sort((a, b) => (a.path < b.path ? -1 : a.path > b.path ? 1 : 0));
  }

  async bundleOf(holding: Holding): Promise<Bundle<ListedFile>> {
    const bundle = await openBundle(holding.shelf.source, holding.entry, { skipUnreadable: true });
    if (bundle.diagnostics?.length) this.#leftOut.set(holding, bundle.diagnostics);
    else this.#leftOut.delete(holding);
    return bundle;
  }

  async #fill({ onProgress }: OpenCatalogOptions): Promise<void> {
    const counts = this.shelves.map(() => ({ found: 0, read: 0 }));
    const total = (key: 'found' | 'read'): number => counts.reduce((sum, count) => sum + count[key], 0);
    await Promise.all(
      this.shelves.map((shelf, at) =>
        shelf.fill({
          onProgress(progress) {
            counts[at] = progress;
            onProgress?.({ found: total('found'), read: total('read') });
          },
        }),
      ),
    );
    this.snapshot = (await takeSnapshot(this.shelves, undefined, new Pace(this.#closing.signal))).snapshot;
    if (this.watches) for (const [{ source }, update] of this.#updates) source.watch?.(() => void update([]));
  }

  /** Resolves once the snapshot shows the sources as they are at this call, or later. */
  async refresh(): Promise<void> {
    await Promise.all(Array.from(this.#updates.values(), (update) => update()));
  }

  /** The same for one skill. */
  reload({ shelf, entry }: Holding): Promise<void> {
    return this.#updates.get(shelf)!([entry]);
  }

  async #publish(): Promise<void> {
    const { snapshot, changes: ids } = await takeSnapshot(this.shelves, this.snapshot, new Pace());
    if (this.#closed) return;
    this.snapshot = snapshot;
    this.revision++;
    // A listener that throws is a bug in its own program, as with any emitter. It must not stop the reloads.
    if (ids.length > 0) for (const listener of this.listeners) queueMicrotask(() => listener(ids));
  }

  close(): Promise<void> {
    this.#closing.abort();
    return (this.#closed ??= Promise.all([this.vectors, ...this.shelves].map(async (part) => part?.close())).then(
      () => {},
    ));
  }
}
