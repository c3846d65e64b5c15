import type { Diagnostic } from '../errors.ts';
import { isPointer } from '../hosts/index.ts';
import type { Pace } from '../pace.ts';
import { createIndex, type IndexPart, type SearchIndex } from '../search/index.ts';
import { assignIds, type Claim } from './ids.ts';
import type { RecordedHeader } from './shard.ts';
import type { Shelf } from './shelf.ts';
import type { Skill } from './skill.ts';
import { type Entry, MAIN_FILE } from './source.ts';
import { skillUri } from './uri.ts';
import { isSearched } from './visibility.ts';

/** A skill, and where to read it. */
export interface Holding {
  readonly skill: Skill;
  readonly entry: Entry;
  readonly shelf: Shelf;
}

/** The whole catalog at one moment. A skill that has not changed is the same object in the next. */
export class Snapshot {
  /** Sorted by id. The index knows each by its place here. */
  readonly skills: readonly Skill[];
  readonly byId: ReadonlyMap<string, Holding>;
  readonly index: SearchIndex;
  readonly diagnostics: readonly Diagnostic[];
  #byName: Map<string, Holding[]> | undefined;

  constructor(byId: ReadonlyMap<string, Holding>, index: SearchIndex, diagnostics: Diagnostic[]) {
    this.skills = Array.from(byId.values(), (holding) => holding.skill);
    this.byId = byId;
    this.index = index;
    this.diagnostics = diagnostics;
  }

  /** The skills with this name as written, the one with the bare id first. */
  named(name: string): Holding[] {
    if (!this.#byName) {
      this.#byName = new Map();
      for (const holding of this.byId.values()) {
        if (holding.skill.name === holding.skill.id) continue;
        const key = holding.skill.name.normalize();
        const namesakes = this.#byName.get(key) ?? [];
        this.#byName.set(key, namesakes);
        namesakes[holding.skill.id.includes('/') ? 'push' : 'unshift'](holding);
      }
    }
    return this.#byName.get(name.normalize()) ?? [];
  }
}

interface Loaded extends Claim {
  header: RecordedHeader;
  shelf: Shelf;
  part: IndexPart;
  doc: number;
  /** What had its id in the snapshot before. */
  held: Holding | undefined;
}

/** Also gives the ids of the skills that came, went or changed since `before`. */
export async function takeSnapshot(
  shelves: readonly Shelf[],
  before: Snapshot | undefined,
  pace: Pace,
): Promise<{ snapshot: Snapshot; changes: string[] }> {
  const diagnostics = shelves.flatMap((shelf) => shelf.diagnostics);
  const parts: IndexPart[] = [];
  const loaded: Loaded[] = [];
  for (const [rank, shelf] of shelves.entries()) {
    const { source } = shelf;
    for (const { records, entries, segment } of shelf.shards) {
      const part = { segment, ids: new Int32Array(records.length).fill(-1) };
      parts.push(part);
      for (let doc = 0; doc < records.length; doc++) {
        const entry = entries[doc];
        if (!entry) continue;
        const { header, diagnostics: faults } = records[doc];
        const path = entry.file ?? entry.location;
        for (const fault of faults) diagnostics.push({ ...fault, path });
        // Leave out the pointer skill, which only leads back to this catalog.
        if (header && !isPointer(header))
          loaded.push({ name: header.name, entry, rank, path, header, source, shelf, part, doc, held: undefined });
        if (pace.due) await pace.rest();
      }
    }
  }

  const assigned = await assignIds(loaded, pace);
  const { kept, added, gone } = await compare(assigned.byId, before, pace);
  const byId = new Map<string, Holding>();
  const changes: string[] = [];
  for (let [old, fresh] = [0, 0]; old < kept.length || fresh < added.length;) {
    const isAdded = old === kept.length || (fresh < added.length && added[fresh] < kept[old].held!.skill.id);
    const claim = isAdded ? assigned.byId.get(added[fresh])! : kept[old++];
    const id = isAdded ? added[fresh++] : claim.held!.skill.id;
    const copyOf = assigned.originals.get(claim);
    const isSame = claim.held && isUnchanged(claim.held, claim) && claim.held.skill.copyOf === copyOf;
    const holding = isSame ? claim.held! : holdingOf(id, claim, copyOf);
    if (isSearched(holding.skill)) claim.part.ids[claim.doc] = byId.size;
    if (before && holding !== claim.held) changes.push(id);
    byId.set(id, holding);
    if (pace.due) await pace.rest();
  }
  const snapshot = new Snapshot(byId, createIndex(parts), diagnostics.concat(assigned.diagnostics));
  return { snapshot, changes: changes.concat(gone) };
}

/** Each list is in the order of ids. Only new ones are sorted, since a sort cannot pause for requests. */
async function compare(
  claims: ReadonlyMap<string, Loaded>,
  before: Snapshot | undefined,
  pace: Pace,
): Promise<{ kept: Loaded[]; added: string[]; gone: string[] }> {
  const kept: Loaded[] = [];
  const added: string[] = [];
  const gone: string[] = [];
  for (const [id, held] of before?.byId ?? []) {
    const claim = claims.get(id);
    if (claim) kept.push(Object.assign(claim, { held }));
    else gone.push(id);
    if (pace.due) await pace.rest();
  }
  claims.forEach(({ held }, id) => held ?? added.push(id));
  return { kept, added: added.sort(), gone };
}

function isUnchanged({ shelf, entry }: Holding, now: Loaded): boolean {
  return (
    shelf === now.shelf &&
    entry.version === now.entry.version &&
    entry.location === now.entry.location &&
    entry.file === now.entry.file &&
    entry.plugin?.name === now.entry.plugin?.name
  );
}

function holdingOf(id: string, { header, entry, shelf, path }: Loaded, copyOf: string | undefined): Holding {
  const { name, description, frontmatter, metadata, allowedTools } = header;
  const { location } = entry;
  const skill: Skill = {
    id,
    name,
    description,
    uri: skillUri(id, MAIN_FILE),
    path,
    location,
    frontmatter,
    metadata,
    allowedTools,
    manualOnly: header.manualOnly || entry.manualOnly === true,
    ...(entry.unlisted && { unlisted: true }),
    ...(copyOf && { copyOf }),
    ...(entry.plugin && { plugin: entry.plugin }),
  };
  const { origin } = shelf.source;
  return { skill: origin ? { ...skill, origin, allowedTools: [] } : skill, entry, shelf };
}
