import { checkSources, type CheckReport, type CheckSourcesOptions } from '../check/check-sources.ts';
import { folderSource } from '../sources/folder/index.ts';

/** Finds what will break the skills at each path: a main file, a skill's folder or a tree. Writes nothing. */
export function checkSkills(paths: string | readonly string[], options?: CheckSourcesOptions): Promise<CheckReport> {
  return checkSources(
    [paths].flat().map((path) => folderSource(path)),
    options,
  );
}
