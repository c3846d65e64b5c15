export { referenceTexts } from './calibration.ts';
export { isSmallTalk, isVague } from './common-words.ts';
export { searchFused } from './fusion.ts';
export { MeaningIndex, type Nearness } from './meaning-index.ts';
export { type Profile, profileOf } from './profile.ts';
export { analyze, assertQueryFits, subjectsOf, type Word } from './query.ts';
export { createIndex, indexDocuments, type SearchIndex } from './search-index.ts';
export { SegmentBuilder, type SearchDocument, type Segment } from './segment.ts';
export type { IndexPart } from './vocabulary.ts';
