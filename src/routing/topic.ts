import { LRUCache } from 'lru-cache';
import { splitRefusals } from '../catalog/out-of-scope.ts';
import { searchDocumentOf } from '../catalog/search-document.ts';
import { analyze, isVague, subjectsOf, type Word } from '../search/index.ts';
import type { Routable } from './candidate.ts';

/**
 * The least ratio of shared words to the square root of the query's subject words: one of five is enough, or two of
 * twenty.
 */
const ON_TOPIC = 0.44;
/** The weight of a vague word. It is so low that one such word never puts a request on topic. */
const VAGUE_SHARE = 0.4;

export const stemsOf = (text: string): Set<string> => new Set(subjectsOf(text).map(({ stem }) => stem));

interface Topic {
  named: ReadonlySet<string>;
  described: ReadonlySet<string>;
  /** The stems of the description's "NOT for" clauses. */
  refused: ReadonlySet<string>;
}

/** Stemming a description costs as much as a whole search, and the same skills come up again and again. */
const topics = new LRUCache<Routable, Topic>({ max: 500 });

/**
 * The stems of a skill's name, description and triggers. The body is left out, since a long one has words for anything.
 */
export function topicOf(skill: Routable): Topic {
  let topic = topics.get(skill);
  if (!topic) {
    const { name, description, triggers } = searchDocumentOf(skill, '');
    const refused = stemsOf(splitRefusals(skill.description).refused);
    topics.set(skill, (topic = { named: stemsOf(name), described: stemsOf(`${description} ${triggers}`), refused }));
  }
  return topic;
}

/** Whether a text has subject words, and `whole` has them all. */
export function isSpelledOut(text: string, whole: string): boolean {
  const [stems, among] = [stemsOf(text), stemsOf(whole)];
  return stems.size > 0 && [...stems].every((stem) => among.has(stem));
}

/**
 * Compares how many of a request's words are in a skill's "NOT for" clauses with how many are in the rest of its
 * description. The result is above 0 if the clauses have more, and below 0 if they have fewer or none.
 */
export function refusalOf(request: string, skill: Routable): number {
  const { named, described, refused } = topicOf(skill);
  if (refused.size === 0) return -1;
  const isWanted = (stem: string): boolean => named.has(stem) || described.has(stem);
  const stems = [...stemsOf(request)];
  const isExcluded = (stem: string): boolean => refused.has(stem) && !isWanted(stem) && !isVague(stem);
  // A word in both parts counts against the skill if it follows an excluded word, as "tests" does in "browser tests".
  const against = stems.filter((stem, at) => isExcluded(stem) || (refused.has(stem) && isExcluded(stems[at - 1])));
  if (against.length === 0) return -1;
  const balance = against.length - stems.filter((stem) => isWanted(stem) && !against.includes(stem)).length;
  // One word of a longer request may be chance.
  return against.length >= Math.min(stems.length, 2) ? balance : Math.min(balance, 0);
}

const isSubjectSyllable = (word?: Word): word is Word => word?.kind === 'subject' && word.share < 1;

/** Whether the query is about what the skill says of itself. */
export function isOnTopic(query: string, skill: Routable): boolean {
  const { named, described } = topicOf(skill);
  const has = ({ stem }: Word): boolean => named.has(stem) || described.has(stem);
  const all = new Map<string, number>();
  const shared = new Map<string, number>();
  analyze(query).forEach((word, at, words) => {
    const { stem, kind, share } = word;
    if (kind !== 'subject') return;
    all.set(stem, share);
    // A syllable without any of its neighbours is part of another word.
    const neighbours = share < 1 ? [words[at - 1], words[at + 1]].filter(isSubjectSyllable) : [];
    if (has(word) && (neighbours.length === 0 || neighbours.some(has)))
      shared.set(stem, isVague(stem) && !named.has(stem) ? VAGUE_SHARE : share);
  });
  return sum(shared) > ON_TOPIC * Math.sqrt(sum(all));
}

const sum = (shares: Map<string, number>): number => [...shares.values()].reduce((a, b) => a + b, 0);
