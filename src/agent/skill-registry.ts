import type { Skill } from '../catalog/skill.ts';
import { isHiddenFromAgents } from '../catalog/visibility.ts';
import { SkillwayError } from '../errors.ts';
import { type Corpus, corpusOfSkills, type PlainSkill } from '../routing/index.ts';
import type { SkillView } from '../skills/api.ts';
import { CatalogSkill } from './catalog-skill.ts';
import { MarkdownSkill } from './markdown-skill.ts';
import { describeSkill, type IAgentSkill } from './skill.ts';

/** Skills, an `openSkills` result, a list of skills with one such catalog among them, or a registry to copy. */
export type SkillInput = SkillRegistry | SkillView | readonly (IAgentSkill | SkillView)[];

/** A skill as the router sees it. */
type Entry = Skill | (PlainSkill & { registered: IAgentSkill });

const NAMES_SHOWN = 30;

/**
 * Skills by name. A registered skill hides the catalog's skill of that name.
 *
 * @example
 * const registry = new SkillRegistry();
 * registry.register(new AgentSkill({ name: 'tides', description: 'Gives tide times.' }));
 * registry.list(); // ['tides']
 */
export class SkillRegistry {
  readonly #own = new Map<string, IAgentSkill>();
  readonly #removed = new Set<string>();
  readonly #catalog: SkillView | undefined;
  #indexed: { revision: number | undefined; corpus: Corpus<Entry> } | undefined;

  constructor(skills: SkillInput = []) {
    for (const each of skills instanceof SkillRegistry ? skills.all() : [skills].flat()) {
      if (!isCatalog(each)) this.register(each);
      else if (!this.#catalog) this.#catalog = each.where(({ id }) => !this.#removed.has(id) && !this.#own.has(id));
      else
        throw new SkillwayError('two-catalogs', 'Only one catalog can be used.', { hint: 'Open both sources as one.' });
    }
  }

  /** A skill of a name that is taken replaces the earlier one, in its place, with a warning. */
  register(skill: IAgentSkill): void {
    if (typeof skill?.execute !== 'function' || !skill.name || typeof skill.description !== 'string') {
      throw new SkillwayError('invalid-skill', 'A skill needs a name, a description and an execute method.', {
        hint: 'Use new AgentSkill({ … }), or pass the awaited result of openSkills itself.',
      });
    }
    if ((this.#own.get(skill.name) ?? skill) !== skill) {
      console.warn(`skillway: Two skills are named "${skill.name}". The later one replaces the earlier.`);
    }
    this.#own.set(skill.name, skill);
    this.#indexed = undefined;
  }

  unregister(name: string): boolean {
    const skill = this.get(name);
    if (!skill) return false;
    this.#own.delete(skill.name);
    if (this.#catalog) this.#removed.add(skill.name);
    this.#indexed = undefined;
    return true;
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  get(name: string): IAgentSkill | undefined {
    const entry = this.#catalog?.get(name);
    return this.#own.get(name) ?? (entry && this.runnable(entry));
  }

  /** Like `get`, but throws `skill-not-found`. */
  require(name: string): IAgentSkill {
    const skill = this.get(name);
    if (skill) return skill;
    const names = this.list();
    const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
    const available = names.slice(0, NAMES_SHOWN).join(', ') || 'none';
    throw new SkillwayError('skill-not-found', `Skill "${name}" not found. Available: ${available}${more}`);
  }

  /** The names: of registered skills in their order, then of the catalog's. */
  list(): string[] {
    return [...this.#own.keys(), ...(this.#catalog?.list().map(({ id }) => id) ?? [])];
  }

  all(): IAgentSkill[] {
    return this.list().map((name) => this.require(name));
  }

  /** The skills that routing can choose. */
  visible(): IAgentSkill[] {
    return this.all().filter(isRoutable);
  }

  size(): number {
    return this.list().length;
  }

  describeAll(): string {
    return this.visible().map(describeSkill).join('\n') || '(no skills)';
  }

  /** What a model may find and load: the catalog's skills, or else those that were loaded from a folder with `running`. */
  loadable(running: IAgentSkill | undefined): SkillView | undefined {
    if (this.#catalog) return this.#catalog.where((skill) => !isHiddenFromAgents(skill));
    const listed = [...this.#own.values()].filter((skill) => skill instanceof MarkdownSkill);
    const catalog = (listed.find((skill) => skill === running) ?? listed[0])?.home?.catalog;
    const ids = new Set(listed.filter(({ home }) => home?.catalog === catalog).map(({ home }) => home?.id));
    return catalog?.where((skill) => ids.has(skill.id) && !isHiddenFromAgents(skill));
  }

  /** What the router searches. It is indexed again only after a change. */
  corpus(): Corpus<Entry> {
    const revision = this.#catalog?.revision;
    if (this.#indexed && this.#indexed.revision === revision) return this.#indexed.corpus;
    const base = this.#catalog?.where((skill) => !isHiddenFromAgents(skill)).corpus();
    const routable = corpusOfSkills([...this.#own.values()].filter(isRoutable).map(entryOf), base);
    const find = (name: string) => {
      const skill = this.#own.get(name);
      return skill?.manualOnly ? entryOf(skill) : routable.find(name);
    };
    const offers = (entry: Entry) => ('registered' in entry ? isRoutable(entry.registered) : routable.offers(entry));
    this.#indexed = { revision, corpus: { ...routable, find, offers } };
    return this.#indexed.corpus;
  }

  /** The skill behind an entry of `corpus`. */
  runnable(entry: Entry): IAgentSkill {
    return 'registered' in entry ? entry.registered : new CatalogSkill(this.#catalog!, entry);
  }
}

const isCatalog = (input: IAgentSkill | SkillView): input is SkillView =>
  'corpus' in Object(input) && !('execute' in input);

const isRoutable = ({ visible, manualOnly }: IAgentSkill): boolean => visible !== false && !manualOnly;

function entryOf(skill: IAgentSkill): PlainSkill & { registered: IAgentSkill } {
  const { name, description, triggerHint, systemPrompt } = skill;
  const frontmatter = skill instanceof MarkdownSkill ? skill.frontmatter : undefined;
  return { name, description, triggerHint, systemPrompt, frontmatter, registered: skill };
}
