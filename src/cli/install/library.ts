import { explain } from '../../errors.ts';
import { type EmbeddingsFlag, embedIfQuick, onRequest } from '../embeddings.ts';
import { oneLine, say } from '../output.ts';

const LONGEST_BUILD_SECONDS = 120;

/** Builds the vectors of a library that has grown, if that is quick, and says how its skills reach a model. */
export async function prepareLibrary(options: EmbeddingsFlag & { user?: boolean }): Promise<void> {
  const { defaultSources, openSkills, userSources } = await import('../../skills/index.ts');
  try {
    const skills = await openSkills(options.user ? userSources() : defaultSources(), onRequest(options));
    await embedIfQuick(skills, LONGEST_BUILD_SECONDS).finally(() => skills.close());
  } catch (error) {
    // The skills are installed all the same.
    say(oneLine(`warning: No vectors were built. ${explain(error)}`));
  }
  say(`No host lists the library. "skillway connect${options.user ? ' --user' : ''}" lets hosts find its skills.`);
}
