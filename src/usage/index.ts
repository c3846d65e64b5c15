import { resolve } from 'node:path';
import { isPostgresUrl } from '../database/url.ts';
import { SkillwayError } from '../errors.ts';
import { DatabaseStore } from './database-store.ts';
import { FileStore } from './file-store.ts';
import { usagePlace } from './place.ts';
import { type RecorderOptions, UsageRecorder } from './recorder.ts';

export { usagePlace, type UsageRecorder };
export type { UsageReportOptions, SkillUsage, Top, UsageReport, UsageTotals } from './report.ts';

export interface UsageOptions extends RecorderOptions {
  /** A file or a `postgres://` URL; `usagePlace` gives a catalog's own. Default: a file for the current folder. */
  to?: string;
  /** Whether a database without tables gets them with the first batch. A replica leaves that to `publish`. Default: true. */
  createTables?: boolean;
}

/**
 * Opens a recorder of what was shown, loaded and not found. The store is not touched until there is a batch to write.
 *
 * @example
 * const usage = openUsage({ to: usagePlace(['./skills']) });
 * usage.loaded('tides');
 * const { mostUsed } = await usage.report(skills);
 */
export function openUsage({ to = usagePlace([]), createTables = true, ...options }: UsageOptions = {}): UsageRecorder {
  if (isPostgresUrl(to)) return new UsageRecorder(new DatabaseStore(to, createTables), options);
  if (to.trim() === '' || to.includes('://'))
    throw new SkillwayError('bad-setting', 'Usage is kept in a file, or at a postgres:// URL.');
  return new UsageRecorder(new FileStore(resolve(to)), options);
}
