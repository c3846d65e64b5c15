import envPaths from 'env-paths';

/** Where skillway keeps what it can always make or fetch again. */
export function cacheFolder(): string {
  return process.env.SKILLWAY_CACHE || envPaths('skillway', { suffix: '' }).cache;
}
