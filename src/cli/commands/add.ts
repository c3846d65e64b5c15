import type { Command } from 'commander';
import { SkillwayError } from '../../errors.ts';
import { addSkills } from '../../install/add.ts';
import { type EmbeddingsFlag, embeddingsOption } from '../embeddings.ts';
import { sayWhatFollows } from '../install/afterwards.ts';
import { confirm } from '../install/ask.ts';
import { type InstallFlags, perform, withDiff, withMerging } from '../install/options.ts';
import { collect, listOption } from '../options.ts';
import { say, showStatus } from '../output.ts';

interface AddFlags extends InstallFlags, EmbeddingsFlag {
  host?: string[];
  library?: boolean;
  exclude?: string[];
}

export function define(command: Command): void {
  withDiff(withMerging(command))
    .argument('<source>', "a folder, a git URL or page, owner/repo, a .zip or .skill package, or a server's URL")
    .argument('[skills...]', 'the skills to install (default: all; "skillway list --from SOURCE" shows them)')
    .option('--library', 'install into .agents/library, which costs no tokens until a skill is needed')
    .option('--exclude <glob>', 'with --library, leave out these skills, now and in updates; repeatable', collect)
    .addOption(listOption('--host <ids>', 'link for these (default: Claude Code, and others in use)', 'SKILLWAY_HOSTS'))
    .addOption(embeddingsOption())
    .action(async (source: string, skills: string[], options: AddFlags) => {
      const { host: hosts, library, exclude, prefer, diff } = options;
      if (exclude && (!library || skills.length > 0))
        throw new SkillwayError('usage', '--exclude is for a whole source that is added with --library.');
      if (library && command.getOptionValueSource('host') === 'cli')
        throw new SkillwayError('usage', '--host does not go with --library, which no host lists.');
      const approveFetch = (url: string): boolean | Promise<boolean> => {
        const canAsk = process.stdin.isTTY && process.stderr.isTTY;
        showStatus('');
        if (options.yes) say(`There is no folder ${source}, so ${url} is fetched.`);
        return options.yes ?? (canAsk === true && confirm(`There is no folder ${source}. Fetch ${url}?`));
      };
      await perform(
        options,
        (shared) => addSkills(source, { ...shared, approveFetch, skills, hosts, library, exclude, prefer, diff }),
        {
          afterwards: (report) => sayWhatFollows(report, options),
        },
      );
    });
}
