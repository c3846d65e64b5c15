import { explain } from '../../errors.ts';
import { connectionsOf } from '../../install/connect/named-sources.ts';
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
  say(howHostsFindLibrary(options));
}

function howHostsFindLibrary({ user }: Options): string {
  const connections = connectionsOf(user ? undefined : '.');
  const command = `skillway connect${user ? ' --user' : ''}`;
  if (connections.length === 0) return `No host lists the library. "${command}" lets hosts find its skills.`;
  if (connections.some(({ hasLibrary }) => hasLibrary)) return 'The hosts that you connected find these skills.';
  // Under a name that is in use, `connect` would replace the sources that `--from` named.
  const name = connections.find(({ from }) => from.length === 0)?.name ?? 'library';
  const flag = name === 'skillway' ? '' : ` --name ${name}`;
  return `Your hosts are not connected to the library, and cannot find its skills until you run "${command}${flag}".`;
}
