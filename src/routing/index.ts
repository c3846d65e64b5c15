export { corpusOf, corpusOfSkills, type Candidate, type Corpus, type PlainSkill, withoutParts } from './corpus.ts';
export type { Thinker } from './model.ts';
export { route, type Decision, type RouteMethod, type RouteOptions } from './route.ts';
export { isPlausible, rankWithVerdict, suggestByWords, verdictOn } from './verdict.ts';
