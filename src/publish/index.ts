export type { Dropped, PublishResult, Version } from './history.ts';
export { dropVersions } from './keep.ts';
export { type Publication, publish, type PublishOptions, type PublishReport } from './publish.ts';
export { listVersions, rollBack } from './rollback.ts';
