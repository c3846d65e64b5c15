import { hash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import envPaths from 'env-paths';
import { projectFolders } from '../catalog/usual-folders.ts';
import { isPostgresUrl } from '../database/url.ts';
import { expandHome } from '../hosts/index.ts';

/**
 * Where a catalog's usage goes by default: the first of its sources that is a database, else a file of its own in the
 * user's state folder. It can hold a password, so show a recorder's `label` instead.
 */
export function usagePlace(sources: readonly (string | URL | { label: string })[]): string {
  const database = sources.flatMap((source) => (isObject(source) ? [] : String(source))).find(isPostgresUrl);
  if (database) return database;
  const names = sources.map((source) => nameOf(isObject(source) ? source.label : String(source)));
  const key = hash('sha256', [...new Set(names)].sort().join('\0') || process.cwd()).slice(0, 16);
  return join(envPaths('skillway', { suffix: '' }).log, 'usage', `${key}.jsonl`);
}

const isObject = (source: unknown): source is { label: string } =>
  typeof source !== 'string' && !(source instanceof URL);

/** The same for every spelling of a folder, and for a URL whatever its credentials. */
function nameOf(spec: string): string {
  const path = spec.startsWith('file://') ? fileURLToPath(spec) : expandHome(spec);
  return existsSync(path) ? projectOf(realpathSync.native(path)) : spec.replace(/\/\/[^/]*@/, '//');
}

/** A project's usual folders all stand for the project, so that its counts go on when it gains one. */
function projectOf(folder: string): string {
  const endings = projectFolders().map((usual) => sep + join(usual));
  const [ending] = endings.filter((each) => folder.endsWith(each)).sort((a, b) => b.length - a.length);
  return ending ? folder.slice(0, -ending.length) : folder;
}
