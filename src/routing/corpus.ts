import { abortable } from '../abortable.ts';
import { searchDocumentOf } from '../catalog/search-document.ts';
import type { Meaning } from '../catalog/vectors/meaning.ts';
import { assertQueryFits, createIndex, searchFused, type Nearness, type SearchIndex } from '../search/index.ts';
import type { Candidate, PlainSkill, Routable, Weighed } from './candidate.ts';
import { exactNameFirst } from './exact-name.ts';

export interface Ranking<S> {
  /** Best first. */
  candidates: Weighed<S>[];
  /** How much the request resembles small talk, on the scale of `meaning`. Only a ranking by meaning has it. */
  smallTalk?: number;
  /** The share of the request's words that the best keyword match has. Only a ranking by meaning has it. */
  coverage?: number;
}

export interface RankOptions {
  limit: number;
  signal?: AbortSignal;
}

/** The skills that a request can be routed to. */
export interface Corpus<S> {
  /** How many skills are indexed, those that the caller may not see included. */
  readonly size: number;
  /** Ranks by words and, once the skills have vectors, by meaning. Only this embeds the request. */
  rank(request: string, options: RankOptions): Promise<Ranking<S>>;
  /** Best first, by words alone. */
  search(query: string, options: { limit: number }): Weighed<S>[];
  /** The words of the query that count for a skill. */
  matchedWords(query: string, skill: S): string[];
  /** Finds a skill that a person names, even one that no model is offered. */
  find(name: string): S | undefined;
  /** Whether the router may choose a skill that the user has not named. */
  offers(skill: S): boolean;
  /** The first `limit` skills that it offers. */
  first(limit: number): S[];
  /** A corpus with these skills added. An added skill replaces any skill of the same name. */
  with<More extends PlainSkill>(skills: readonly More[]): Corpus<S | More>;
}

export interface CorpusParts<S> {
  /** By their id in the index. */
  skills: readonly S[];
  index: SearchIndex;
  find: (name: string) => S | undefined;
  /** Gives the skills' vectors as they are at the moment. Default: none. */
  meaning?: () => Meaning | undefined;
  /** Whether the router may choose a skill. Default: all. */
  accept?: (skill: S) => boolean;
}

/** At least this many hits are looked through for a skill that the request names, whatever the limit. */
const NAMESAKES = 16;
/** A skill with at least this meaning score is reported as found by meaning too. */
const SIMILAR = 0.7;

export const withoutParts = <S>({ skill, score, foundBy }: Candidate<S>): Candidate<S> => ({ skill, score, foundBy });

export const idOf = (skill: Routable): string => skill.id ?? skill.name;

/** The first search of a snapshot builds the vector index while the model embeds the request. */
async function nearnessOf(request: string, meaning: Meaning): Promise<Nearness | undefined> {
  const [vector, index] = await Promise.all([meaning.embedRequest(request), meaning.index()]);
  return vector && index.nearnessOf(vector);
}

export function corpusOf<S extends Routable>(parts: CorpusParts<S>): Corpus<S> {
  const { skills, index, find, meaning, accept = () => true } = parts;
  const acceptId = (id: number): boolean => accept(skills[id]);
  const findOffered = (name: string): S | undefined => [find(name)].find((skill) => skill && accept(skill));

  function search(query: string, { limit }: RankOptions): Weighed<S>[] {
    const hits = index.search(query, { limit: Math.max(limit, NAMESAKES), accept: acceptId });
    const candidates = hits.map(({ id, score }): Weighed<S> => ({
      skill: skills[id],
      score,
      foundBy: 'words',
      words: score,
    }));
    return exactNameFirst(query, candidates, findOffered).slice(0, limit);
  }

  async function rank(request: string, { limit, signal }: RankOptions): Promise<Ranking<S>> {
    signal?.throwIfAborted();
    assertQueryFits(request);
    const vectors = meaning?.();
    const nearness = vectors && (await abortable(nearnessOf(request, vectors), signal));
    if (!nearness) return { candidates: search(request, { limit }) };
    const { hits, coverage } = searchFused(index, nearness, request, {
      limit: Math.max(limit, NAMESAKES),
      accept: acceptId,
    });
    const candidates = hits.map(({ id, ...scores }): Weighed<S> => {
      const foundBy = scores.words === 0 ? 'meaning' : (scores.meaning ?? 0) >= SIMILAR ? 'both' : 'words';
      return { skill: skills[id], foundBy, ...scores };
    });
    return {
      candidates: exactNameFirst(request, candidates, findOffered).slice(0, limit),
      smallTalk: nearness.smallTalk,
      coverage,
    };
  }

  return {
    size: index.size,
    find,
    offers: accept,
    search,
    rank,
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
        meaning,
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
