import type { MeaningIndex } from '../../search/index.ts';

/** What search needs to rank one snapshot by meaning. */
export interface Meaning {
  /** It knows each skill by its place in the snapshot. A skill that is not searched, or not embedded yet, is not in it. */
  index(): Promise<MeaningIndex>;
  /** Gives nothing if search is to go on by words. It throws if a model that was named fails. */
  embedRequest(text: string): Promise<Float32Array | undefined>;
}

/** How a catalog is searched at this moment. */
export interface SearchMode {
  /** `meaning` is words and meaning together. */
  by: 'words' | 'meaning';
  /** Why it is by words: no model is asked for, the vectors are being built or wait for `embed`, or the model failed. */
  why?: 'off' | 'building' | 'not-built' | 'failed';
  /** What went wrong. It can hold a path on this machine, so it is never sent over HTTP. */
  error?: string;
  model?: string;
  /** How the model is used, such as "mean pooling, no prefixes". */
  settings?: string;
  /** Set when a provider embeds the requests, and so sees their text. */
  usesProvider?: true;
  /** How many of the skills that are searched have their vectors. */
  embedded?: number;
  total?: number;
}

export interface EmbedProgress {
  /** A download counts bytes, and a build counts skills. */
  step: 'download' | 'build';
  done: number;
  total: number;
}

export interface EmbedOptions {
  /**
   * Builds only if that is estimated to take less than this many seconds, and stops if it takes much longer. Search
   * then stays by words, as it does if no model was named and the default one is unavailable. Default: no limit.
   */
  within?: number;
  onProgress?: (progress: EmbedProgress) => void;
  /** Stops the build. The vectors that are done are kept. */
  signal?: AbortSignal;
}

export interface VectorOptions {
  /**
   * When the model is fetched and missing vectors are built: in the `background`, or only `on-request`, by `embed`.
   * With `never`, only a model and vectors that are on this machine are used. Default: `background`.
   */
  buildVectors?: 'background' | 'on-request' | 'never';
  /** Called with messages for the user, such as that a model is being fetched. Default: they go to stderr. */
  onNotice?: (message: string) => void;
  /** Called with the progress of the work in the background. */
  onEmbedProgress?: (progress: EmbedProgress) => void;
}
