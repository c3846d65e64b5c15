import type { Command } from 'commander';
import { hasNativeRuntime } from '../../embeddings/index.ts';
import { SkillwayError } from '../../errors.ts';
import { useCatalog, withSources } from '../catalog.ts';
import { type SourceOptions } from '../resolve-sources.ts';
import { type EmbeddingsFlag, embeddingsOption, onRequest, progressDisplay, sayNotice } from '../embeddings.ts';
import { count, oneLine, print, printJson, showStatus } from '../output.ts';

interface Options extends SourceOptions, EmbeddingsFlag {
  dryRun?: boolean;
  json?: boolean;
}

const LONG_BUILD_SECONDS = 45;
const FASTER_RUNTIME =
  'This build would be several times as fast with the native runtime: install onnxruntime-node beside skillway, ' +
  'with "npm install --ignore-scripts onnxruntime-node" (add -g if skillway is global). Stopping now loses nothing.';

export function define(command: Command): void {
  withSources(command)
    .addOption(embeddingsOption())
    .option('--dry-run', 'only say how many skills lack their vectors')
    .option('--json', 'print JSON')
    .action(embed);
}

async function embed(options: Options): Promise<void> {
  if (options.cache === false) throw new SkillwayError('usage', 'Vectors are kept in the cache, so drop --no-cache.');
  await useCatalog(
    options,
    async (skills) => {
      const { usesProvider, why } = skills.searchMode;
      let mayAdvise = !usesProvider && !hasNativeRuntime();
      const advise = (secondsLeft: number): void => {
        if (!mayAdvise || secondsLeft < LONG_BUILD_SECONDS) return;
        mayAdvise = false;
        sayNotice(FASTER_RUNTIME);
      };
      let cached: number | undefined;
      const show = progressDisplay(advise);
      if (!options.dryRun || why === 'off') {
        await skills
          .embed({
            onProgress(progress) {
              if (progress.step === 'build') cached ??= skills.searchMode.embedded;
              show(progress);
            },
          })
          .finally(() => showStatus(''));
      }

      const { model, settings, error, embedded = 0, total = 0 } = skills.searchMode;
      if (error) throw new SkillwayError('embedding-model-unusable', error);
      const built = embedded - (cached ?? embedded);
      if (options.json) return printJson({ model, settings, total, embedded, built });
      const withModel = oneLine(`${model}${settings ? ` (${settings})` : ''}`);
      if (options.dryRun)
        return print(`Would embed ${total - embedded} of ${count(total, 'skill')} with ${withModel}.`);
      print(`Embedded ${count(built, 'skill')} with ${withModel}; ${embedded - built} came from the cache.`);
    },
    onRequest(options),
  );
}
