import type { Command } from 'commander';
import { addSkills } from '../../install/add.ts';
import { collect } from '../catalog.ts';
import { type Options, perform, withMerging } from '../install/options.ts';

export function define(command: Command): void {
  withMerging(command)
    .argument('<source>', "a folder, a git URL, github:owner/repo or a server's URL")
    .argument('[skills...]', 'the skills to install (default: all; "skillway list --from SOURCE" shows them)')
    .option('--host <host>', 'link for this host; repeatable (default: Claude Code, and others in use here)', collect)
    .action((source: string, skills: string[], { host, ...options }: Options & { host?: string[] }) =>
      perform(options, (shared) => addSkills(source, { ...shared, skills, hosts: host, prefer: options.prefer })),
    );
}
