import type { CheckReport } from '../check/check-sources.ts';
import type { CheckOptions } from '../check/finding.ts';
import { checkFolders } from './check-folders.ts';

/** Finds what will break the skills at each path: a main file, a skill's folder or a tree. Writes nothing. */
export function checkSkills(paths: string | readonly string[], options?: CheckOptions): Promise<CheckReport> {
  return checkFolders([paths].flat(), options);
}
