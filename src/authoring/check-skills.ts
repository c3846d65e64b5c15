import { relative, sep } from 'node:path';
import type { Source } from '../catalog/source.ts';
import { type CheckReport, checkSources } from '../check/check-sources.ts';
import type { CheckOptions, Finding } from '../check/finding.ts';
import { isWithin } from '../paths.ts';
import { openSource } from '../skills/sources.ts';
import { FolderSource } from '../sources/folder/index.ts';
import { checkFolders } from './check-folders.ts';

/**
 * Finds what will break the skills in each source, which is a main file, a folder or a URL. It changes no file.
 *
 * @example
 * const { findings } = await checkSkills('./skills', { hosts: ['codex'] });
 */
export function checkSkills(sources: string | readonly string[], options?: CheckOptions): Promise<CheckReport> {
  return useSources(sources, async (opened) => {
    const folders = foldersOf(opened);
    if (folders) return checkFolders(folders, options);
    const { skills, findings } = await checkSources(opened, options);
    return { skills, findings: findings.map((finding) => inItsSource(finding, opened)) };
  });
}

/** Opens the sources, runs `work`, and closes them. */
export async function useSources<Result>(
  names: string | readonly string[],
  work: (sources: Source[]) => Promise<Result>,
): Promise<Result> {
  const sources: Source[] = [];
  try {
    for (const name of [names].flat()) sources.push(await openSource(name));
    return await work(sources);
  } finally {
    for (const source of sources) await source.close?.();
  }
}

/** Their paths, if all of them are folders on this machine. */
export function foldersOf(sources: Source[]): string[] | undefined {
  return sources.every((source) => source instanceof FolderSource) ? sources.map(({ label }) => label) : undefined;
}

/** Names a downloaded file by its path in its source, and not by its path in a cache. */
export function inItsSource(finding: Finding, sources: Source[]): Finding {
  const source = sources.find(({ download }) => download && isWithin(download.top, finding.path));
  if (!source) return finding;
  const path = relative(source.download!.top, finding.path).replaceAll(sep, '/') || '.';
  return { ...finding, source: source.label, path };
}
