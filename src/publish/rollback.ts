import { inTransaction, type Session } from '../database/database.ts';
import { SkillwayError } from '../errors.ts';
import { addVersion, entriesOf, type Outcome, readVersions, takeTurn, type Version } from './history.ts';
import type { WriteOptions } from './publish.ts';

export interface RollbackOptions extends WriteOptions {
  /** A number, or at least 8 digits of a digest. Default: the version before the one in service. */
  version?: number | string;
}

/** Puts an earlier version's skills back in service, as a new version: history is only ever added to. */
export function rollBack({ to, version, message, dryRun }: RollbackOptions): Promise<Outcome> {
  async function restore(session: Session): Promise<Outcome> {
    const present = await takeTurn(session);
    const versions = await readVersions(session);
    const restores = version === undefined ? previous(versions) : named(versions, String(version));
    return addVersion(session, present, await entriesOf(session, restores), { message, restores });
  }
  return inTransaction(to, restore, { dryRun });
}

/** The newest first. */
export function listVersions(url: string): Promise<Version[]> {
  return inTransaction(url, readVersions, { dryRun: true });
}

/** Counts back from the version that a rollback restored, so that a second rollback does not undo the first. */
function previous(versions: Version[]): number {
  let number = versions.length;
  for (const version of versions) if (version.number === number && version.restores) number = version.restores;
  if (number > 1) return number - 1;
  throw new SkillwayError('version-not-found', 'There is no earlier version to roll back to.');
}

function named(versions: Version[], name: string): number {
  const digits = /^(?:sha256:)?([0-9a-f]{8,64})$/.exec(name.toLowerCase())?.[1];
  const found = versions.filter(({ number, digest }) =>
    digits ? digest.startsWith(`sha256:${digits}`) : String(number) === name,
  );
  if (new Set(found.map(({ digest }) => digest)).size === 1) return found.at(-1)!.number;
  throw new SkillwayError('version-not-found', 'That names no single version.', {
    hint: 'Give a number or a digest that "skillway publish --list" shows.',
  });
}
