import { explain } from '../../errors.ts';
import type { Report } from '../../install/outcome.ts';
import { type EmbeddingsFlag, embedIfQuick, onRequest } from '../embeddings.ts';
import { oneLine, say } from '../output.ts';

const LONGEST_BUILD_SECONDS = 120;

interface Options extends EmbeddingsFlag {
  library?: boolean;
  user?: boolean;
  dryRun?: boolean;
}

/**
 * Runs after skills were added or moved. It prepares the library for search, or warns if hosts now have too many skills
 * to list.
 */
export async function sayWhatFollows({ skills }: Report, options: Options): Promise<void> {
  if (options.dryRun || skills.every(({ status }) => status === 'failed' || status === 'refused')) return;
  if (!options.library) return (await import('../crowding.ts')).warnOfCrowding(options);
  const { defaultSources, openSkills, userSources } = await import('../../skills/index.ts');
  try {
    const catalog = await openSkills(options.user ? userSources() : defaultSources(), onRequest(options));
    await embedIfQuick(catalog, LONGEST_BUILD_SECONDS).finally(() => catalog.close());
  } catch (error) {
    // The skills are installed even though this step failed.
    say(oneLine(`warning: No vectors were built. ${explain(error)}`));
  }
  say(`No host lists the library. "skillway connect${options.user ? ' --user' : ''}" lets hosts find its skills.`);
}
