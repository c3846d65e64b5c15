import { type Command, Option } from 'commander';
import { newSkill } from '../../authoring/new-skill.ts';
import { nearPath, print, printJson, say } from '../output.ts';

interface Options {
  dir: string;
  description?: string;
  dryRun?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument('<name>', 'lowercase letters, digits and hyphens')
    .addOption(new Option('--dir <folder>', 'where to put it').env('SKILLWAY_DIR').default('skills'))
    .option('--description <text>', 'what the skill does and when to use it')
    .option('--dry-run', 'name the files and write nothing')
    .option('--json', 'print the folder and the files as JSON')
    .action((name: string, { dir, description, dryRun, json }: Options) => {
      const skill = newSkill(name, { parent: dir, description, dryRun });
      if (json) return printJson(skill);
      for (const path of Object.keys(skill.files)) print(`${dryRun ? 'Would write' : 'Wrote'} ${nearPath(path)}`);
      if (!dryRun) say('Fill them in, then run "skillway check" and "skillway test".');
    });
}
