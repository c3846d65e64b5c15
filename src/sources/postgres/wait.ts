import { setTimeout } from 'node:timers/promises';
import { Database } from '../../database/database.ts';
import { DatabaseDown } from '../../database/failure.ts';
import type { SkillwayError } from '../../errors.ts';

const RETRY_MS = 500;

/**
 * Resolves once the database answers. Rejects for a failure that will not pass by itself, such as a wrong password.
 * `onDown` is called once if there is a wait, and may throw to refuse it.
 */
export async function waitForDatabase(
  url: string,
  onDown: (reason: SkillwayError) => void,
  signal: AbortSignal,
): Promise<void> {
  const database = new Database(url);
  const close = (): void => void database.close();
  signal.addEventListener('abort', close);
  try {
    for (let attempt = 0; ; attempt++) {
      const failure = await database.hasSchema().then(
        () => undefined,
        (error: unknown) => error,
      );
      signal.throwIfAborted();
      if (!failure) return;
      if (!(failure instanceof DatabaseDown)) throw failure;
      if (attempt === 0) onDown(failure);
      await setTimeout(RETRY_MS, undefined, { signal });
    }
  } finally {
    signal.removeEventListener('abort', close);
    close();
  }
}
