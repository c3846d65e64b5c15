// A folder as it would be published.
import { basename, dirname, join } from 'node:path';
import { digestOf } from '../catalog/digest.ts';
import { folderNameOf, isMainFile, sortedByPath } from '../catalog/layout.ts';
import type { Entry, SkillFile, Source } from '../catalog/source.ts';
import { checkSources } from '../check/check-sources.ts';
import type { CheckOptions, Finding } from '../check/finding.ts';
import type { EntryRow } from '../database/versions.ts';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';
import { upwardsFrom } from '../paths.ts';
import { folderSource } from '../sources/folder/index.ts';

export interface Draft {
  source: Source;
  findings: Finding[];
  valid: Entry[];
  /** The locations of the skills that have errors. */
  invalid: string[];
  /** Whether an error is about the skill at a location, or hides whether it is still there. */
  isAtFault: (location: string) => boolean;
}

export interface DraftSkill {
  row: EntryRow;
  files: (SkillFile & { read: () => Promise<Uint8Array> })[];
}

export async function draftOf(folder: string, options: CheckOptions): Promise<Draft> {
  const source = folderSource(folder);
  // Scanned before the check, so that a main file which is edited after its check is noticed.
  const { entries } = await source.scan();
  const { findings } = await checkSources([source], options);
  const faults = new Set(
    findings
      .filter(({ severity }) => severity === 'error')
      .map(({ code, path }) => (code === 'misnamed-main-file' ? dirname(path) : homeOf(path))),
  );
  const aboveFaults = new Set([...faults].flatMap((path) => [...upwardsFrom(path)]));
  const hasErrors = (entry: Entry): boolean => aboveFaults.has(homeOf(entry.file!));
  const invalid = new Set(entries.filter(hasErrors).map(locationOf));
  return {
    source,
    findings,
    valid: entries.filter((entry) => !hasErrors(entry)),
    invalid: [...invalid].sort(),
    isAtFault: (location) =>
      invalid.has(location) || [...upwardsFrom(join(source.label, location))].some((path) => faults.has(path)),
  };
}

/** Works out a skill's digests. Its files are read again only if the database lacks them. */
export async function describeSkill(source: Source, entry: Entry): Promise<DraftSkill> {
  const listed: SkillFile[] = [];
  for (const { path, size, digest, executable } of (await source.files(entry)).files)
    listed.push({ path, size, digest: await digest(), executable });
  const refuse = (): never => {
    throw new SkillwayError('source-changed', `${entry.location} changed while it was being published.`, {
      hint: 'Nothing was stored. Publish again.',
    });
  };
  if (!source.isCurrent!(entry)) refuse();

  async function read({ path, size, digest }: SkillFile): Promise<Uint8Array> {
    const { bytes } = await source.read(entry, path, { maxBytes: limits.skillBytes });
    return bytes.length === size && digestOf(bytes) === digest ? bytes : refuse();
  }
  const files = JSON.stringify(sortedByPath(listed, ({ path }) => path));
  return {
    row: { location: locationOf(entry), digest: digestOf(files), files },
    files: listed.map((file) => ({ ...file, read: () => read(file) })),
  };
}

/** A skill's folder, or its lone file. */
function homeOf(path: string): string {
  return isMainFile(basename(path)) ? dirname(path) : path;
}

/** A skill that is published from its own folder keeps that folder's name, which its id can depend on. */
function locationOf(entry: Entry): string {
  return isMainFile(entry.location) ? `${folderNameOf(entry)}/${entry.location}` : entry.location;
}
