export { corpusOf, corpusOfSkills, type Candidate, type Corpus, type PlainSkill, type Routable } from './corpus.ts';
export type { ModelMessage, Thinker } from './model.ts';
export { fits, route, type Decision, type RouteMethod, type RouteOptions } from './route.ts';
