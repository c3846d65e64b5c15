import {
  buildVectors,
  decodeVector,
  type Embedder,
  type KeyedText,
  type Vector,
  VectorCache,
  type VectorsByKey,
} from '../../embeddings/index.ts';
import { Pace } from '../../pace.ts';
import { type Profile, profileOf } from '../../search/index.ts';
import type { Skill } from '../skill.ts';
import type { Holding, Snapshot } from '../snapshot.ts';
import { isSearched } from '../visibility.ts';
import { byShelf, keyedReferenceTexts, readTexts } from './read-texts.ts';
import { textKeysOf } from './text-keys.ts';

export interface BuildProfilesOptions {
  /** Builds nothing if that is estimated to take more seconds than this. */
  within?: number;
  onProgress?: (progress: { done: number; total: number }) => void;
  signal: AbortSignal;
}

const keysOf = (texts: KeyedText[][]): string[][] => texts.map((group) => group.map(({ key }) => key));

/** What one model makes of a catalog's skills. A skill that has not changed keeps its profile in the next snapshot. */
export class Profiles {
  readonly bySkill = new WeakMap<Skill, Profile>();
  reference: { request: Vector[]; passage: Vector[] } | undefined;
  /** Goes up when profiles have been added. */
  revision = 0;
  readonly embedder: Embedder;
  readonly cache: VectorCache;
  readonly #root: string | false;

  constructor(embedder: Embedder, root: string | false) {
    this.embedder = embedder;
    this.cache = new VectorCache(root, embedder.id);
    this.#root = root;
  }

  /** Takes the vectors that the cache or the sources have. */
  async load(snapshot: Snapshot, signal: AbortSignal): Promise<void> {
    const { isEmpty } = this.cache;
    const lacking = this.#lacking(snapshot).filter(({ shelf }) => !isEmpty || 'vectors' in shelf.source);
    if (lacking.length === 0 && this.reference) return;
    const keys = await textKeysOf(lacking, this.#root, signal);
    const referenceKeys = keysOf(keyedReferenceTexts()).flat();
    const wanted = new Set(referenceKeys);
    const pace = new Pace(signal);
    for (const groups of keys.values()) {
      for (const group of groups) for (const key of group) wanted.add(key);
      if (pace.due) await pace.rest();
    }
    const found = await this.cache.get(wanted);

    for (const [{ source }, group] of byShelf(lacking)) {
      if (!source.vectors) continue;
      const asked = [...referenceKeys, ...group.flatMap((holding) => keys.get(holding)?.flat() ?? [])];
      const missing = asked.filter((key) => !found.has(key));
      if (missing.length === 0) continue;
      const stored = await source.vectors(this.embedder.id, missing);
      for (const [key, vector] of stored) {
        found.set(key, vector);
        this.cache.add(new Map([[key, vector]]));
        if (pace.due) await pace.rest();
      }
    }
    await this.#add(keys, found);
  }

  /**
   * Embeds what is missing. Returns false if that would take too long. Finished vectors are kept, however the build
   * ends.
   */
  async build(snapshot: Snapshot, { within = Infinity, onProgress, signal }: BuildProfilesOptions): Promise<boolean> {
    const lacking = this.#lacking(snapshot);
    if (lacking.length === 0 && this.reference) return true;
    const texts = this.reference ? [] : keyedReferenceTexts().flat();
    const keys = new Map<Holding, string[][]>();
    let seconds = texts.reduce((sum, { text }) => sum + this.embedder.secondsFor(text), 0);
    for await (const [holding, groups] of readTexts(lacking, signal)) {
      keys.set(holding, keysOf(groups));
      for (const text of groups.flat()) {
        texts.push(text);
        seconds += this.embedder.secondsFor(text.text);
      }
      if (seconds > within) return false;
    }

    const total = snapshot.skills.filter(isSearched).length;
    const into: VectorsByKey = new Map();
    try {
      await buildVectors(texts, {
        embedder: this.embedder,
        cache: this.cache,
        name: Array.from(byShelf(lacking).keys(), ({ source }) => source.label).join('\n'),
        into,
        isUrgent: within < Infinity,
        onProgress: (share) => onProgress?.({ done: total - Math.ceil((1 - share) * lacking.length), total }),
        signal,
      });
    } finally {
      await this.#add(keys, into);
    }
    return true;
  }

  #lacking(snapshot: Snapshot): Holding[] {
    return [...snapshot.byId.values()].filter(({ skill }) => isSearched(skill) && !this.bySkill.has(skill));
  }

  async #add(keys: ReadonlyMap<Holding, string[][]>, found: VectorsByKey): Promise<void> {
    const vectorsOf = (groups: string[][]): Vector[][] | undefined =>
      groups.every((group) => group.every((key) => found.has(key)))
        ? groups.map((group) => group.map((key) => decodeVector(found.get(key)!)))
        : undefined;

    // These are copied, or they would keep all that was read with them in memory.
    const [request, passage] =
      vectorsOf(keysOf(keyedReferenceTexts()))?.map((group) =>
        group.map(({ values, scale }) => ({ values: values.slice(), scale })),
      ) ?? [];
    if (request) this.reference ??= { request, passage };
    const pace = new Pace();
    for (const [{ skill }, groups] of keys) {
      const vectors = vectorsOf(groups);
      if (vectors) this.bySkill.set(skill, profileOf(vectors.flat()));
      if (pace.due) await pace.rest();
    }
    this.revision++;
  }
}
