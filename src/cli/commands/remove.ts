import type { Command } from 'commander';
import { removeSkills } from '../../install/remove.ts';
import { type InstallFlags, perform, withPlace } from '../install/options.ts';

export function define(command: Command): void {
  withPlace(command)
    .argument('<skills...>', "skills, or sources' folders in the library")
    .option('--force', 'also where they have local edits; added files stay')
    .action((skills: string[], { force, ...options }: InstallFlags & { force?: boolean }) =>
      perform({ ...options, yes: force }, (shared) => removeSkills(skills, shared)),
    );
}
