import { join } from 'node:path';
import { type Bundle, type BundleFile, openBundle, pinBundle } from '../../catalog/bundle.ts';
import { isFixture, isInternal } from '../../catalog/copies.ts';
import { slugOf } from '../../catalog/ids.ts';
import { folderNameOf, isMainFile } from '../../catalog/layout.ts';
import { withoutUnnamedSkills } from '../../catalog/root-skill.ts';
import { type Entry, MAIN_FILE, type Source } from '../../catalog/source.ts';
import { pathOf } from '../../check/check-skill.ts';
import { checkScanned } from '../../check/check-sources.ts';
import type { CheckOptions, Finding } from '../../check/finding.ts';
import { createJudge } from '../../check/judge.ts';
import { missingFiles } from '../../check/missing-files.ts';
import { scanAll } from '../../check/scan-all.ts';
import { checkFileList } from '../../client/safe-paths.ts';
import { fieldPosition } from '../../format/read-document.ts';
import { type Header, type Reading, readSkill } from '../../format/read-skill.ts';
import { isWithin } from '../../paths.ts';

export interface ChosenSkill {
  header: Header;
  /** Reading from this bundle gives the bytes that were checked, or fails. */
  bundle: Bundle<BundleFile>;
}

export interface PackChoice {
  chosen: ChosenSkill[];
  leftOut: { location: string; reason: 'internal' | 'fixture' }[];
  findings: Finding[];
}

/** Warnings of `check` that would make a package incomplete, or make one replace another. */
const SPOILS_PACKAGE = ['duplicate-name', 'link-leaves-skill'];

/**
 * Checks each skill of the sources once. Skills in the output folder are skipped; `out` has that folder's possible
 * paths.
 */
export async function chooseSkills(sources: Source[], out: string[], options: CheckOptions): Promise<PackChoice> {
  const isOutput = (path: string): boolean => out.some((folder) => isWithin(folder, path));
  const scanned = await scanAll(sources, options.signal);
  const leftOut: PackChoice['leftOut'] = [];
  const opened = new Map<Entry, { bundle: Bundle<BundleFile>; reading: Reading }>();
  const failures = new Map<Entry, unknown>();
  const skills: typeof scanned.skills = [];
  for (const [source, entry] of scanned.skills) {
    options.signal?.throwIfAborted();
    if (isOutput(pathOf(source, entry))) continue;
    try {
      let listed = await openBundle(source, entry);
      if (isMainFile(entry.location)) {
        const locations = scanned.skills.flatMap(([from, { location }]) => (from === source ? location : []));
        listed = await withoutUnnamedSkills(listed, locations);
      }
      const files = new Map([...listed.files].filter(([path]) => !isOutput(join(pathOf(source, entry), '..', path))));
      // The digests are taken before the check, so that nothing which is saved after the check can be packed.
      const bundle = await pinBundle({ ...listed, files });
      opened.set(entry, { bundle, reading: readSkill(await bundle.read(MAIN_FILE), { folder: folderNameOf(entry) }) });
    } catch (error) {
      failures.set(entry, error);
    }
    const header = opened.get(entry)?.reading.header;
    const reason = isFixture(entry) ? 'fixture' : header && isInternal(header) && 'internal';
    if (reason) leftOut.push({ location: entry.location, reason });
    else skills.push([source, entry]);
  }

  const diagnostics = scanned.diagnostics.filter(({ path }) => !isOutput(path));
  const checked = await checkScanned({ skills, diagnostics }, sources[0]?.label ?? '.', options);
  const findings = checked.findings.filter(({ path }) => !isOutput(path)).map(raised);
  const known = new Set(findings.map(({ path, message }) => path + message));
  const isRefused = findings.some(({ severity }) => severity === 'error');
  const chosen: ChosenSkill[] = [];
  for (const [source, entry] of checked.skills) {
    if (failures.has(entry) && !isRefused) throw failures.get(entry);
    const { bundle, reading } = opened.get(entry) ?? {};
    if (!bundle || !reading?.header) continue;
    checkFileList([...bundle.files].map(([path, { size }]) => ({ path, size })));
    const own = packageFindings(reading, bundle, pathOf(source, entry), options);
    findings.push(...own.filter(({ path, message }) => !known.has(path + message)));
    chosen.push({ header: reading.header, bundle });
  }
  return { chosen, leftOut, findings };
}

/**
 * Turns a warning that must stop the packing into an error. A `secret` with no line is a whole file, which is withheld
 * anyway.
 */
function raised(finding: Finding): Finding {
  const isRefused = SPOILS_PACKAGE.includes(finding.code) || (finding.code === 'secret' && finding.line);
  return isRefused ? { ...finding, severity: 'error' } : finding;
}

/** The findings that matter only once a skill is packed on its own, under its name. */
function packageFindings(reading: Reading, bundle: Bundle, path: string, { ignore }: CheckOptions): Finding[] {
  const hint = "A package holds only the skill's folder, so move the file there.";
  const outside = missingFiles(reading, bundle, (each) => /^[./]+$/.test(each)).map((each) => ({ ...each, hint }));
  const findings = createJudge({ ignore })(outside, path, reading.text);
  const { name } = reading.header!;
  if (slugOf(name) === name) return findings;
  const fault = {
    code: 'invalid-name',
    severity: 'error' as const,
    message: `The name "${name}" cannot be that of a package.`,
    hint: 'Use at most 64 lowercase ASCII letters, digits and single inner hyphens.',
    ...fieldPosition(reading, 'name'),
  };
  return [...createJudge({})([fault], path, reading.text), ...findings];
}
