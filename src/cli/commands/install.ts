import type { Command } from 'commander';
import { SkillwayError } from '../../errors.ts';
import { installSkills } from '../../install/install.ts';
import { type InstallFlags, perform, withMerging } from '../install/options.ts';
import { switchOption } from '../options.ts';

export function define(command: Command): void {
  withMerging(command)
    .addOption(
      switchOption('--frozen', 'fail if anything differs from the lock, and never write it', 'SKILLWAY_FROZEN'),
    )
    .option('--force', 'discard local edits to the locked files; added files stay')
    .allowExcessArguments()
    .action((options: InstallFlags & { frozen?: boolean; force?: boolean }) => {
      if (command.args.length > 0)
        throw new SkillwayError('usage', '"install" takes no source or skill.', { hint: 'Use "skillway add SOURCE".' });
      const { frozen, force, prefer } = options;
      return perform(options, (shared) => installSkills({ ...shared, frozen, force, prefer }));
    });
}
