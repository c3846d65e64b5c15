import { type Queryable, withDatabase } from '../database/database.ts';
import { SkillwayError } from '../errors.ts';
import { addVersion, entriesOf, type PublishResult, readVersions, takeTurn, type Version } from './history.ts';
import { checkKeep } from './keep.ts';
import { refuseTakeover } from './ownership.ts';
import type { WriteOptions } from './publish.ts';
import { checkedName, publisherOf } from './publisher.ts';

export interface RollbackOptions extends WriteOptions {
  /** A number, or at least 8 digits of a digest. Default: the version before the publisher's last change. */
  version?: number | string;
  /** Names the publisher in place of `as`, as publishing this folder would. */
  folder?: string;
}

/** Puts one publisher's skills back as an earlier version had them. That makes a new version, so it can be undone. */
export async function rollBack(options: RollbackOptions): Promise<PublishResult> {
  const { to, as, folder, version, message, keep, dryRun } = options;
  checkKeep(keep);
  const given = folder ? await publisherOf(folder, as) : as === undefined ? as : checkedName(as);
  async function restore(session: Queryable): Promise<PublishResult> {
    const present = await takeTurn(session);
    const publisher = await whosePart(session, given);
    const versions = await readVersions(session);
    const restores =
      version === undefined
        ? previous(versions, await changesOf(session, publisher))
        : named(versions, String(version));
    const next = new Map([...present].filter(([, entry]) => entry.publisher !== publisher));
    for (const [location, entry] of await entriesOf(session, restores))
      if (entry.publisher === publisher) next.set(location, entry);
    await refuseTakeover(present, next, publisher);
    return addVersion(session, present, next, { publisher, message, restores, keep });
  }
  return withDatabase(to, (database) => database.write(restore, { dryRun }));
}

/** The newest first. */
export function listVersions(url: string): Promise<Version[]> {
  return withDatabase(url, async (database) => ((await database.hasSchema()) ? readVersions(database) : []));
}

/** The publisher that was named, or else the only one. Null stands for the skills of a database that has none yet. */
async function whosePart(session: Queryable, given: string | undefined): Promise<string | null> {
  const rows = await session.query(
    'select distinct publisher from skillway.entries where publisher is not null order by 1',
  );
  const known: string[] = rows.map(({ publisher }) => publisher);
  if (given === undefined ? known.length <= 1 : known.includes(given)) return given ?? known[0] ?? null;
  const message = given ? `"${given}" has published nothing here.` : 'Several publishers share this database.';
  const names = known.map((name) => `"${name}"`).join(', ');
  const hint = names ? `Pass one of these to --as: ${names}.` : 'No skill has an owner yet, so give no name or folder.';
  throw new SkillwayError('unknown-publisher', message, { hint });
}

/** The numbers of the versions that changed the publisher's part. */
async function changesOf(session: Queryable, publisher: string | null): Promise<Set<number>> {
  const rows = await session.query(
    'select distinct unnest(array[since, until]) as number from skillway.entries where publisher is not distinct from $1',
    [publisher],
  );
  return new Set(rows.map(({ number }) => number));
}

/** Counts back from the version that a rollback restored, so that a second rollback does not undo the first. */
function previous(versions: Version[], changes: Set<number>): number {
  let newest = Infinity;
  for (const { number, restores } of versions.slice(0, -1)) {
    if (number > newest || !changes.has(number)) continue;
    if (!restores) return number - 1;
    newest = restores;
  }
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
