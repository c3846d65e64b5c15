export type { Outcome, Version } from './history.ts';
export { type Publication, publish, type PublishOptions, type PublishReport } from './publish.ts';
export { listVersions, rollBack } from './rollback.ts';
