import { searchDocumentOf } from '../catalog/search-document.ts';
import { createIndex, type SearchIndex } from '../search/index.ts';

/** What the router reads of a skill. */
export interface Routable {
  name: string;
  description: string;
  /** What a model and `/name` call the skill. Default: its name. */
  id?: string;
  frontmatter?: Record<string, unknown>;
  triggerHint?: string;
}

/** A skill that is held in memory, with its instructions. */
export interface PlainSkill extends Routable {
  systemPrompt?: string;
  body?: string;
}

export interface Candidate<S> {
  skill: S;
  score: number;
  /** What speaks for the skill: words that it shares with the request, a similar meaning, or both. */
  foundBy?: 'words' | 'meaning' | 'both';
}

export interface RankOptions {
  limit: number;
  signal?: AbortSignal;
}

/** The skills that a request can be routed to. */
export interface Corpus<S> {
  /** How many skills are indexed, those that the caller may not see included. */
  readonly size: number;
  /** Best first, by words and meaning. */
  rank(request: string, options: RankOptions): Promise<Candidate<S>[]>;
  /** Best first, by words alone. */
  search(query: string, options: { limit: number }): Candidate<S>[];
  /** The words of the query that count for a skill. */
  matchedWords(query: string, skill: S): string[];
  /** Finds a skill that a person names, even one that no model is offered. */
  find(name: string): S | undefined;
  /** Whether the router may choose a skill of its own accord. */
  offers(skill: S): boolean;
  /** The first `limit` skills that it offers. */
  first(limit: number): S[];
  /** A corpus that ranks more skills together with these. Each hides the skill that had its name. */
  with<More extends PlainSkill>(skills: readonly More[]): Corpus<S | More>;
}

export interface CorpusParts<S> {
  /** By their id in the index. */
  skills: readonly S[];
  index: SearchIndex;
  find: (name: string) => S | undefined;
  /** Whether the router may choose a skill. Default: all. */
  accept?: (skill: S) => boolean;
}

export const idOf = (skill: Routable): string => skill.id ?? skill.name;

export function corpusOf<S extends Routable>({ skills, index, find, accept = () => true }: CorpusParts<S>): Corpus<S> {
  const acceptId = (id: number): boolean => accept(skills[id]);
  const search = (query: string, { limit }: RankOptions): Candidate<S>[] =>
    index
      .search(query, { limit, accept: acceptId })
      .map(({ id, score }) => ({ skill: skills[id], score, foundBy: 'words' }));
  return {
    size: index.size,
    find,
    offers: accept,
    search,
    rank: async (request, options) => search(request, options),
    matchedWords: (query, skill) => index.matchedWords(query, skills.indexOf(skill)),
    first(limit) {
      const offered: S[] = [];
      for (let id = 0; id < skills.length && offered.length < limit; id++) if (acceptId(id)) offered.push(skills[id]);
      return offered;
    },
    with<More extends PlainSkill>(more: readonly More[]): Corpus<S | More> {
      const byId = new Map<string, S | More>(more.map((skill) => [idOf(skill), skill]));
      const documents = more.map((skill) => searchDocumentOf(skill, skill.body ?? skill.systemPrompt ?? ''));
      return corpusOf<S | More>({
        skills: [...skills, ...more],
        index: index.with(documents, skills.length),
        find: (name) => byId.get(name) ?? find(name),
        accept: (skill) => (byId.has(idOf(skill)) ? byId.get(idOf(skill)) === skill : accept(skill as S)),
      });
    },
  };
}

/** A corpus of skills in memory, ranked together with those of `base` if it is given. */
export function corpusOfSkills<S extends PlainSkill, Base extends Routable = never>(
  skills: readonly S[],
  base: Corpus<Base> = corpusOf<Base>({ skills: [], index: createIndex([]), find: () => undefined }),
): Corpus<S | Base> {
  return base.with(skills);
}
