import { analyze, isSmallTalk, isVague, subjectsOf } from '../search/index.ts';
import { isCoincidence, ordersSomethingElse, sharesOnlyAHomonym } from './coincidence.ts';
import { evidenceFor, isConvincing } from './confidence.ts';
import { type Corpus, type Ranking, type RankOptions, withoutParts } from './corpus.ts';
import type { Candidate, Routable, Weighed } from './candidate.ts';
import { isHinted } from './hints.ts';
import { isOnTopic, isSpelledOut, refusalOf, topicOf } from './topic.ts';

const MOST_SUGGESTIONS = 3;
/** A further skill is suggested if it has this share of the first one's score. */
const CLOSE = 0.7;
/** A word score that is worth showing to a model. */
const PLAUSIBLE = 0.8;

/** Without vectors, a skill that shares just one word with the request needs this many times the usual score. */
const ON_ONE_WORD = 1.2;
/** The meaning score that a skill needs if the request uses their one shared word in another sense. */
const DESPITE_A_HOMONYM = 1.35;
/** The meaning score that a skill needs if it has the request's object but not its verb, which may be a synonym. */
const DESPITE_THE_VERB = 1.5;

// The more skills there are, and the longer a request is, the closer some skill comes by chance.
const leastEvidence = (size: number, request: string): number =>
  0.94 + 0.056 * Math.log(size) + 0.15 * Math.log(Math.min(Math.max(request.length / 200, 1), 10));
const leastWordScore = (size: number): number => 0.7 + 0.04 * Math.log(size);

/** The candidates that fit the request: the first few, or none. */
export function verdictOn<S extends Routable>(corpus: Corpus<S>, request: string, ranking: Ranking<S>): Candidate<S>[] {
  const candidates = ranking.candidates
    .slice(0, MOST_SUGGESTIONS)
    .filter(({ skill }) => refusalOf(request, skill) <= 0);
  const [best] = candidates;
  if (!best || !fits(corpus, request, { ...ranking, candidates })) return [];
  return candidates.filter(({ score }) => score >= CLOSE * best.score).map(withoutParts);
}

function fits<S extends Routable>(corpus: Corpus<S>, request: string, ranking: Ranking<S>): boolean {
  const [best] = ranking.candidates;
  const { skill, meaning = 0 } = best;
  const isStrong =
    best.meaning === undefined
      ? fitsByWords(corpus, request, best)
      : evidenceFor(ranking) >= leastEvidence(corpus.size, request);
  if (isStrong && sharesOnlyAHomonym(corpus, request, skill)) return meaning >= DESPITE_A_HOMONYM;
  if (isStrong && (meaning >= DESPITE_THE_VERB || !ordersSomethingElse(corpus, request, skill))) return true;
  return isKeywordsOf(skill, request) || isHinted(corpus, request, skill);
}

function fitsByWords<S extends Routable>(corpus: Corpus<S>, request: string, best: Weighed<S>): boolean {
  if (isAllSmallTalk(request)) return false;
  const least = leastWordScore(corpus.size);
  if (best.words >= ON_ONE_WORD * least) return true;
  return (best.words >= least || isConvincing(corpus, request, best)) && !isCoincidence(corpus, request, best.skill);
}

function isAllSmallTalk(request: string): boolean {
  const stems = subjectsOf(request).map(({ stem }) => stem);
  return stems.every((stem) => isSmallTalk(stem) || (isVague(stem) && stems.some(isSmallTalk)));
}

/**
 * Whether a request is only a few keywords, such as "merge pdf", that are all in the skill's name, description or
 * triggers.
 */
function isKeywordsOf(skill: Routable, request: string): boolean {
  const words = analyze(request);
  if (words.every(({ stem }) => isSmallTalk(stem) || isVague(stem))) return false;
  const { named, described } = topicOf(skill);
  return words.every(({ stem, kind }) => kind === 'subject' && (named.has(stem) || described.has(stem)));
}

/** A milder test than the verdict: whether a skill's words have enough to do with a request for a model to weigh it. */
export function isPlausible<S extends Routable>(
  corpus: Corpus<S>,
  request: string,
  { skill, words }: Weighed<S>,
): boolean {
  if (words >= PLAUSIBLE || isOnTopic(request, skill)) return true;
  return isSpelledOut(request, corpus.matchedWords(request, skill).join(' '));
}

/** The best `limit` skills for a request, and the verdict, which does not depend on `limit`. */
export async function rankWithVerdict<S extends Routable>(
  corpus: Corpus<S>,
  request: string,
  { limit, signal }: RankOptions,
): Promise<{ hits: Candidate<S>[]; suggestions: Candidate<S>[] }> {
  const ranking = await corpus.rank(request, { limit: Math.max(limit, MOST_SUGGESTIONS), signal });
  return {
    hits: ranking.candidates.slice(0, limit).map(withoutParts),
    suggestions: verdictOn(corpus, request, ranking),
  };
}

/** The verdict without the embedding model. */
export function suggestByWords<S extends Routable>(corpus: Corpus<S>, request: string): Candidate<S>[] {
  return verdictOn(corpus, request, { candidates: corpus.search(request, { limit: MOST_SUGGESTIONS }) });
}
