// A folder as it would be published.
import { basename, dirname, join } from 'node:path';
import { type Bundle, openBundle, pinBundle } from '../catalog/bundle.ts';
import { folderNameOf, isMainFile } from '../catalog/layout.ts';
import { type Provenance, publicProvenance } from '../catalog/provenance.ts';
import { withoutSkillsAt } from '../catalog/root-skill.ts';
import { type Entry, MAIN_FILE, type SkillFile, type Source } from '../catalog/source.ts';
import { keyedTextsOf } from '../catalog/vectors/read-texts.ts';
import type { CheckResult } from '../check/check-skill.ts';
import { checkSources } from '../check/check-sources.ts';
import type { Finding } from '../check/finding.ts';
import { inspect } from '../check/inspect.ts';
import { createJudge, type Judge } from '../check/judge.ts';
import type { KeyedText } from '../embeddings/index.ts';
import { SkillwayError } from '../errors.ts';
import { readSkill } from '../format/read-skill.ts';
import { upwardsFrom } from '../paths.ts';
import { folderSource } from '../sources/folder/index.ts';

export interface Draft {
  findings: Finding[];
  valid: CheckedSkill[];
  /** The locations of the skills that have errors. */
  invalid: string[];
  /** Whether an error is about the skill at a location, or hides whether it is still there. */
  isAtFault: (location: string) => boolean;
}

export interface CheckedSkill extends CheckResult {
  location: string;
  /** Reading from this bundle gives the bytes that were inspected, or fails. */
  bundle: Bundle<SkillFile>;
  /** The texts of the skill that search embeds. */
  texts: KeyedText[];
  provenance?: Provenance;
}

interface DraftOptions {
  ignore?: readonly string[];
  onProgress: (done: number, total: number) => void;
}

export async function draftOf(folder: string, { ignore, onProgress }: DraftOptions): Promise<Draft> {
  const source = folderSource(folder);
  const { entries } = await source.scan();
  const judge = createJudge({ ignore });
  const checked = new Map<string, CheckedSkill>();
  const failures = new Map<Entry, unknown>();
  for (const [at, entry] of entries.entries()) {
    // Once it is stored, a policy could not tell that a root skill holds the files of one that it hides.
    const inside = isMainFile(entry.location) ? entries.map(({ location }) => location) : [];
    await checkPinned(source, entry, inside, judge).then(
      (skill) => checked.set(entry.file!, skill),
      (error: unknown) => failures.set(entry, error),
    );
    onProgress(at + 1, entries.length);
  }
  // This adds what is wrong with the folder as a whole, and says why a skill could not be read.
  const report = await checkSources([source], { ignore }, new Map<string, CheckResult>(checked));
  const findings = report.findings.map(refusingSecrets);

  const faults = new Set(
    findings
      .filter(({ severity }) => severity === 'error')
      .map(({ code, path }) => (code === 'misnamed-main-file' ? dirname(path) : homeOf(path))),
  );
  const aboveFaults = new Set([...faults].flatMap((path) => [...upwardsFrom(path)]));
  const hasErrors = (entry: Entry): boolean => aboveFaults.has(homeOf(entry.file!));
  const invalid = new Set(entries.filter(hasErrors).map(locationOf));
  const valid = entries.filter((entry) => !hasErrors(entry));
  for (const entry of valid) {
    if (failures.has(entry)) throw failures.get(entry);
    if (!source.isCurrent!(entry)) throw changed(entry);
  }
  return {
    findings,
    valid: valid.map((entry) => checked.get(entry.file!)!),
    invalid: [...invalid].sort(),
    isAtFault: (location) =>
      invalid.has(location) || [...upwardsFrom(join(source.label, location))].some((path) => faults.has(path)),
  };
}

/** Takes the digests before the inspection, so that nothing which is saved after it can be stored. */
async function checkPinned(source: Source, entry: Entry, inside: string[], judge: Judge): Promise<CheckedSkill> {
  const pinned = await pinBundle(withoutSkillsAt(await openBundle(source, entry), inside));
  const read = (path: string): Promise<Uint8Array> =>
    pinned.read(path).catch((error: unknown) => {
      throw SkillwayError.is(error, 'source-changed') ? changed(entry) : error;
    });
  const [bundle, folder] = [{ ...pinned, read }, folderNameOf(entry)];
  const { findings, name } = await inspect(bundle, { mainFile: entry.file, isOnDisk: true, folder, judge });
  const { header, body } = readSkill(await read(MAIN_FILE), { folder });
  const texts = header && !header.manualOnly ? keyedTextsOf(header, body).flat() : [];
  // Replicas are other machines, so they must not get this machine's paths.
  const provenance = publicProvenance(source.provenance?.(entry));
  return { location: locationOf(entry), bundle, findings, name, texts, provenance };
}

function changed({ location }: Entry): SkillwayError {
  return new SkillwayError('source-changed', `${location} changed while it was being published.`, {
    hint: 'Nothing was stored. Publish again.',
  });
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
