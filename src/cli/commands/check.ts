import { type Command, Option } from 'commander';
import { checkSkills } from '../../authoring/check-skills.ts';
import { type FixOptions, type FixReport, fixSkills } from '../../authoring/fix-skills.ts';
import { asGithub } from '../check/github.ts';
import { asSarif } from '../check/sarif.ts';
import { colouredDiff } from '../check/terminal.ts';
import { asText, summary } from '../check/text.ts';
import { listOption } from '../options.ts';
import { print, printJson, say, showStatus } from '../output.ts';
import { resolveSources } from '../resolve-sources.ts';

interface Options extends FixOptions {
  fix?: boolean;
  json?: boolean;
  quiet?: boolean;
  user?: boolean;
  format: 'text' | 'json' | 'github' | 'sarif';
}

export function define(command: Command): void {
  command
    .argument('[source...]', "a main file, a folder or a URL (default: the project's skill folders, else this one)")
    .option('--user', "add the hosts' folders for this user")
    .option('--strict', 'apply the specification to the letter, in place of the default rules')
    .addOption(listOption('--hosts <ids>', 'say what these hosts do, such as codex,copilot', 'SKILLWAY_HOSTS'))
    .addOption(listOption('--ignore <codes>', 'turn these rules off', 'SKILLWAY_IGNORE'))
    .option('--fix', 'mend what can be mended without changing a value')
    .option('--dry-run', 'with --fix, show the changes and write nothing')
    .option('--quiet', 'leave out warnings')
    .addOption(
      new Option('--format <format>', 'how to print').choices(['text', 'json', 'github', 'sarif']).default('text'),
    )
    .option('--json', 'the same as --format json')
    .action(async (paths: string[], options: Options) => {
      const report = await run(pathsToCheck(paths, options), options);
      const errors = report.findings.filter(({ severity }) => severity === 'error');
      show(report, options.quiet ? errors : report.findings, options);
      if (errors.length > 0) process.exitCode = 1;
    });
}

function pathsToCheck(given: string[], { user }: Options): string[] {
  const paths = resolveSources(given, { user, ownOnly: true });
  return paths.length > 0 ? paths : ['.'];
}

async function run(paths: string[], options: Options): Promise<FixReport> {
  const onProgress: Options['onProgress'] = ({ found, checked }) => {
    if (found > 1000) showStatus(`Checking skills: ${checked} of ${found}`);
  };
  try {
    if (!options.fix) return { ...(await checkSkills(paths, { ...options, onProgress })), fixes: [] };
    return await fixSkills(paths, { ...options, onProgress });
  } finally {
    showStatus('');
  }
}

function show(report: FixReport, findings: FixReport['findings'], { format, json, dryRun }: Options): void {
  if (json || format === 'json') return printJson({ ...report, findings });
  if (format === 'sarif') return printJson(asSarif(findings));
  if (findings.length > 0) print(format === 'github' ? asGithub(findings) : asText(findings));
  for (const { diff } of report.fixes) if (dryRun && diff && format === 'text') print(`${colouredDiff(diff)}\n`);
  say(summary(report, dryRun));
}
