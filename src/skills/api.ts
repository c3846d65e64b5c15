import type { Bundle } from '../catalog/bundle.ts';
import type { LoadedSkill, Skill } from '../catalog/skill.ts';
import type { FileContent, ListedFile, ReadOptions, SkillFile, Source } from '../catalog/source.ts';
import type { EmbedOptions, SearchMode, VectorOptions } from '../catalog/vectors/meaning.ts';
import type { EmbeddingsOption } from '../embeddings/model-choice.ts';
import type { Diagnostic } from '../errors.ts';
import type { Candidate, Corpus, Decision, RouteOptions } from '../routing/index.ts';
import type { AgentTools, ToolOptions } from './agent-tool-types.ts';

/** A folder, a main file, a URL, or a source object. */
export type SourceInput = string | URL | Source;

export interface OpenOptions extends VectorOptions {
  /**
   * Searches by meaning too: `true`, a model of the Hugging Face hub, a folder, `provider:model`, or an AI SDK
   * embedding model. `true` follows `SKILLWAY_EMBEDDINGS`, or else fetches the default model. Default: words alone.
   */
  embeddings?: EmbeddingsOption;
  /** Follow changes until `close`. Default: false. */
  watch?: boolean;
  /** The folder for cached indexes, or false for none. Default: `SKILLWAY_CACHE`, else the user's cache folder. */
  cache?: string | false;
  /** Skills that a model is always told about, however large the catalog. */
  pin?: readonly string[];
  /** Called while the catalog opens, with how many skills have been found and how many have been read. */
  onProgress?: (progress: { found: number; read: number }) => void;
  /** Cancels the opening. */
  signal?: AbortSignal;
}

export interface SearchOptions {
  /** Default: 5. */
  limit?: number;
  /** Stops waiting for the request's embedding. */
  signal?: AbortSignal;
}

export type SearchHit = Candidate<Skill>;

/** The skills that one caller may see. Unless it is `steady`, it shows the catalog's latest snapshot. */
export interface SkillView {
  /** Rises with each new snapshot. Anything that was derived at another revision is out of date. */
  readonly revision: number;
  /** Whether the catalog follows changes, as it does with the `watch` option. */
  readonly isWatched: boolean;
  /** Whether the whole catalog is searched by words or by meaning at this moment, and why. */
  readonly searchMode: SearchMode;
  /** The skills of the `pin` option. */
  readonly pinned: Skill[];
  /** Every skill that is not `unlisted`, sorted by id. */
  list(): Skill[];
  /** Finds a skill by its id, or by its name as written. */
  get(id: string): Skill | undefined;
  /** Like `get`, but throws `skill-not-found` with the closest id as a hint. */
  require(id: string): Skill;
  /** Best first. Manual-only skills are left out. */
  search(query: string, options?: SearchOptions): Promise<SearchHit[]>;
  /** Up to three skills that fit the request, best first, or none. */
  suggest(request: string, options?: Pick<SearchOptions, 'signal'>): Promise<SearchHit[]>;
  /** Without `llm`, chooses a skill only when one clearly leads. */
  route(query: string, options?: RouteOptions): Promise<Decision<Skill>>;
  /** What a router needs of the present snapshot. */
  corpus(): Corpus<Skill>;
  load(id: string): Promise<LoadedSkill>;
  /** The source and commit that a skill was fetched or installed from, where they are known. */
  provenance(id: string): LoadedSkill['provenance'];
  /** Sorted by path segment, the main file included as `SKILL.md`. */
  files(id: string): Promise<SkillFile[]>;
  /** The same paths, without the cost of their digests. */
  paths(id: string): Promise<string[]>;
  /** The same files as a bundle, which computes digests only on demand and can tell when the files have changed. */
  bundle(id: string): Promise<Bundle<ListedFile>>;
  /** A file's original bytes. Throws `skill-not-found`, `file-not-found` or `file-too-large`. */
  read(id: string, path: string, options?: ReadOptions): Promise<Uint8Array>;
  /** Like `read`, but the result can also tell when the file has changed, for a caller that caches the bytes. */
  open(id: string, path: string): Promise<FileContent>;
  /** A view in which the other skills do not exist. */
  where(visible: (skill: Skill) => boolean): SkillView;
  /**
   * A view that stays on the current snapshot, so that several reads for one reply agree. It moves to a newer snapshot
   * only if a file that it reads has been overwritten.
   */
  steady(): SkillView;
  /** `search_skills`, `load_skill` and `read_resource`, as AI SDK tools. */
  tools(options?: ToolOptions): AgentTools;
  /** System-prompt text that tells a model when to call those tools. Given `suggest`'s result, it names those skills. */
  instructions(suggestions?: readonly { skill: Skill }[]): string;
}

export interface CatalogChange {
  /** The ids of the skills that were added or removed, or in which any file changed. */
  ids: string[];
}

export interface Skills extends SkillView {
  readonly diagnostics: Diagnostic[];
  /** Whether every source answered its last scan. One that did not is served in its last good state. */
  readonly healthy: boolean;
  /** Fetches the embedding model if need be, and resolves once every skill has its vectors. */
  embed(options?: EmbedOptions): Promise<void>;
  /** Scans the sources again. */
  refresh(): Promise<void>;
  /** Returns the function that stops listening. */
  onChange(listener: (change: CatalogChange) => void): () => void;
  close(): Promise<void>;
}
