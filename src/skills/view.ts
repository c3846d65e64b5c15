import type { Bundle } from '../catalog/bundle.ts';
import type { Catalog } from '../catalog/catalog.ts';
import { withDigests } from '../catalog/digest.ts';
import type { LoadedSkill, Skill } from '../catalog/skill.ts';
import type { Holding, Snapshot } from '../catalog/snapshot.ts';
import { type FileContent, type ListedFile, MAIN_FILE, type ReadOptions, type SkillFile } from '../catalog/source.ts';
import type { SearchMode } from '../catalog/vectors/meaning.ts';
import { isSearched } from '../catalog/visibility.ts';
import { SkillwayError } from '../errors.ts';
import { bodyOf } from '../format/read-document.ts';
import {
  type Corpus,
  corpusOf,
  type Decision,
  rankWithVerdict,
  route,
  type RouteOptions,
  withoutParts,
} from '../routing/index.ts';
import { agentTools, instructionsWith } from './agent-tools.ts';
import type { AgentTools, ToolOptions } from './agent-tool-types.ts';
import type { SearchHit, SearchOptions, SkillView } from './api.ts';
import { closestId } from './closest-id.ts';
import { findInPlugin } from './plugin-name.ts';

/** If a file keeps changing, it is read as it is after this many reloads. */
const MOST_RELOADS = 2;

/** A filtered view of the catalog. Every access to a skill goes through `#isVisible`. */
export class View implements SkillView {
  readonly #catalog: Catalog;
  readonly #pin: readonly string[];
  readonly #isVisible: (skill: Skill) => boolean;
  readonly #corpora = new WeakMap<Snapshot, Corpus<Skill>>();
  /** Set in a steady view. */
  #held: Snapshot | undefined;

  constructor(catalog: Catalog, pin: readonly string[], isVisible: (skill: Skill) => boolean = () => true) {
    this.#catalog = catalog;
    this.#pin = pin;
    this.#isVisible = isVisible;
  }

  get revision(): number {
    return this.#catalog.revision;
  }

  get isWatched(): boolean {
    return this.#catalog.watches;
  }

  get searchMode(): SearchMode {
    return this.#catalog.vectors?.mode ?? { by: 'words', why: 'off' };
  }

  get pinned(): Skill[] {
    return [...new Set(this.#pin.flatMap((id) => this.get(id) ?? []))];
  }

  where(isVisible: (skill: Skill) => boolean): SkillView {
    const view = new View(this.#catalog, this.#pin, (skill) => this.#isVisible(skill) && isVisible(skill));
    view.#held = this.#held;
    return view;
  }

  steady(): SkillView {
    const view = new View(this.#catalog, this.#pin, this.#isVisible);
    view.#held = this.#snapshot;
    return view;
  }

  list(): Skill[] {
    return this.#snapshot.skills.filter((skill) => this.#isListed(skill));
  }

  get(id: string): Skill | undefined {
    return this.#find(id)?.skill;
  }

  require(id: string): Skill {
    return this.#holding(id).skill;
  }

  corpus(): Corpus<Skill> {
    const snapshot = this.#snapshot;
    let corpus = this.#corpora.get(snapshot);
    if (!corpus) {
      const accept = (skill: Skill): boolean => isSearched(skill) && this.#isListed(skill);
      const { skills, index } = snapshot;
      const meaning = () => this.#catalog.vectors?.meaningOf(snapshot);
      corpus = corpusOf({ skills, index, meaning, find: (name) => this.get(name), accept });
      this.#corpora.set(snapshot, corpus);
    }
    return corpus;
  }

  async search(query: string, { limit = 5, signal }: SearchOptions = {}): Promise<SearchHit[]> {
    if (!(limit >= 0) || Math.floor(limit) !== limit)
      throw new SkillwayError('invalid-limit', `The limit is ${limit}. Give a whole number from 0.`);
    return (await this.corpus().rank(query, { limit, signal })).candidates.map(withoutParts);
  }

  async suggest(request: string, { signal }: SearchOptions = {}): Promise<SearchHit[]> {
    return (await rankWithVerdict(this.corpus(), request, { limit: 0, signal })).suggestions;
  }

  route(query: string, options?: RouteOptions): Promise<Decision<Skill>> {
    return route(this.corpus(), query, options);
  }

  load(id: string): Promise<LoadedSkill> {
    return this.#whileCurrent(id, async ({ skill, shelf, entry }) => {
      const { bytes } = await shelf.source.read(entry, MAIN_FILE);
      const provenance = shelf.source.provenance?.(entry);
      return { ...skill, body: bodyOf(bytes), ...(provenance && { provenance }) };
    });
  }

  provenance(id: string): LoadedSkill['provenance'] {
    const { shelf, entry } = this.#holding(id);
    return shelf.source.provenance?.(entry);
  }

  files(id: string): Promise<SkillFile[]> {
    return this.#whileCurrent(id, async (holding) =>
      withDigests((await this.#catalog.bundleOf(holding)).files.values()),
    );
  }

  async paths(id: string): Promise<string[]> {
    return [...(await this.bundle(id)).files.keys()];
  }

  bundle(id: string): Promise<Bundle<ListedFile>> {
    return this.#whileCurrent(id, (holding) => this.#catalog.bundleOf(holding));
  }

  async read(id: string, path: string, options?: ReadOptions): Promise<Uint8Array> {
    return (await this.open(id, path, options)).bytes;
  }

  open(id: string, path: string, options?: ReadOptions): Promise<FileContent> {
    return this.#whileCurrent(id, (holding) => this.#readFile(holding, path, options));
  }

  tools(options?: ToolOptions): AgentTools {
    return agentTools(this, options);
  }

  instructions(suggestions: readonly { skill: Skill }[] = []): string {
    return instructionsWith(suggestions);
  }

  get #snapshot(): Snapshot {
    return this.#held ?? this.#catalog.snapshot;
  }

  #isListed(skill: Skill): boolean {
    if (skill.unlisted || !this.#isVisible(skill)) return false;
    // A copy stands in for an original that this view hides.
    const original = skill.copyOf && this.#snapshot.byId.get(skill.copyOf);
    return !original || !this.#isVisible(original.skill);
  }

  #find(id: string): Holding | undefined {
    const snapshot = this.#snapshot;
    const holding = snapshot.byId.get(id);
    if (holding && this.#isVisible(holding.skill)) return holding;
    const named = snapshot.named(id).find(({ skill }) => this.#isVisible(skill));
    const inPlugin = named ? undefined : findInPlugin(id, snapshot.skills, this.#isVisible);
    return inPlugin ? snapshot.byId.get(inPlugin.id) : named;
  }

  #holding(id: string): Holding {
    const holding = this.#find(id);
    if (holding) return holding;
    const wanted = id.slice(0, 130);
    const { byId } = this.#snapshot;
    const nearest = closestId(wanted.replace(/^[\w.-]+:/, ''), byId.keys(), (other) =>
      this.#isListed(byId.get(other)!.skill),
    );
    const hint = nearest && `Did you mean "${nearest}"?`;
    throw new SkillwayError('skill-not-found', `No skill is named ${JSON.stringify(wanted)}.`, { hint });
  }

  /** Does `work` again, after a reload, if the skill turns out to have changed. */
  async #whileCurrent<Result>(id: string, work: (holding: Holding) => Promise<Result>): Promise<Result> {
    for (let reloads = 0; ; reloads++) {
      const holding = this.#holding(id);
      const isFinal = (): boolean =>
        reloads === MOST_RELOADS || holding.shelf.source.isCurrent?.(holding.entry) !== false;
      try {
        const result = await work(holding);
        if (isFinal()) return result;
      } catch (error) {
        if (isFinal()) throw error;
      }
      await this.#catalog.reload(holding);
      this.#held = undefined;
    }
  }

  /** A typed accent is usually one code point (NFC), but in a file name from macOS it is two (NFD). */
  async #readFile(holding: Holding, path: string, options?: ReadOptions): Promise<FileContent> {
    const { shelf, entry } = holding;
    try {
      return await shelf.source.read(entry, path, options);
    } catch (error) {
      if (!SkillwayError.is(error, 'file-not-found') || path.normalize('NFD') === path.normalize()) throw error;
      const listed = [...(await this.#catalog.bundleOf(holding)).files.keys()].find(
        (each) => each.normalize() === path.normalize(),
      );
      if (!listed) throw error;
      return shelf.source.read(entry, listed, options);
    }
  }
}
