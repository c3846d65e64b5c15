import { abortable } from '../../abortable.ts';
import {
  type Embedder,
  keepAlive,
  VectorCache,
  openModel,
  openModelIfHere,
  type OpenModelOptions,
} from '../../embeddings/index.ts';
import type { ModelChoice } from '../../embeddings/model-choice.ts';
import { explain, SkillwayError } from '../../errors.ts';
import { limits } from '../../limits.ts';
import { MeaningIndex } from '../../search/index.ts';
import { cacheFolder } from '../cache-folder.ts';
import type { Snapshot } from '../snapshot.ts';
import type { EmbedOptions, Meaning, SearchMode, VectorOptions } from './meaning.ts';
import { isSearched } from '../visibility.ts';
import { Profiles } from './profiles.ts';

/** Search starts to use meaning when `toStart` of the skills have vectors, and goes back to words below `toGoOn`. */
const SHARE = { toStart: 0.9, toGoOn: 0.5 };
/** The first build waits this long, so that a server's first requests come before it. */
const FIRST_BUILD_MS = 500;
const RETRY_MS = { first: 30_000, longest: 60 * 60_000 };
/** A build that was estimated to fit a time may overrun it by this factor. */
const OVERRUN = 1.5;

interface Snapshots {
  readonly snapshot: Snapshot;
  readonly listeners: Set<(ids: string[]) => void>;
}

/** Opens and starts the model for a catalog that never builds. Such a catalog is opened for one quick request. */
export async function startModelIfHere(
  choice: ModelChoice,
  { cache, onNotice }: VectorOptions & { cache: string | false },
): Promise<Embedder | undefined> {
  const options = { root: cache || cacheFolder(), onNotice, signal: new AbortController().signal };
  const embedder = await openModelIfHere(choice, { ...options, isForOneRequest: true });
  if (embedder && !new VectorCache(cache, embedder.id).isEmpty) embedder.warm?.();
  return embedder;
}

/** Keeps a catalog's vectors up with its snapshots: opens the model, loads what is cached, and builds the rest. */
export class CatalogVectors {
  /** Resolves once the cached vectors are in use. Rejects if a model that was named does not work. */
  readonly prepared: Promise<void>;
  readonly #catalog: Snapshots;
  readonly #choice: ModelChoice;
  readonly #options: VectorOptions & { cache: string | false };
  readonly #closing = new AbortController();
  #profiles: Profiles | undefined;
  #opening: Promise<Profiles> | undefined;
  #isInUse = false;
  #hasRequestFailed = false;
  #error: string | undefined;
  #meanings = new WeakMap<Snapshot, { revision: number; meaning: Meaning; embedded: number; total: number }>();
  #lastIndex: MeaningIndex | undefined;
  #lastRequest: { text: string; vector: Promise<Float32Array | undefined> } | undefined;
  /** One job runs at a time. A caller's job stops the one in the background. */
  #jobs: Promise<unknown>;
  #callers = 0;
  #background: AbortController | undefined;
  #timer: NodeJS.Timeout | undefined;
  #retryMs = RETRY_MS.first;

  constructor(
    catalog: Snapshots,
    choice: ModelChoice,
    options: VectorOptions & { cache: string | false },
    started?: Promise<Embedder | undefined>,
  ) {
    this.#catalog = catalog;
    this.#choice = choice;
    const { buildVectors = 'background', onNotice = (message) => console.error(message) } = options;
    this.#options = { ...options, buildVectors, onNotice };
    this.prepared = this.#prepare(started);
    this.#jobs = this.prepared.catch(() => {});
    catalog.listeners.add(() => this.#buildLater(0));
    this.#buildLater(FIRST_BUILD_MS);
  }

  /** Gives nothing while search goes by words. It is the same object until the snapshot's vectors change. */
  meaningOf(snapshot: Snapshot): Meaning | undefined {
    const state = this.#isInUse && !this.#hasRequestFailed ? this.#stateOf(snapshot) : undefined;
    return state && state.embedded >= state.total * SHARE.toGoOn ? state.meaning : undefined;
  }

  get mode(): SearchMode {
    const { snapshot } = this.#catalog;
    const { embedded = 0, total = snapshot.skills.filter(isSearched).length } = this.#stateOf(snapshot) ?? {};
    const isBuilding = this.#options.buildVectors === 'background' || this.#callers > 0;
    const why = this.#error ? 'failed' : isBuilding ? 'building' : 'not-built';
    return {
      ...(this.meaningOf(snapshot) ? { by: 'meaning' } : { by: 'words', why }),
      ...(this.#error && { error: this.#error }),
      model: this.#choice.name,
      ...(this.#profiles && { settings: this.#profiles.embedder.settings }),
      ...(this.#choice.kind === 'provider' && { usesProvider: true }),
      embedded,
      total,
    };
  }

  async embed({ within, onProgress, signal }: EmbedOptions): Promise<void> {
    if (this.#options.buildVectors === 'never')
      throw new SkillwayError('embeddings-off', 'This catalog was opened with buildVectors: "never".');
    if (within !== undefined && this.mode.total === 0 && !this.#choice.isNamed) return;
    const stop = AbortSignal.any([this.#closing.signal, ...(signal ? [signal] : [])]);
    this.#callers++;
    this.#background?.abort();
    try {
      const job = this.#inTurn(() => this.#build({ within, onProgress, signal: stop }));
      await keepAlive(abortable(job, stop));
    } catch (error) {
      stop.throwIfAborted();
      this.#error = explain(error);
      if (within === undefined || this.#choice.isNamed) throw error;
    } finally {
      this.#callers--;
      if (!stop.aborted) this.#buildLater(this.#error ? this.#retryMs : 0);
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    clearTimeout(this.#timer);
    await this.#profiles?.embedder.close?.();
    await keepAlive(Promise.allSettled([this.#jobs, this.#opening]));
    await this.#profiles?.embedder.close?.();
  }

  async #prepare(started?: Promise<Embedder | undefined>): Promise<void> {
    const { buildVectors, cache, onEmbedProgress: onProgress } = this.#options;
    const isRequired = this.#choice.isNamed && buildVectors === 'background';
    try {
      if (isRequired) await keepAlive(this.#open({ onProgress }));
      else {
        const embedder = await (started ?? openModelIfHere(this.#choice, this.#modelOptions({})));
        this.#profiles = embedder && new Profiles(embedder, cache);
      }
      await this.#load(this.#closing.signal);
    } catch (error) {
      this.#error = explain(error);
      // A bundle that lacks the runtime would never search by meaning, so tell its author at once.
      if (isRequired || SkillwayError.is(error, 'package-not-installed')) throw error;
    }
  }

  #modelOptions({ within, onProgress }: EmbedOptions): OpenModelOptions {
    return {
      // A model is too large to fetch for each run, so it is kept even where indexes are not.
      root: this.#options.cache || cacheFolder(),
      patienceMs: within === undefined || this.#choice.isNamed ? undefined : Math.ceil(within * 1000),
      onProgress: (bytes) => onProgress?.({ step: 'download', ...bytes }),
      onNotice: this.#options.onNotice,
      signal: this.#closing.signal,
    };
  }

  /** A job that is stopped leaves the download running, and the next job takes it up. */
  #open(options: EmbedOptions): Promise<Profiles> {
    const open = async (): Promise<Profiles> => {
      const { isNamed, kind } = this.#choice;
      this.#profiles ??= new Profiles(await openModel(this.#choice, this.#modelOptions(options)), this.#options.cache);
      // A model that has never given a vector may not run at all.
      if (isNamed && kind !== 'provider' && this.#profiles.cache.isEmpty)
        await this.#profiles.embedder.embed(['skill'], 'request');
      return this.#profiles;
    };
    return (this.#opening ??= open().catch((error: unknown) => {
      this.#opening = undefined;
      throw error;
    }));
  }

  async #load(signal: AbortSignal): Promise<void> {
    const { snapshot } = this.#catalog;
    await this.#profiles?.load(snapshot, signal);
    this.#review(snapshot);
  }

  async #build({ within, onProgress, signal }: EmbedOptions & { signal: AbortSignal }): Promise<void> {
    signal.throwIfAborted();
    const profiles = await abortable(this.#open({ within, onProgress }), signal);
    const overrun = within === undefined ? [] : [AbortSignal.timeout(Math.ceil(within * OVERRUN * 1000))];
    const options = {
      within,
      onProgress: (skills: { done: number; total: number }) => onProgress?.({ step: 'build', ...skills }),
      signal: AbortSignal.any([signal, ...overrun]),
    };
    for (let snapshot; snapshot !== this.#catalog.snapshot;) {
      snapshot = this.#catalog.snapshot;
      try {
        await this.#load(signal);
        if (!(await profiles.build(snapshot, options))) break;
      } catch (error) {
        if (overrun[0]?.aborted) break;
        // A source may fail to give the files of an outdated snapshot, which is not an error.
        if (signal.aborted || snapshot === this.#catalog.snapshot) throw error;
      } finally {
        this.#review(snapshot);
      }
    }
    [this.#error, this.#hasRequestFailed, this.#retryMs] = [undefined, false, RETRY_MS.first];
  }

  #buildLater(delay: number): void {
    const { buildVectors, onEmbedProgress: onProgress, onNotice } = this.#options;
    if (buildVectors !== 'background' || this.#closing.signal.aborted) return;
    const build = async (): Promise<void> => {
      if (this.#callers > 0 || this.mode.total === 0) return;
      this.#background = new AbortController();
      const signal = AbortSignal.any([this.#closing.signal, this.#background.signal]);
      const wasInUse = this.mode.by === 'meaning';
      try {
        await this.#build({ onProgress, signal });
        if (!wasInUse && this.mode.by === 'meaning') onNotice?.('Search now goes by meaning as well as by words.');
      } catch (error) {
        if (!signal.aborted) this.#fail(error);
      }
    };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#inTurn(build), delay).unref();
  }

  /** Reports the failure once, and tries again later. */
  #fail(error: unknown): void {
    const isNew = this.#error !== explain(error);
    this.#error = explain(error);
    const outcome = this.mode.by === 'words' ? 'Search goes by words.' : 'New skills are found by words only.';
    if (isNew) this.#options.onNotice?.(`${outcome} ${this.#error}`);
    this.#buildLater(this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2, RETRY_MS.longest);
  }

  #inTurn(job: () => Promise<void>): Promise<void> {
    const done = this.#jobs.then(job);
    this.#jobs = done.catch(() => {});
    return done;
  }

  #review(snapshot: Snapshot): void {
    const state = this.#stateOf(snapshot);
    // A catalog that never builds has nothing to wait for.
    const share = this.#options.buildVectors === 'never' ? SHARE.toGoOn : SHARE.toStart;
    this.#isInUse ||= state !== undefined && state.embedded >= state.total * share;
  }

  #stateOf(snapshot: Snapshot): { meaning: Meaning; embedded: number; total: number } | undefined {
    if (!this.#profiles?.reference) return undefined;
    const { bySkill, reference, revision } = this.#profiles;
    let state = this.#meanings.get(snapshot);
    if (state?.revision === revision) return state;
    const profiles = snapshot.skills.map((skill) => bySkill.get(skill));
    let index: Promise<MeaningIndex> | undefined;
    const meaning: Meaning = {
      index: () =>
        (index ??= MeaningIndex.of(profiles, reference, this.#lastIndex).then((made) => (this.#lastIndex = made))),
      embedRequest: (text) => this.#embedRequest(text),
    };
    const [embedded, total] = [profiles.filter(Boolean).length, snapshot.skills.filter(isSearched).length];
    this.#meanings.set(snapshot, (state = { revision, meaning, embedded, total }));
    return state;
  }

  /** A search and the route that follows it share one vector. */
  #embedRequest(whole: string): Promise<Float32Array | undefined> {
    const text = whole.trim().slice(0, limits.embeddedRequestLength);
    if (text === '' || this.#closing.signal.aborted) return Promise.resolve(undefined);
    if (this.#lastRequest?.text === text) return this.#lastRequest.vector;
    const vector = keepAlive(this.#profiles!.embedder.embed([text], 'request')).then(
      ([only]) => only,
      (error: unknown) => {
        this.#lastRequest = undefined;
        if (this.#closing.signal.aborted) return undefined;
        if (this.#choice.isNamed && this.#options.buildVectors !== 'never') throw error;
        this.#hasRequestFailed = true;
        this.#fail(error);
        return undefined;
      },
    );
    this.#lastRequest = { text, vector };
    return vector;
  }
}
