import { searchDocumentOf } from '../catalog/search-document.ts';
import { indexDocuments, type SearchIndex } from '../search/index.ts';

/** What the router reads of a skill. */
export interface Routable {
  name: string;
  description: string;
  /** What a model and `/name` call the skill. Default: its name. */
  id?: string;
  frontmatter?: Record<string, unknown>;
  triggerHint?: string;
}

export interface Candidate<S> {
  skill: S;
  score: number;
}

/** The skills that a request can be routed to. */
export interface Corpus<S> {
  /** Best first. */
  search(query: string, options: { limit: number }): Candidate<S>[];
  /** The words of the query that count for a skill. */
  matchedWords(query: string, skill: S): string[];
  /** Finds a skill that a person names, even one that no model is offered. */
  find(name: string): S | undefined;
  /** The first `limit` skills that a model may be offered. */
  first(limit: number): S[];
}

export interface CorpusParts<S> {
  /** By their id in the index. */
  skills: readonly S[];
  index: SearchIndex;
  find: (name: string) => S | undefined;
  /** Whether a model may be offered a skill. Default: all. */
  accept?: (skill: S) => boolean;
}

export const idOf = (skill: Routable): string => skill.id ?? skill.name;

export function corpusOf<S extends Routable>({ skills, index, find, accept = () => true }: CorpusParts<S>): Corpus<S> {
  return {
    find,
    search: (query, { limit }) =>
      index
        .search(query, { limit, accept: (id) => accept(skills[id]) })
        .map(({ id, score }) => ({ skill: skills[id], score })),
    matchedWords: (query, skill) => index.matchedWords(query, skills.indexOf(skill)),
    first: (limit) => skills.filter(accept).slice(0, limit),
  };
}

/** A skill that is held in memory, with its instructions. */
export interface PlainSkill extends Routable {
  systemPrompt?: string;
  body?: string;
}

/** A corpus of skills in memory, with those of `base` if given. A skill hides the one of its name in `base`. */
export function corpusOfSkills<S extends PlainSkill, B extends Routable = never>(
  skills: readonly S[],
  base?: Corpus<B>,
): Corpus<S | B> {
  const documents = skills.map(({ name, description, frontmatter, triggerHint, body, systemPrompt }) =>
    searchDocumentOf(
      { name, description, frontmatter: { ...frontmatter, ...(triggerHint && { triggerHint }) } },
      body ?? systemPrompt ?? '',
    ),
  );
  const own = corpusOf({
    skills,
    index: indexDocuments(documents),
    find: (name) => skills.find((skill) => idOf(skill) === name),
  });
  if (!base) return own;
  const shown = (skill: B): boolean => !own.find(idOf(skill));
  return {
    find: (name) => own.find(name) ?? base.find(name),
    search: (query, { limit }) =>
      [...own.search(query, { limit }), ...base.search(query, { limit }).filter(({ skill }) => shown(skill))]
        .sort((a, b) => b.score - a.score)
        .slice(0, limit),
    matchedWords: (query, skill) =>
      skills.includes(skill as S) ? own.matchedWords(query, skill as S) : base.matchedWords(query, skill as B),
    first: (limit) => [...skills, ...base.first(limit).filter(shown)].slice(0, limit),
  };
}
