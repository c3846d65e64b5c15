import type { Diagnostic } from '../errors.ts';
import type { Pace } from '../pace.ts';
import { createIndex, type IndexPart, type SearchIndex } from '../search/index.ts';
import { assignIds, type Claim } from './ids.ts';
import type { RecordedHeader } from './shard.ts';
import type { Shelf } from './shelf.ts';
import type { Skill } from './skill.ts';
import { type Entry, MAIN_FILE } from './source.ts';
import { skillUri } from './uri.ts';

/** A skill, and where to read it. */
export interface Holding {
  skill: Skill;
  entry: Entry;
  shelf: Shelf;
  /** What the last listing of its files left out. */
  fileDiagnostics?: Diagnostic[];
}

/** The whole catalog at one moment. A skill that has not changed is the same object in the next. */
export class Snapshot {
  /** Sorted by id. The index knows each by its place here. */
  readonly skills: readonly Skill[];
  readonly byId: ReadonlyMap<string, Holding>;
  readonly index: SearchIndex;
  readonly #diagnostics: Diagnostic[];
  #byName: Map<string, Holding[]> | undefined;

  constructor(byId: ReadonlyMap<string, Holding>, index: SearchIndex, diagnostics: Diagnostic[]) {
    this.skills = Array.from(byId.values(), (holding) => holding.skill);
    this.byId = byId;
    this.index = index;
    this.#diagnostics = diagnostics;
  }

  /** Sorted by path. */
  get diagnostics(): Diagnostic[] {
    const all = [...this.#diagnostics];
    for (const { fileDiagnostics = [] } of this.byId.values()) all.push(...fileDiagnostics);
    return all.sort((a, b) => (a.path < b.path ? -1 : a.path > b.path ? 1 : 0));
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

  /** The ids of the skills that came, went or changed since `before`. */
  changesSince(before: Snapshot): string[] {
    const ids = [];
    for (const [id, holding] of this.byId) if (before.byId.get(id) !== holding) ids.push(id);
    for (const id of before.byId.keys()) if (!this.byId.has(id)) ids.push(id);
    return ids;
  }
}

interface Loaded extends Claim {
  header: RecordedHeader;
  shelf: Shelf;
  part: IndexPart;
  doc: number;
}

export async function takeSnapshot(
  shelves: readonly Shelf[],
  before: Snapshot | undefined,
  pace: Pace,
): Promise<Snapshot> {
  const diagnostics = shelves.flatMap((shelf) => shelf.diagnostics);
  const parts: IndexPart[] = [];
  const loaded: Loaded[] = [];
  for (const [rank, shelf] of shelves.entries()) {
    for (const { records, entries, segment } of shelf.shards) {
      const part = { segment, ids: new Int32Array(records.length).fill(-1) };
      parts.push(part);
      for (let doc = 0; doc < records.length; doc++) {
        const entry = entries[doc];
        if (!entry) continue;
        const { header, diagnostics: faults } = records[doc];
        const path = entry.file ?? entry.location;
        for (const fault of faults) diagnostics.push({ ...fault, path });
        if (header) loaded.push({ name: header.name, entry, rank, path, header, shelf, part, doc });
        if (pace.due) await pace.rest();
      }
    }
  }

  const assigned = await assignIds(loaded, pace);
  const byId = new Map<string, Holding>();
  for (const id of [...assigned.byId.keys()].sort()) {
    const claim = assigned.byId.get(id)!;
    if (!claim.header.manualOnly && !claim.entry.unlisted) claim.part.ids[claim.doc] = byId.size;
    const held = before?.byId.get(id);
    byId.set(id, held && isUnchanged(held, claim) ? held : holdingOf(id, claim));
    if (pace.due) await pace.rest();
  }
  return new Snapshot(byId, createIndex(parts), diagnostics.concat(assigned.diagnostics));
}

function isUnchanged({ shelf, entry }: Holding, now: Loaded): boolean {
  return (
    shelf === now.shelf &&
    entry.version === now.entry.version &&
    entry.location === now.entry.location &&
    entry.file === now.entry.file
  );
}

function holdingOf(id: string, { header, entry, shelf, path }: Loaded): Holding {
  const { name, description, frontmatter, metadata, allowedTools, manualOnly } = header;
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
    manualOnly,
    ...(entry.unlisted && { unlisted: true }),
  };
  const { origin } = shelf.source;
  return { skill: origin ? { ...skill, origin, allowedTools: [] } : skill, entry, shelf };
}
