// The rules that look at the skill's folder.
import { basename, dirname, join } from 'node:path';
import { isMainFile } from '../catalog/layout.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { decode } from '../format/decode.ts';
import type { Reading } from '../format/read-skill.ts';
import type { Finding } from './finding.ts';
import { hiddenUnicodeIn } from './hidden-unicode.ts';
import type { Judge } from './judge.ts';
import { plainFiles, readSmall, SMALL_FILE_BYTES } from './local-files.ts';
import { missingFiles } from './missing-files.ts';
import { type FoundSkill, fromDiagnostic } from './scan-all.ts';
import { secretIn } from './secrets.ts';
import { settingsFiles } from './settings-files.ts';

/** Undefined unless the skill is a local folder of small, ordinary files. */
export function checkPlainFolder({ entry, path }: FoundSkill, reading: Reading, judge: Judge): Finding[] | undefined {
  const root = dirname(path);
  const paths = entry.file && basename(path) === MAIN_FILE ? plainFiles(root) : undefined;
  if (!paths) return undefined;
  const findings: Finding[][] = [];
  for (const file of paths) {
    if (file === MAIN_FILE) continue;
    const bytes = readSmall(`${root}/${file}`);
    if (!bytes) return undefined;
    findings.push(checkContent(root, file, bytes, judge));
  }
  return judge(missingFiles(reading, paths, entry), path, reading.text).concat(...findings);
}

export async function checkFolder(
  { source, entry, path }: FoundSkill,
  reading: Reading,
  judge: Judge,
): Promise<Finding[]> {
  const { files, diagnostics } = await source.files(entry);
  const paths = files.map((file) => file.path);
  const observed = [
    ...diagnostics.map(fromDiagnostic),
    ...missingFiles(reading, paths, entry),
    ...(entry.file && isMainFile(basename(entry.file)) ? settingsFiles(entry.file, paths) : []),
  ];
  const findings = [judge(observed, path, reading.text)];
  for (const file of files) {
    if (file.path === MAIN_FILE || file.size > SMALL_FILE_BYTES) continue;
    findings.push(checkContent(dirname(path), file.path, (await source.read(entry, file.path)).bytes, judge));
  }
  return findings.flat();
}

function checkContent(root: string, file: string, bytes: Uint8Array, judge: Judge): Finding[] {
  const text = decode(bytes);
  const observed = text ? [...(file.endsWith('.md') ? hiddenUnicodeIn(text) : []), ...secretIn(text)] : [];
  return observed.length > 0 ? judge(observed, join(root, file), text) : [];
}
