import { readFileSync } from 'node:fs';
import { folderNameOf } from '../catalog/layout.ts';
import type { CheckResult } from '../check/check-skill.ts';
import type { CheckReport } from '../check/check-sources.ts';
import type { CheckOptions, Finding } from '../check/finding.ts';
import { fixText } from '../check/fix-text.ts';
import { explain, SkillwayError } from '../errors.ts';
import { readSkill } from '../format/read-skill.ts';
import { checkFolders } from './check-folders.ts';
import { foldersOf, useSources } from './check-skills.ts';
import { encodeLike, replaceFile } from './replace-file.ts';
import { unifiedDiff } from './unified-diff.ts';

export interface FixOptions extends CheckOptions {
  /** Works out the fixes and writes nothing. */
  dryRun?: boolean;
}

export interface Fix {
  path: string;
  /** The code of each finding that was mended. */
  codes: string[];
  /** Empty when only the encoding changed. */
  diff: string;
}

export interface FixReport extends CheckReport {
  fixes: Fix[];
}

/**
 * Fixes the faults that can be fixed without changing a value, and reports the findings that remain on disk.
 *
 * @example
 * const { fixes, findings } = await fixSkills('./skills', { dryRun: true });
 */
export async function fixSkills(paths: string | readonly string[], options: FixOptions = {}): Promise<FixReport> {
  const folders = await useSources(paths, async (sources) => foldersOf(sources));
  if (!folders) {
    const hint = 'Clone or unpack the source, and fix that copy.';
    throw new SkillwayError('bad-source', 'Only skills in a folder on this machine can be fixed.', { hint });
  }
  // A strict check stops at a header's first fault, so use the default rules, which see everything that can be fixed.
  const verdicts = new Map<string, CheckResult>();
  const before = await checkFolders(folders, { ...options, strict: false }, verdicts);
  const fixes: Fix[] = [];
  const failures: Finding[] = [];
  for (const path of new Set(before.findings.filter(({ fixable }) => fixable).map((finding) => finding.path))) {
    options.signal?.throwIfAborted();
    try {
      fixes.push(fixFile(path, options));
      verdicts.delete(path);
    } catch (error) {
      const message = `The fix cannot be saved: ${explain(error)}`;
      failures.push({
        code: 'unwritable',
        severity: 'error',
        message,
        path,
        hint: 'Check its permissions.',
        fixable: false,
      });
    }
  }
  const isCurrent = !options.strict && (fixes.length === 0 || options.dryRun);
  const { skills, findings } = isCurrent
    ? before
    : await checkFolders(folders, options, options.strict ? undefined : verdicts);
  return { skills, findings: [...findings, ...failures], fixes };
}

function fixFile(path: string, { ignore = [], dryRun }: FixOptions): Fix {
  const bytes = readFileSync(path);
  const reading = readSkill(bytes, { folder: folderNameOf({ file: path, location: path }) });
  const { text, mended } = fixText(reading, (code) => !ignore.includes(code));
  const dropsMark = mended.some(({ edits }) => edits?.length === 0);
  if (!dryRun) replaceFile(path, bytes, dropsMark ? Buffer.from(text) : encodeLike(bytes, text));
  return { path, codes: mended.map(({ code }) => code), diff: unifiedDiff(path, reading.text, text) };
}
