import type { Command } from 'commander';
import { updateSkills } from '../../install/update.ts';
import { type InstallFlags, perform, withDiff, withMerging } from '../install/options.ts';

export function define(command: Command): void {
  withDiff(withMerging(command))
    .argument('[skills...]', "skills, or sources' folders in the library (default: all)")
    .action((skills: string[], options: InstallFlags) =>
      perform(options, (shared) => updateSkills({ ...shared, skills, prefer: options.prefer, diff: options.diff })),
    );
}
