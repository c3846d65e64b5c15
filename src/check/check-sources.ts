import { basename, dirname, join } from 'node:path';
import { comparePaths, folderNameOf, isMainFile } from '../catalog/layout.ts';
import { MAIN_FILE, type Source } from '../catalog/source.ts';
import { type Diagnostic, explain, SkillwayError } from '../errors.ts';
import { decode } from '../format/decode.ts';
import { type Reading, readSkill } from '../format/read-skill.ts';
import { limits } from '../limits.ts';
import { nameRegister } from './duplicate-names.ts';
import type { CheckOptions, Finding, Observation } from './finding.ts';
import { hiddenUnicodeIn } from './hidden-unicode.ts';
import { createJudge, type Judge } from './judge.ts';
import { mainFileObservations, strictObservations } from './main-file.ts';
import { missingFiles } from './missing-files.ts';
import { breaksSkill } from './rules.ts';
import { type FoundSkill, scanAll } from './scan-all.ts';
import { secretIn } from './secrets.ts';
import { settingsFiles } from './settings-files.ts';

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

/** A larger supporting file is data, and is not searched. */
const MOST_SEARCHED_BYTES = 1024 * 1024;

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

  for (const [checked, { source, entry, path }] of skills.entries()) {
    signal?.throwIfAborted();
    onProgress?.({ found: skills.length, checked });
    try {
      const folder = folderNameOf(entry);
      const { bytes } = await source.read(entry, MAIN_FILE, { maxBytes: limits.mainFileBytes });
      const reading = readSkill(bytes, { folder });
      const observed = strict
        ? strictObservations(reading, folder)
        : [...mainFileObservations(reading), ...clashWith(reading, path)];
      findings.push(judge(observed, path, reading.text));
      if (!strict) findings.push(await checkFolder({ source, entry, path }, reading, judge));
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

async function checkFolder({ source, entry, path }: FoundSkill, reading: Reading, judge: Judge): Promise<Finding[]> {
  const { files, diagnostics } = await source.files(entry);
  const paths = files.map((file) => file.path);
  const observed = [
    ...diagnostics.map(fromDiagnostic),
    ...missingFiles(reading, paths, entry),
    ...(entry.file && isMainFile(basename(entry.file)) ? settingsFiles(entry.file, paths) : []),
  ];
  const findings = [judge(observed, path, reading.text)];
  for (const file of files) {
    if (file.path === MAIN_FILE || file.size > MOST_SEARCHED_BYTES) continue;
    const text = decode((await source.read(entry, file.path)).bytes) ?? '';
    const hidden = file.path.endsWith('.md') ? hiddenUnicodeIn(text) : [];
    findings.push(judge([...hidden, ...secretIn(text)], join(dirname(path), file.path), text));
  }
  return findings.flat();
}

/** The specification's reference validator accepts `skill.md` too. */
function breaksSpecification({ code, path }: Diagnostic): boolean {
  return code === 'main-file-case' ? basename(path) !== 'skill.md' : breaksSkill(code);
}

/** A source's message ends in its next step, where it has one. */
function fromDiagnostic({ message, ...diagnostic }: Diagnostic): Observation {
  const [, cause = message, hint = 'Mend or remove it.'] = /^(.+\.) ([A-Z][^.]+\.)$/.exec(message) ?? [];
  return { ...diagnostic, message: cause, hint };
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
