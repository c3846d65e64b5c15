import { basename } from 'node:path';
import { comparePaths, folderNameOf } from '../catalog/layout.ts';
import { MAIN_FILE, type Source } from '../catalog/source.ts';
import { type Diagnostic, explain, SkillwayError } from '../errors.ts';
import { readSkill } from '../format/read-skill.ts';
import { limits } from '../limits.ts';
import { Pace } from '../pace.ts';
import { nameRegister } from './duplicate-names.ts';
import type { CheckOptions, Finding, Observation } from './finding.ts';
import { createJudge } from './judge.ts';
import { readSmall } from './local-files.ts';
import { mainFileObservations, strictObservations } from './main-file.ts';
import { breaksSkill } from './rules.ts';
import { fromDiagnostic, scanAll } from './scan-all.ts';
import { checkFolder, checkPlainFolder } from './supporting-files.ts';

export interface CheckReport {
  /** How many skills were checked. */
  skills: number;
  /** By path, then by position. */
  findings: Finding[];
}

export interface CheckSourcesOptions extends CheckOptions {
  onProgress?: (progress: { found: number; checked: number }) => void;
  signal?: AbortSignal;
}

export async function checkSources(
  sources: readonly Source[],
  options: CheckSourcesOptions = {},
): Promise<CheckReport> {
  const { strict, signal, onProgress } = options;
  const judge = createJudge(options);
  const { skills, diagnostics } = await scanAll(sources, signal);
  const counted = diagnostics.filter((diagnostic) => !strict || breaksSpecification(diagnostic));
  const findings = [judge(counted.map(fromDiagnostic), '')];
  const clashWith = nameRegister();

  const pace = new Pace(signal);
  for (const [checked, skill] of skills.entries()) {
    const { source, entry, path } = skill;
    if (pace.due) {
      onProgress?.({ found: skills.length, checked });
      await pace.rest();
    }
    try {
      const folder = folderNameOf(entry);
      const bytes =
        (entry.file && readSmall(entry.file)) ||
        (await source.read(entry, MAIN_FILE, { maxBytes: limits.mainFileBytes })).bytes;
      const reading = readSkill(bytes, { folder });
      const observed = strict
        ? strictObservations(reading, folder)
        : [...mainFileObservations(reading), ...clashWith(reading, path)];
      findings.push(judge(observed, path, reading.text));
      if (!strict) findings.push(checkPlainFolder(skill, reading, judge) ?? (await checkFolder(skill, reading, judge)));
    } catch (error) {
      findings.push(judge([fromFailure(error)], path));
    }
  }
  if (skills.length === 0 && !diagnostics.some(({ code }) => breaksSkill(code))) {
    const hint = 'A skill is a folder with a SKILL.md: start one with "skillway new NAME".';
    findings.push(judge([{ code: 'no-skills', message: 'No skills were found.', hint }], sources[0]?.label ?? '.'));
  }
  return { skills: skills.length, findings: findings.flat().sort(byPlace) };
}

/** The specification's reference validator accepts `skill.md` too. */
function breaksSpecification({ code, path }: Diagnostic): boolean {
  return code === 'main-file-case' ? basename(path) !== 'skill.md' : breaksSkill(code);
}

function fromFailure(error: unknown): Observation {
  const isTooLarge = SkillwayError.is(error, 'file-too-large') || SkillwayError.is(error, 'skill-too-large');
  if (!isTooLarge) return { code: 'unreadable', message: explain(error), hint: 'Check its permissions.' };
  const { code, message, hint = 'Move the bulk to supporting files.' } = error as SkillwayError;
  return { code, message, hint };
}

function byPlace(a: Finding, b: Finding): number {
  if (a.path !== b.path) return comparePaths(a.path, b.path);
  return (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0);
}
