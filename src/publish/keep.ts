import { type Queryable, withDatabase } from '../database/database.ts';
import { SkillwayError } from '../errors.ts';
import { type Dropped, keepNewest, takeTurn } from './history.ts';

/** Deletes all but the newest `keep` versions, whoever published them, without publishing anything. */
export async function dropVersions({
  to,
  keep,
  dryRun,
}: {
  to: string;
  keep: number;
  dryRun?: boolean;
}): Promise<Dropped> {
  checkKeep(keep);
  async function drop(session: Queryable): Promise<Dropped> {
    await takeTurn(session);
    return keepNewest(session, keep);
  }
  return withDatabase(to, (database) => database.write(drop, { dryRun }));
}

export function checkKeep(keep: number | undefined): void {
  if (keep !== undefined && !(Number.isSafeInteger(keep) && keep >= 1))
    throw new SkillwayError('usage', 'The number of versions to keep must be a whole number from 1.');
}
