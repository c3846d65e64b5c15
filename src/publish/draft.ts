// A folder as it would be published.
import { basename, dirname, join } from 'node:path';
import { type Bundle, openBundle, pinBundle } from '../catalog/bundle.ts';
import { digestOf } from '../catalog/digest.ts';
import { folderNameOf, isMainFile } from '../catalog/layout.ts';
import { type Entry, MAIN_FILE, type SkillFile, type Source } from '../catalog/source.ts';
import { checkSources } from '../check/check-sources.ts';
import type { CheckOptions, Finding } from '../check/finding.ts';
import { filesText } from '../database/versions.ts';
import { SkillwayError } from '../errors.ts';
import { readSkill } from '../format/read-skill.ts';
import { upwardsFrom } from '../paths.ts';
import { folderSource } from '../sources/folder/index.ts';
import type { OwnedEntry } from './history.ts';

export interface Draft {
  source: Source;
  findings: Finding[];
  valid: Entry[];
  /** The locations of the skills that have errors. */
  invalid: string[];
  /** Whether an error is about the skill at a location, or hides whether it is still there. */
  isAtFault: (location: string) => boolean;
}

export interface DescribedSkill {
  row: OwnedEntry;
  bundle: Bundle<SkillFile>;
}

export async function draftOf(folder: string, options: CheckOptions): Promise<Draft> {
  const source = folderSource(folder);
  // Scanned before the check, so that a main file which is edited after its check is noticed.
  const { entries } = await source.scan();
  const findings = (await checkSources([source], options)).findings.map(refusingSecrets);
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
export async function describeSkill(source: Source, entry: Entry, publisher: string): Promise<DescribedSkill> {
  const refuse = (): never => {
    throw new SkillwayError('source-changed', `${entry.location} changed while it was being published.`, {
      hint: 'Nothing was stored. Publish again.',
    });
  };
  const pinned = await pinBundle(await openBundle(source, entry));
  const read = (path: string): Promise<Uint8Array> =>
    pinned.read(path).catch((error) => (SkillwayError.is(error, 'source-changed') ? refuse() : Promise.reject(error)));
  const name = readSkill(await read(MAIN_FILE), { folder: folderNameOf(entry) }).header?.name ?? null;
  if (!source.isCurrent!(entry)) refuse();
  const files = filesText(pinned.files.values());
  return {
    row: { location: locationOf(entry), digest: digestOf(files), files, publisher, name },
    bundle: { ...pinned, read },
  };
}

/** A stored token would reach every caller and every backup. A credential file, which has no line, is never stored. */
function refusingSecrets(finding: Finding): Finding {
  return finding.code === 'secret' && finding.line ? { ...finding, severity: 'error' } : finding;
}

/** A skill's folder, or its lone file. */
function homeOf(path: string): string {
  return isMainFile(basename(path)) ? dirname(path) : path;
}

/** A skill that is published from its own folder keeps that folder's name, which its id can depend on. */
function locationOf(entry: Entry): string {
  return isMainFile(entry.location) ? `${folderNameOf(entry)}/${entry.location}` : entry.location;
}
