export { corpusOf, corpusOfSkills, type Corpus, withoutParts } from './corpus.ts';
export type { Candidate, PlainSkill } from './candidate.ts';
export type { Thinker } from './model.ts';
export { route, type Decision, type RouteMethod, type RouteOptions } from './route.ts';
export { isPlausible, rankWithVerdict, suggestByWords, verdictOn } from './verdict.ts';
