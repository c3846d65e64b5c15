import { type Command, Option } from 'commander';
import { SkillwayError } from '../../errors.ts';
import { moveToLibrary } from '../../install/library/move-in.ts';
import { moveToNative } from '../../install/library/move-out.ts';
import { type EmbeddingsFlag, embeddingsOption } from '../embeddings.ts';
import { sayWhatFollows } from '../install/afterwards.ts';
import { type InstallFlags, perform, withPlace } from '../install/options.ts';

export function define(command: Command): void {
  withPlace(command)
    .argument(
      '[skills...]',
      'the skills to move (default: all that need no host, or with --native, all that were moved)',
    )
    .addOption(
      new Option('--library', "from the hosts' folders to .agents/library, which no host lists").conflicts('native'),
    )
    .option('--native', "from the library to the hosts' folders")
    .addOption(embeddingsOption())
    .action((skills: string[], options: InstallFlags & EmbeddingsFlag & { library?: boolean; native?: boolean }) => {
      if (!options.library && !options.native)
        throw new SkillwayError('usage', 'Say where the skills are to go: --library or --native.');
      const move = options.library ? moveToLibrary : moveToNative;
      return perform(options, (shared) => move({ ...shared, skills }), {
        ifEmpty: 'There are no skills to move',
        afterwards: (report) => sayWhatFollows(report, options),
      });
    });
}
