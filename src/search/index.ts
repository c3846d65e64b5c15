export { createIndex, indexDocuments, type IndexHit, type IndexPart, type SearchIndex } from './search-index.ts';
export { SEGMENT_VERSION, SegmentBuilder, type SearchDocument, type Segment } from './segment.ts';
