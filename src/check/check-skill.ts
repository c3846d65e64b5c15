import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { folderNameOf, isMainFile } from '../catalog/layout.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { explain, SkillwayError } from '../errors.ts';
import { decode } from '../format/decode.ts';
import { type Reading, readSkill } from '../format/read-skill.ts';
import type { Finding, Observation } from './finding.ts';
import { hiddenUnicodeIn } from './hidden-unicode.ts';
import type { Judge } from './judge.ts';
import { plainFiles, readSmall, SMALL_FILE_BYTES } from './local-files.ts';
import { mainFileObservations, strictObservations } from './main-file.ts';
import { missingFiles } from './missing-files.ts';
import { type FoundSkill, fromDiagnostic, readMainFile } from './scan-all.ts';
import { secretIn } from './secrets.ts';
import { settingsFiles } from './settings-files.ts';

export interface Verdict {
  findings: Finding[];
  /** Absent when the skill cannot be loaded. */
  name?: string;
}

const BINARY = /\.(?:png|jpe?g|gif|webp|ico|pdf|zip|gz|docx|xlsx|pptx|ttf|otf|woff2?|mp[34]|wav|bin)$/i;

/** Checks one skill of any source. A failure to read it is a finding too. */
export async function checkSkill(skill: FoundSkill, judge: Judge, strict = false): Promise<Verdict> {
  const { source, entry, path } = skill;
  const findings: Finding[][] = [];
  let reading: Reading | undefined;
  try {
    const folder = folderNameOf(entry);
    reading = readSkill(await readMainFile(skill), { folder });
    findings.push(
      judge(strict ? strictObservations(reading, folder) : mainFileObservations(reading), path, reading.text),
    );
    if (strict) return verdictOn(undefined, findings);

    const { files, diagnostics } = await source.files(entry);
    const paths = files.map((file) => file.path);
    const settings = entry.file && isMainFile(basename(path)) ? settingsFiles(path, paths) : [];
    const observed = [...diagnostics.map(fromDiagnostic), ...missingFiles(reading, paths, entry.file), ...settings];
    findings.push(judge(observed, path, reading.text));
    for (const file of files) {
      if (file.path === MAIN_FILE || file.size > SMALL_FILE_BYTES || BINARY.test(file.path)) continue;
      findings.push(checkContent(dirname(path), file.path, (await source.read(entry, file.path)).bytes, judge));
    }
  } catch (error) {
    findings.push(judge([fromFailure(error)], path));
  }
  return verdictOn(reading, findings);
}

/** The same verdict in half the time, for a local SKILL.md among small, ordinary files. Undefined for any other. */
export function checkPlainSkill(path: string, judge: Judge): Verdict | undefined {
  try {
    const root = dirname(path);
    const paths = basename(path) === MAIN_FILE ? plainFiles(root) : undefined;
    const main = paths && readSmall(path);
    if (!main) return undefined;
    const reading = readSkill(main, { folder: basename(root) });
    const findings = [
      judge([...mainFileObservations(reading), ...missingFiles(reading, paths, path)], path, reading.text),
    ];
    for (const file of paths) {
      if (file === MAIN_FILE || (BINARY.test(file) && statSync(`${root}/${file}`).size <= SMALL_FILE_BYTES)) continue;
      const bytes = readSmall(`${root}/${file}`);
      if (!bytes) return undefined;
      findings.push(checkContent(root, file, bytes, judge));
    }
    return verdictOn(reading, findings);
  } catch {
    // `checkSkill` meets the same failure, and reports it.
    return undefined;
  }
}

function verdictOn(reading: Reading | undefined, findings: Finding[][]): Verdict {
  // A copy, since a slice of a file would keep the whole file in memory.
  return JSON.parse(JSON.stringify({ findings: findings.flat(), name: reading?.header?.name }));
}

function checkContent(root: string, file: string, bytes: Uint8Array, judge: Judge): Finding[] {
  const text = decode(bytes);
  const observed = text ? [...(file.endsWith('.md') ? hiddenUnicodeIn(text) : []), ...secretIn(text)] : [];
  return observed.length > 0 ? judge(observed, join(root, file), text) : [];
}

function fromFailure(error: unknown): Observation {
  const isTooLarge = SkillwayError.is(error, 'file-too-large') || SkillwayError.is(error, 'skill-too-large');
  if (!isTooLarge) return { code: 'unreadable', message: explain(error), hint: 'Check its permissions.' };
  const { code, message, hint = 'Move the bulk to supporting files.' } = error as SkillwayError;
  return { code, message, hint };
}
