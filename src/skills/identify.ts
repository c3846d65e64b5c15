import { isInternal } from '../catalog/copies.ts';
import { assignIds, type Claim, slugOf } from '../catalog/ids.ts';
import { folderNameOf, isMainFile } from '../catalog/layout.ts';
import type { Skill } from '../catalog/skill.ts';
import { type Entry, MAIN_FILE, type Source } from '../catalog/source.ts';
import { detach } from '../check/finding.ts';
import { type Diagnostic, explain } from '../errors.ts';
import { readSkill } from '../format/read-skill.ts';
import { limits } from '../limits.ts';
import { Pace } from '../pace.ts';

export interface Identity extends Pick<Skill, 'id' | 'name' | 'location' | 'copyOf' | 'plugin'> {
  /** The skill has `metadata.internal: true`, so it is meant only for people who work on its repository. */
  isInternal?: boolean;
}

export interface Identities {
  byLocation: Map<string, Identity>;
  /** Why an entry could not be loaded as a skill. The path is the entry's location. */
  faults: Diagnostic[];
}

/** The ids that a catalog would give the entries, without the cost of its search index. */
export async function identify(source: Source, entries: Entry[]): Promise<Identities> {
  const previews = await source.preview?.(entries);
  const faults: Diagnostic[] = [];
  const claims: (Claim & Pick<Identity, 'isInternal'>)[] = [];
  for (const [at, entry] of entries.entries()) {
    const path = entry.location;
    try {
      const bytes = previews?.[at] ?? (await source.read(entry, MAIN_FILE, { maxBytes: limits.mainFileBytes })).bytes;
      const { header, diagnostics } = readSkill(bytes, { folder: folderNameOf(entry) });
      if (header) {
        const [name, description] = [detach(header.name), detach(header.description)];
        claims.push({ name, entry, rank: 0, path, header: { description }, source, isInternal: isInternal(header) });
      } else faults.push({ ...diagnostics.find(({ severity }) => severity === 'error')!, path });
    } catch (error) {
      faults.push({ code: 'unreadable', severity: 'error', message: explain(error), path });
    }
  }
  const { byId, originals } = await assignIds(claims, new Pace());
  const identities = Array.from(byId, ([id, claim]): [string, Identity] => {
    const { name, path, entry, isInternal } = claim;
    return [path, { id, name, location: path, copyOf: originals.get(claim), plugin: entry.plugin, isInternal }];
  });
  return { byLocation: new Map(identities), faults };
}

/**
 * Finds a skill by id without reading the whole source. This works if the skill's folder is named for its id, as most
 * are, because only a skill at the root or in a folder with the same slug could take that id from it. For any other id,
 * it returns undefined.
 */
export function folderFinder(
  source: Source,
  entries: Entry[],
  counts = (_entry: Entry) => true,
): (id: string) => Promise<Identity | undefined> {
  const bySlug = new Map<string | undefined, Entry[]>();
  for (const entry of entries) {
    const slug = slugOf(folderNameOf(entry) ?? '');
    if (!bySlug.get(slug)?.push(entry)) bySlug.set(slug, [entry]);
  }
  const atRoot = entries.filter(({ location }) => isMainFile(location));
  return async (id) => {
    if (!bySlug.has(id)) return undefined;
    const rivals = [...new Set([...atRoot, ...bySlug.get(id)!])].filter(counts);
    const { byLocation } = await identify(source, rivals);
    const holder = rivals.find(({ location }) => byLocation.get(location)?.id === id);
    return holder && folderNameOf(holder) === id ? byLocation.get(holder.location) : undefined;
  };
}
