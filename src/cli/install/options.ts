// What `add`, `install`, `update` and `remove` share.
import { type Command, Option } from 'commander';
import type { Side } from '../../install/merge-text.ts';
import type { Report } from '../../install/outcome.ts';
import type { JobOptions } from '../../install/run.ts';
import { ask } from './ask.ts';
import { exitCodeOf, printReport } from './report.ts';
import { switchOption } from '../options.ts';
import { printJson, showStatus } from '../output.ts';

export interface InstallFlags {
  user?: boolean;
  dryRun?: boolean;
  json?: boolean;
  yes?: boolean;
  prefer?: Side;
  diff?: boolean;
}

export function withPlace(command: Command): Command {
  return command
    .addOption(switchOption('--user', 'for this user, not for the project in the working folder', 'SKILLWAY_USER'))
    .option('--dry-run', 'report what would happen, and write nothing')
    .option('--json', 'print the report as JSON');
}

export function withMerging(command: Command): Command {
  const prefer = new Option('--prefer <side>', 'the side that wins a conflict').choices(['local', 'source']);
  return withPlace(command)
    .option('-y, --yes', 'consent to new or changed scripts, hooks, tool grants and text that deserves a look')
    .addOption(prefer.env('SKILLWAY_PREFER'));
}

export function withDiff(command: Command): Command {
  return command.option('--diff', 'show every change to every file; with --dry-run, before it is made');
}

interface Closing {
  /** What to say if there was no skill to work on. */
  ifEmpty?: string;
  afterwards?: (report: Report) => Promise<void>;
}

/** Runs the work with the user's answers, and reports on it. */
export async function perform(
  options: InstallFlags,
  work: (shared: JobOptions) => Promise<Report>,
  { ifEmpty, afterwards }: Closing = {},
): Promise<void> {
  const { user, dryRun, json, yes } = options;
  const canAsk = process.stdin.isTTY && process.stderr.isTTY && !dryRun && !json;
  const asked = new Set<string>();
  showStatus('Working…');
  const report = await work({
    user,
    dryRun,
    approve(question) {
      if (yes || !canAsk) return Boolean(yes);
      showStatus('');
      asked.add(question.name);
      return ask(question);
    },
    onProgress: ({ done, total }) => showStatus(`Writing skills: ${done} of ${total}`),
  }).finally(() => showStatus(''));
  if (json) printJson({ dryRun, ...report });
  else printReport(report, { dryRun, asked, ifEmpty });
  process.exitCode = exitCodeOf(report);
  await afterwards?.(report);
}
