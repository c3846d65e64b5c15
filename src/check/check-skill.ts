import { openBundle } from '../catalog/bundle.ts';
import { folderNameOf } from '../catalog/layout.ts';
import { type Entry, MAIN_FILE, type Source } from '../catalog/source.ts';
import { explain, SkillwayError } from '../errors.ts';
import { readSkill } from '../format/read-skill.ts';
import { limits } from '../limits.ts';
import type { Finding, Observation } from './finding.ts';
import { inspect } from './inspect.ts';
import type { Judge } from './judge.ts';
import { strictObservations } from './main-file.ts';
import { neighbourhoodOf } from './neighbourhood.ts';

export interface CheckResult {
  findings: Finding[];
  /** Absent when the skill cannot be loaded. */
  name?: string;
}

/** The main file, as findings name it. */
export const pathOf = (source: Source, entry: Entry): string => entry.file ?? `${source.label}/${entry.location}`;

export async function readMainFile(source: Source, entry: Entry): Promise<Uint8Array> {
  return (await source.read(entry, MAIN_FILE, { maxBytes: limits.mainFileBytes })).bytes;
}

/** Checks one skill of any source. A failure to read it is a finding too. */
export async function checkSkill(source: Source, entry: Entry, judge: Judge, strict = false): Promise<CheckResult> {
  const [mainFile, folder] = [pathOf(source, entry), folderNameOf(entry)];
  try {
    if (strict) {
      const reading = readSkill(await readMainFile(source, entry), { folder });
      return { findings: judge(strictObservations(reading, folder), mainFile, reading.text) };
    }
    const bundle = await openBundle(source, entry);
    const isAround = entry.file ? neighbourhoodOf(entry.file, source.download) : undefined;
    const { findings, name } = await inspect(bundle, {
      mainFile,
      isOnDisk: Boolean(entry.file),
      isAround,
      folder,
      judge,
    });
    return {
      findings: entry.isWholeDownload ? findings.filter(({ code }) => code !== 'name-mismatch') : findings,
      name,
    };
  } catch (error) {
    return { findings: judge([fromFailure(error)], mainFile) };
  }
}

export function fromFailure(error: unknown): Observation {
  const isTooLarge = SkillwayError.is(error, 'file-too-large') || SkillwayError.is(error, 'skill-too-large');
  if (!isTooLarge) return { code: 'unreadable', message: explain(error), hint: 'Check its permissions.' };
  const { code, message, hint = 'Move the bulk to supporting files.' } = error as SkillwayError;
  return { code, message, hint };
}
