import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { type PackOptions, type PackReport, packSkills } from '../../authoring/pack/pack-skills.ts';
import { MAIN_FILE } from '../../catalog/source.ts';
import { asText } from '../check/text.ts';
import { listOption } from '../options.ts';
import { count, nearPath, oneLine, print, printJson, say } from '../output.ts';

const LEFT_OUT_AS = { internal: 'it is marked as internal', fixture: 'it is a test fixture' };

export function define(command: Command): void {
  command
    .argument('[source...]', 'a main file, a folder or a URL (default: this folder if it is a skill, else skills)')
    .option('--out <folder>', 'where to write (default: packed)')
    .option('--name <name>', "of the Claude Code marketplace and its plugin (default: this folder's name)")
    .option('--owner <name>', 'who publishes the marketplace (default: its name)')
    .addOption(listOption('--ignore <codes>', 'turn these rules of "check" off', 'SKILLWAY_IGNORE'))
    .option('--dry-run', 'check and build, but write nothing')
    .option('--json', 'print the report as JSON')
    .action(async (given: string[], options: PackOptions & { json?: boolean }) => {
      // The hosts' folders are not a default, since other people's skills are installed there.
      const sources = given.length > 0 ? given : existsSync(MAIN_FILE) ? '.' : 'skills';
      const report = await packSkills(sources, options);
      if (options.json) printJson(report);
      else show(report, options);
      if (!report.ok) process.exitCode = 1;
    });
}

function show({ ok, out, name, skills, leftOut, findings }: PackReport, { dryRun }: PackOptions): void {
  if (findings.length > 0) say(asText(findings));
  for (const { location, reason } of leftOut) say(`Left out ${oneLine(location)}, as ${LEFT_OUT_AS[reason]}.`);
  if (!ok)
    return say(
      `Nothing was packed: ${count(findings.filter(({ severity }) => severity === 'error').length, 'error')}.`,
    );
  for (const { zip, digest } of skills) print(`${zip}  ${digest}`);
  say(
    `${dryRun ? 'Would pack' : 'Packed'} ${count(skills.length, 'skill')} into ${nearPath(out)}, with a web index and the Claude Code marketplace "${name}".`,
  );
}
