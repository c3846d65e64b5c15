export { fits } from './confidence.ts';
export { corpusOf, corpusOfSkills, type Candidate, type Corpus, type PlainSkill, type Routable } from './corpus.ts';
export type { ModelMessage, Thinker } from './model.ts';
export { route, type Decision, type RouteMethod, type RouteOptions } from './route.ts';
