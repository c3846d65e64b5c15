import { join } from 'node:path';
import { folderNameOf } from '../catalog/layout.ts';
import { explain, SkillwayError } from '../errors.ts';
import { readSkill } from '../format/read-skill.ts';
import { detach, type Finding, type Observation } from './finding.ts';
import { hiddenUnicodeIn } from './hidden-unicode.ts';
import type { Judge } from './judge.ts';
import { mainFileObservations, strictObservations } from './main-file.ts';
import { missingFiles } from './missing-files.ts';
import { plainFiles, readSmall } from './plain-folder.ts';
import { type FoundSkill, readMainFile } from './scan-all.ts';
import { secretIn } from './secrets.ts';
import { inspectFiles, inspectPlainFiles } from './supporting-files.ts';

export interface Verdict {
  findings: Finding[];
  /** Absent when the skill cannot be loaded. */
  name?: string;
}

/** Checks one skill of any source. A failure to read it is a finding too. */
export async function checkSkill(skill: FoundSkill, judge: Judge, strict = false): Promise<Verdict> {
  const { entry, path } = skill;
  const findings: Finding[][] = [];
  const inFiles: Finding[][] = [];
  const inspect = (file: string, text: string) => {
    const observed = [...(file.endsWith('.md') ? hiddenUnicodeIn(text) : []), ...secretIn(text)];
    if (observed.length > 0) inFiles.push(judge(observed, join(path, '..', file), text));
  };
  let name: string | undefined;
  try {
    const folder = folderNameOf(entry);
    const plain = entry.file && plainFiles(entry.file);
    const reading = readSkill((plain && readSmall(path)) || (await readMainFile(skill)), { folder });
    if (strict) return { findings: judge(strictObservations(reading, folder), path, reading.text) };

    name = reading.header && detach(reading.header.name);
    findings.push(judge(mainFileObservations(reading), path, reading.text));
    const files = await (plain ? inspectPlainFiles(skill, plain, inspect) : inspectFiles(skill, inspect));
    const missing = missingFiles(reading, files.paths, { mainFile: entry.file, areAllListed: Boolean(plain) });
    findings.push(judge([...files.observations, ...missing], path, reading.text));
  } catch (error) {
    findings.push(judge([fromFailure(error)], path));
  }
  return { findings: [...findings, ...inFiles].flat(), name };
}

function fromFailure(error: unknown): Observation {
  const isTooLarge = SkillwayError.is(error, 'file-too-large') || SkillwayError.is(error, 'skill-too-large');
  if (!isTooLarge) return { code: 'unreadable', message: explain(error), hint: 'Check its permissions.' };
  const { code, message, hint = 'Move the bulk to supporting files.' } = error as SkillwayError;
  return { code, message, hint };
}
