import { isManualBy, POLICY_FILE } from '../../catalog/policy-file.ts';
import type { Provenance } from '../../catalog/provenance.ts';
import { type Entry, MAIN_FILE, type SkillFile } from '../../catalog/source.ts';
import { fetchBlobs, inBatches, inflateBlob } from '../../database/blobs.ts';
import type { Queryable } from '../../database/database.ts';
import type { EntryRow } from '../../database/versions.ts';
import { limits } from '../../limits.ts';
import { Pace } from '../../pace.ts';

/** Once a replica holds this much of supporting files, deflated, it leaves the others in the database. */
const MOST_HELD_BYTES = 256 * 1024 * 1024;

export interface StoredFile extends SkillFile {
  /** Set once the replica holds the file. */
  deflated?: Buffer;
}

/** An entry that carries its files, so a snapshot can read its own version for as long as anyone holds it. */
export class StoredSkill implements Entry {
  readonly location: string;
  readonly version: string;
  readonly provenance: Provenance | undefined;
  manualOnly?: boolean;
  /** Private, since an entry's fields are copied to the indexing workers. Parsed when first needed. */
  #files: StoredFile[] | string;

  constructor({ location, digest, files, provenance }: EntryRow) {
    this.provenance = provenance ?? undefined;
    this.location = location;
    this.version = digest;
    this.#files = files;
  }

  get digest(): string {
    return this.version;
  }

  get files(): StoredFile[] {
    return typeof this.#files === 'string' ? (this.#files = JSON.parse(this.#files) as StoredFile[]) : this.#files;
  }

  get main(): StoredFile {
    return this.find(MAIN_FILE)!;
  }

  /** Most skills have none, and their lists stay unparsed. */
  get policy(): StoredFile | undefined {
    return typeof this.#files === 'string' && !this.#files.includes(POLICY_FILE) ? undefined : this.find(POLICY_FILE);
  }

  find(path: string): StoredFile | undefined {
    return this.files.find((file) => file.path === path);
  }

  /** Takes over the files that an earlier version of the skill holds, where they have not changed. */
  inherit(earlier: StoredSkill): void {
    const held = new Map(earlier.files.map(({ digest, deflated }) => [digest, deflated]));
    for (const file of this.files) file.deflated = held.get(file.digest);
  }
}

/** Fetches those of the files that are not held yet, while there is room. */
export async function hold(session: Queryable, files: StoredFile[], room = Infinity): Promise<void> {
  for (const batch of inBatches(files.filter((file) => !file.deflated))) {
    if (room <= 0) return;
    for (const [at, deflated] of (await fetchBlobs(session, batch)).entries()) {
      batch[at].deflated = deflated;
      room -= deflated.length;
    }
  }
}

/** Sets `manualOnly` on the skills that have a policy file. */
export async function readPolicies(session: Queryable, skills: StoredSkill[]): Promise<void> {
  const withPolicy = skills.filter(({ policy }) => policy && policy.size <= limits.frontmatterBytes);
  await hold(
    session,
    withPolicy.map(({ policy }) => policy!),
  );
  const pace = new Pace();
  for (const skill of withPolicy) {
    skill.manualOnly = await isManualBy(skill.policy, async ({ deflated, size }) => inflateBlob(deflated!, size));
    if (pace.due) await pace.rest();
  }
}

/**
 * Fetches a version's files so that it can be served during an outage: main files first, then the others, smallest
 * first.
 */
export async function holdSkills(session: Queryable, skills: Iterable<StoredSkill>): Promise<void> {
  const pace = new Pace();
  const [mains, others]: StoredFile[][] = [[], []];
  let room = MOST_HELD_BYTES;
  for (const { files } of skills) {
    for (const file of files) {
      if (file.path === MAIN_FILE) mains.push(file);
      else if (file.deflated) room -= file.deflated.length;
      else if (file.size <= limits.fileBytes) others.push(file);
    }
    if (pace.due) await pace.rest();
  }
  await hold(session, mains);
  await hold(
    session,
    others.sort((a, b) => a.size - b.size),
    room,
  );
}
