import { isShared } from '../../install/library/layout.ts';
import type { Outcome, Report, Status } from '../../install/outcome.ts';
import { formatCount } from '../../limits.ts';
import { colouredDiff } from '../check/terminal.ts';
import { colour, oneLine, print, say } from '../output.ts';
import { describe } from './describe.ts';

/** The statuses that are findings, each with what to do about it. */
const FINDINGS: Partial<Record<Status, string>> = {
  conflict: 'A skill with a conflict is as it was. Edit those places, or run again with --prefer local or source.',
  'needs-consent': 'A skill that needs consent is as it was. To give it, run again on a terminal or with --yes.',
  drifted: '"skillway install --force" puts back the locked files, and discards edits to them.',
  gone: '',
  refused: '',
  failed: '',
};

export function exitCodeOf({ skills, diagnostics }: Report): number {
  if (skills.some(({ status }) => status === 'failed')) return 2;
  return Number(skills.some(isFinding) || diagnostics.some(({ severity }) => severity === 'error'));
}

function isFinding({ status, warnings = [] }: Outcome): boolean {
  return status in FINDINGS || warnings.some(({ severity }) => severity === 'error');
}

interface PrintOptions {
  dryRun?: boolean;
  /** The skills that have been described already, in a question. */
  asked: Set<string>;
  ifEmpty?: string;
}

export function printReport(
  report: Report,
  { dryRun, asked, ifEmpty = 'The lock names no skills' }: PrintOptions,
): void {
  const { imported, diagnostics, skills } = report;
  if (imported) say(`Imported ${imported}, which is left as it is.`);
  for (const { path, message } of diagnostics) say(oneLine(`not installed: ${path}: ${message}`));

  const tally = new Map<Status, number>();
  const results: string[] = [];
  const findings: string[] = [];
  for (const outcome of skills) {
    const { name, status } = outcome;
    const isSkill = !isShared(name);
    if (isSkill || status in FINDINGS) tally.set(status, (tally.get(status) ?? 0) + 1);
    const title = `${name}${isSkill ? '' : ' (shared files)'}${outcome.movedTo ? `, now in ${outcome.movedTo}` : ''}`;
    if (outcome.diff && !asked.has(name)) print(colouredDiff(outcome.diff));
    if (status === 'unchanged' && !outcome.message && !outcome.warnings?.length) continue;
    const colours = colour(isFinding(outcome) ? process.stderr : process.stdout);
    const details = describe(asked.has(name) ? { ...outcome, powers: [], concerns: [] } : outcome, colours);
    const paint = status in FINDINGS ? colours.red : status === 'modified' ? colours.yellow : colours.green;
    (isFinding(outcome) ? findings : results).push([`${paint(status)} ${oneLine(title)}`, ...details].join('\n'));
  }
  if (results.length > 0) print(results.join('\n'));
  if (findings.length > 0) say(findings.join('\n'));

  const summary = Array.from(tally, ([status, times]) => `${formatCount(times)} ${status}`).join(', ');
  say(`${summary || ifEmpty}.${dryRun ? ' This was a dry run: nothing was written.' : ''}`);
  for (const status of tally.keys()) if (FINDINGS[status]) say(FINDINGS[status]);
  for (const notice of report.notices) say(oneLine(notice));
}
