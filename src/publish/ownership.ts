import { assignIds } from '../catalog/ids.ts';
import { folderNameOf } from '../catalog/layout.ts';
import type { Queryable } from '../database/database.ts';
import { SkillwayError } from '../errors.ts';
import { Pace } from '../pace.ts';
import type { Entries, OwnedEntry } from './history.ts';

const MOST_NAMED = 10;

/** Takes over the unowned skills that the publisher has, with their history. Gives their locations. */
export async function adopt(session: Queryable, present: Entries, own: OwnedEntry[]): Promise<string[]> {
  const adopted = own.filter(({ location }) => present.get(location)?.publisher === null);
  await session.query(
    `update skillway.entries set publisher = given.publisher, name = given.name
     from json_to_recordset($1) as given (location text, publisher text, name text)
     where entries.location = given.location and entries.publisher is null`,
    [JSON.stringify(adopted, ['location', 'publisher', 'name'])],
  );
  for (const { location, publisher, name } of adopted)
    present.set(location, { ...present.get(location)!, publisher, name });
  return adopted.map(({ location }) => location).sort();
}

/** Fails if the `next` version gives the publisher a path or an id that another publisher's skill has now. */
export async function refuseTakeover(present: Entries, next: Entries, publisher: string | null): Promise<void> {
  const isOthers = (entry: OwnedEntry): boolean => entry.publisher !== null && entry.publisher !== publisher;
  const others = [...present.values()].filter(isOthers);
  if (others.length === 0) return;
  const taken = new Set(others.filter(({ location }) => next.get(location)?.publisher === publisher));
  const idsAfter = await idsOf(next);
  for (const [id, entry] of await idsOf(present))
    if (isOthers(entry) && idsAfter.get(id)?.publisher === publisher) taken.add(entry);
  if (taken.size === 0) return;

  const named = Array.from(taken, (entry) => `${entry.location} of "${entry.publisher}"`).slice(0, MOST_NAMED);
  const more = taken.size > MOST_NAMED ? ` and ${taken.size - MOST_NAMED} more` : '';
  throw new SkillwayError(
    'skill-owned',
    `Nothing was published: "${publisher}" would replace ${named.join(', ')}${more}.`,
    {
      hint: 'Rename your skill and its folder, or have its owner remove theirs. If you are the owner, pass that name to --as.',
    },
  );
}

async function idsOf(entries: Entries): Promise<Map<string, OwnedEntry>> {
  const claims = Array.from(entries.values(), (entry) => ({
    name: entry.name ?? folderNameOf(entry) ?? '',
    entry: { ...entry, version: entry.digest },
    rank: 0,
    path: entry.location,
  }));
  const { byId } = await assignIds(claims, new Pace());
  return new Map(Array.from(byId, ([id, { path }]) => [id, entries.get(path)!]));
}
