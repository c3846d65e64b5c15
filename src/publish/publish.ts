import { folderNameOf } from '../catalog/layout.ts';
import type { Finding } from '../check/finding.ts';
import { inBatches, missingBlobs, storeBlobs } from '../database/blobs.ts';
import { type Queryable, withDatabase } from '../database/database.ts';
import { labelOf } from '../database/url.ts';
import { carryVectors, storeVectors } from '../database/vectors.ts';
import { digestOfEntry, filesText } from '../database/versions.ts';
import { SkillwayError } from '../errors.ts';
import { type CheckedSkill, type Draft, draftOf } from './draft.ts';
import { addVersion, type PublishResult, type OwnedEntry, takeTurn } from './history.ts';
import { checkKeep } from './keep.ts';
import { adopt, refuseTakeover } from './ownership.ts';
import { publisherOf } from './publisher.ts';
import { type GatheredVectors, gatherVectors, modelOf, type PublishVectorOptions, textsOfFile } from './vectors.ts';

export interface WriteOptions {
  /** A `postgres://` URL. */
  to: string;
  /** The publisher's name. Default: the git remote and the folder's path in it; outside git, the folder's name. */
  as?: string;
  /** Afterwards, delete all but this many of the newest versions, and the files that only the others hold. */
  keep?: number;
  /** Kept with the version. */
  message?: string;
  /** Report what would happen, and store nothing. */
  dryRun?: boolean;
}

export interface PublishOptions extends WriteOptions, PublishVectorOptions {
  /** Remove the publisher's skills that the folder no longer has. Default: they stay. */
  prune?: boolean;
  /** Leave out the skills that have errors. One that is published already stays as it was, even with `prune`. */
  skipInvalid?: boolean;
  /** The codes of the check's rules to turn off. */
  ignore?: readonly string[];
  onProgress?: (progress: { step: 'reading' | 'storing'; done: number; total: number }) => void;
}

export interface Publication extends PublishResult {
  publisher: string;
  /** The skills that had no publisher, and now belong to this one. */
  adopted: string[];
  /** The skills with errors. */
  skipped: string[];
  /** The publisher's skills, and any without a publisher, that the folder does not have and that stay. */
  kept: string[];
  /** The kept skills that seem to have moved. The old copy stays beside the new one, and may keep its id. */
  moved: { from: string; to: string }[];
  /** The files that the database did not have yet, and their size before deflating. */
  stored: { files: number; bytes: number };
  /**
   * Only with a model. `stored` counts the vectors that were new to the database. Out of the `of` skills that need
   * vectors, `skills` have them all.
   */
  vectors?: { stored: number; skills: number; of: number };
}

export interface PublishReport {
  findings: Finding[];
  /** Absent when errors refused the publish. */
  published?: Publication;
}

/** Stores a folder's skills as the next version, whole or not at all. Once it resolves, the version is durable. */
export async function publish(folder: string, options: PublishOptions): Promise<PublishReport> {
  const { to, skipInvalid, ignore, keep, dryRun, onProgress } = options;
  checkKeep(keep);
  // A mistyped URL is refused before the long check.
  labelOf(to);
  // Not quoted back, since a URL in the folder's place may hold a password.
  if (folder.includes('://'))
    throw new SkillwayError('usage', 'Only a folder can be published.', { hint: 'The database goes after --to.' });
  const model = modelOf(options);

  const draft = await draftOf(folder, {
    ignore,
    onProgress: (done, total) => onProgress?.({ step: 'reading', done, total }),
  });
  const { findings, valid } = draft;
  const hasErrors = findings.some(({ severity }) => severity === 'error');
  if (valid.length === 0 || (hasErrors && !skipInvalid)) return { findings };

  const publisher = await publisherOf(folder, options.as);
  return withDatabase(to, async (database) => {
    const gathered = model && (await gatherVectors(database, valid, model, options));
    const store = (session: Queryable) => storeDraft(session, draft, gathered, { ...options, as: publisher });
    return { findings, published: await database.write(store, { dryRun }) };
  });
}

async function storeDraft(
  session: Queryable,
  { valid, invalid, isAtFault }: Draft,
  gathered: GatheredVectors | undefined,
  options: PublishOptions & { as: string },
): Promise<Publication> {
  const { as: publisher, prune, message, keep, dryRun } = options;
  const present = await takeTurn(session);
  const next = new Map(valid.map((skill) => [skill.location, entryOf(skill, publisher)]));
  const adopted = await adopt(session, present, [...next.values()]);
  const kept: string[] = [];
  for (const [location, entry] of present) {
    if (next.has(location)) continue;
    const [isOwn, hasErrors] = [entry.publisher === publisher, isAtFault(location)];
    if (prune && isOwn && !hasErrors) continue;
    next.set(location, entry);
    if ((isOwn || entry.publisher === null) && !hasErrors) kept.push(location);
  }
  await refuseTakeover(present, next, publisher);

  const differing = valid.filter(({ location }) => next.get(location)!.digest !== present.get(location)?.digest);
  const stored = await storeFiles(session, differing, options);
  if (!dryRun) {
    await carryVectors(session, differing.flatMap(textsOfFile));
    if (gathered) await storeVectors(session, gathered.model, gathered.texts, gathered.vectors);
  }
  const outcome = await addVersion(session, present, next, { publisher, message, keep });
  const moved = movesAmong(kept.sort(), outcome.added);
  const vectors = gathered && { stored: gathered.vectors.size, skills: gathered.complete, of: gathered.total };
  return { ...outcome, publisher, adopted, skipped: invalid, kept, moved, stored, ...(vectors && { vectors }) };
}

function entryOf({ location, bundle, name, provenance }: CheckedSkill, publisher: string): OwnedEntry {
  const files = filesText(bundle.files.values());
  return { location, digest: digestOfEntry({ files, provenance }), files, publisher, name: name ?? null, provenance };
}

function movesAmong(kept: string[], added: string[]): Publication['moved'] {
  const arrivals = new Map(added.map((location) => [folderNameOf({ location }), location]));
  return kept.flatMap((from) => {
    const to = arrivals.get(folderNameOf({ location: from }));
    return to ? [{ from, to }] : [];
  });
}

async function storeFiles(
  session: Queryable,
  skills: CheckedSkill[],
  { dryRun, onProgress }: PublishOptions,
): Promise<Publication['stored']> {
  const all = skills.flatMap(({ bundle }) => Array.from(bundle.files.values(), (file) => ({ ...file, bundle })));
  const missing = await missingBlobs(session, all);
  let done = 0;
  for (const batch of dryRun ? [] : inBatches(missing)) {
    const blobs = await Promise.all(
      batch.map(async ({ digest, path, bundle }) => ({ digest, bytes: await bundle.read(path) })),
    );
    await storeBlobs(session, blobs);
    onProgress?.({ step: 'storing', done: (done += batch.length), total: missing.length });
  }
  return { files: missing.length, bytes: missing.reduce((sum, { size }) => sum + size, 0) };
}
