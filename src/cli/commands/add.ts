import type { Command } from 'commander';
import { addSkills } from '../../install/add.ts';
import { type Options, perform, withDiff, withMerging } from '../install/options.ts';
import { listOption } from '../options.ts';

export function define(command: Command): void {
  withDiff(withMerging(command))
    .argument('<source>', "a folder, a git URL, github:owner/repo or a server's URL")
    .argument('[skills...]', 'the skills to install (default: all; "skillway list --from SOURCE" shows them)')
    .addOption(listOption('--host <ids>', 'link for these (default: Claude Code, and others in use)', 'SKILLWAY_HOSTS'))
    .action((source: string, skills: string[], { host, ...options }: Options & { host?: string[] }) =>
      perform(options, (shared) =>
        addSkills(source, { ...shared, skills, hosts: host, prefer: options.prefer, diff: options.diff }),
      ),
    );
}
