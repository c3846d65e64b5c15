export { corpusOf, corpusOfSkills, type Candidate, type Corpus, type PlainSkill } from './corpus.ts';
export type { Thinker } from './model.ts';
export { route, type Decision, type RouteMethod, type RouteOptions } from './route.ts';
export { rankWithVerdict, verdictOn } from './verdict.ts';
