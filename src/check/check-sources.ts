import { basename } from 'node:path';
import { comparePaths } from '../catalog/layout.ts';
import type { Source } from '../catalog/source.ts';
import type { Diagnostic } from '../errors.ts';
import { Pace } from '../pace.ts';
import { checkSkill, pathOf, type Verdict } from './check-skill.ts';
import { duplicateNames } from './duplicate-names.ts';
import type { CheckOptions, Finding } from './finding.ts';
import { createJudge } from './judge.ts';
import { breaksSkill } from './codes.ts';
import { fromDiagnostic } from './left-out.ts';
import { scanAll } from './scan-all.ts';

export interface CheckReport {
  /** How many skills were checked. */
  skills: number;
  /** By path, then by position. */
  findings: Finding[];
}

/** `known` holds verdicts by main file, from a check with the same options. They are taken on trust, and added to. */
export async function checkSources(
  sources: readonly Source[],
  options: CheckOptions = {},
  known?: Map<string, Verdict>,
): Promise<CheckReport> {
  const { strict, signal, onProgress } = options;
  const judge = createJudge(options);
  const { skills, diagnostics } = await scanAll(sources, signal);
  const observed = diagnostics.filter((diagnostic) => !strict || breaksSpecification(diagnostic)).map(fromDiagnostic);
  if (skills.length === 0 && !diagnostics.some(({ code }) => breaksSkill(code))) {
    const hint = 'A skill is a folder with a SKILL.md: start one with "skillway new NAME".';
    observed.push({ code: 'no-skills', message: 'No skills were found.', hint });
  }

  const verdicts: Verdict[] = [];
  const pace = new Pace(signal);
  for (const [source, entry] of skills) {
    signal?.throwIfAborted();
    const path = pathOf(source, entry);
    const verdict = known?.get(path) ?? (await checkSkill(source, entry, judge, strict));
    known?.set(path, verdict);
    verdicts.push(verdict);
    if (!pace.due) continue;
    onProgress?.({ found: skills.length, checked: verdicts.length });
    await pace.rest();
  }
  const findings = [
    judge(observed, sources[0]?.label ?? '.'),
    verdicts.flatMap((verdict) => verdict.findings),
    await duplicateNames(
      skills,
      verdicts.map(({ name }) => name),
      judge,
    ),
  ];
  return { skills: skills.length, findings: findings.flat().sort(byPlace) };
}

/** The specification's reference validator accepts `skill.md` too. */
function breaksSpecification({ code, path }: Diagnostic): boolean {
  return code === 'main-file-case' ? basename(path) !== 'skill.md' : breaksSkill(code);
}

function byPlace(a: Finding, b: Finding): number {
  if (a.path !== b.path) return comparePaths(a.path, b.path);
  return (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0);
}
