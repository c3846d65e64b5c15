import { basename } from 'node:path';
import { comparePaths } from '../catalog/layout.ts';
import type { Source } from '../catalog/source.ts';
import type { Diagnostic } from '../errors.ts';
import { Pace } from '../pace.ts';
import { checkSkill, pathOf, type CheckResult } from './check-skill.ts';
import { compareNamesakes } from './duplicate-names.ts';
import type { CheckOptions, Finding } from './finding.ts';
import { createJudge } from './judge.ts';
import { breaksSkill } from './codes.ts';
import { fromDiagnostic } from './left-out.ts';
import { scanAll, type Scanned } from './scan-all.ts';

export interface CheckReport {
  /** How many skills were checked. One that has copies, or builds for several hosts, counts once. */
  skills: number;
  /** By path, then by position. */
  findings: Finding[];
}

/**
 * `known` holds results by main file, from a check with the same options. They are reused as they are, and new ones are
 * added.
 */
export async function checkSources(
  sources: readonly Source[],
  options: CheckOptions = {},
  known?: Map<string, CheckResult>,
): Promise<CheckReport> {
  const { skills, findings } = await checkScanned(
    await scanAll(sources, options.signal),
    sources[0]?.label ?? '.',
    options,
    known,
  );
  return { skills: skills.length, findings };
}

/** Also gives the skills that are no copy of another. `label` is the path of a finding about the whole. */
export async function checkScanned(
  { skills, diagnostics }: Scanned,
  label: string,
  options: CheckOptions,
  known?: Map<string, CheckResult>,
): Promise<{ skills: Scanned['skills']; findings: Finding[] }> {
  const { strict, signal, onProgress } = options;
  const judge = createJudge(options);
  // A marketplace may well list plugins of other repositories.
  const isFault = (each: Diagnostic): boolean => (strict ? breaksSpecification(each) : each.code !== 'remote-plugins');
  const observed = diagnostics.filter(isFault).map(fromDiagnostic);
  if (skills.length === 0 && !diagnostics.some(({ code }) => breaksSkill(code))) {
    const hint = 'A skill is a folder with a SKILL.md: start one with "skillway new NAME".';
    observed.push({ code: 'no-skills', message: 'No skills were found.', hint });
  }

  const verdicts: CheckResult[] = [];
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
  const names = verdicts.map(({ name }) => name);
  const { findings: clashes, originals } = await compareNamesakes(skills, names, judge);
  const findings = [
    judge(observed, label),
    verdicts.flatMap((verdict, at) =>
      originals.has(at) ? news(verdict, verdicts[originals.get(at)!]) : verdict.findings,
    ),
    clashes,
  ];
  return { skills: skills.filter((_, at) => !originals.has(at)), findings: findings.flat().sort(byPlace) };
}

/** A copy does not repeat its original's warnings, except for those that must be fixed in each file. */
function news(copy: CheckResult, original: CheckResult): Finding[] {
  const known = new Set(original.findings.map(({ code, message }) => code + message));
  return copy.findings.filter(
    ({ code, message, severity, fixable }) =>
      severity === 'error' || fixable || code === 'secret' || !known.has(code + message),
  );
}

/** The specification's reference validator accepts `skill.md` too. */
function breaksSpecification({ code, path }: Diagnostic): boolean {
  return code === 'main-file-case' ? basename(path) !== 'skill.md' : breaksSkill(code);
}

function byPlace(a: Finding, b: Finding): number {
  if (a.path !== b.path) return comparePaths(a.path, b.path);
  return (a.line ?? 0) - (b.line ?? 0) || (a.column ?? 0) - (b.column ?? 0);
}
