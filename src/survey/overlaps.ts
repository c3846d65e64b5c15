import { hintsOf } from '../catalog/search-document.ts';
import type { Skill } from '../catalog/skill.ts';
import type { Corpus } from '../routing/index.ts';
import { subjectsOf } from '../search/index.ts';

/** A search for a skill's description gives its near-duplicate this share of the skill's own score. */
const CLOSE_SCORE = 0.8;
/**
 * The two descriptions must also share this much of their words. This test alone would match any two skills from one
 * template.
 */
const COMMON_WORDS = 0.7;
const LONGEST_DESCRIPTION = 1024;
const MOST_REQUESTS = 5;
/** A request that an author quotes in a description: two words or more. */
const QUOTED = /["“]([^\s"“”][^"“”\n]* [^"“”\n]*)["”]/g;

/** Another skill that competes with one. */
export interface Overlap {
  rival: Skill;
  /** A request that the skill claims, and for which the rival ranks first. Without it, the two are near-duplicates. */
  request?: string;
}

/** The skill's closest competitor, judged by words alone so that a whole catalog can be gone through. */
export function overlapOf(skill: Skill, corpus: Corpus<Skill>): Overlap | undefined {
  if (!corpus.offers(skill)) return undefined;
  const twin = rivalsOf(skill, corpus).find((rival) => shareOfCommonWords(skill, rival) >= COMMON_WORDS);
  if (twin) return { rival: twin };
  for (const request of claimedRequests(skill)) {
    const [first, ...others] = corpus.search(request, { limit: 3 });
    const own = others.find((hit) => hit.skill === skill);
    if (own && own.score < first.score) return { rival: first.skill, request };
  }
  return undefined;
}

function rivalsOf(skill: Skill, corpus: Corpus<Skill>): Skill[] {
  const hits = corpus.search(skill.description.slice(0, LONGEST_DESCRIPTION), { limit: 4 });
  const own = hits.find((hit) => hit.skill === skill)?.score ?? 0;
  return hits.flatMap((hit) => (hit.skill !== skill && hit.score >= CLOSE_SCORE * own ? hit.skill : []));
}

function shareOfCommonWords(...pair: [Skill, Skill]): number {
  const [first, second] = pair.map(
    ({ description }) => new Set(subjectsOf(description.slice(0, LONGEST_DESCRIPTION)).map(({ stem }) => stem)),
  );
  return (2 * [...first].filter((stem) => second.has(stem)).length) / (first.size + second.size);
}

function claimedRequests(skill: Skill): string[] {
  const quoted = Array.from(skill.description.matchAll(QUOTED), ([, request]) => request.replace(/[,.]$/, ''));
  const hinted = hintsOf(skill).flatMap((hint) => hint.split(/[,\n]/));
  const phrases = [...quoted, ...hinted].map((phrase) => phrase.trim());
  return phrases.filter((phrase) => phrase.includes(' ') && phrase.length < 200).slice(0, MOST_REQUESTS);
}
