import { folderNameOf } from '../catalog/layout.ts';
import type { Finding } from '../check/finding.ts';
import { inBatches, missingBlobs, storeBlobs } from '../database/blobs.ts';
import { inTransaction, type Session } from '../database/database.ts';
import { labelOf } from '../database/url.ts';
import { SkillwayError } from '../errors.ts';
import { describeSkill, type DraftSkill, draftOf } from './draft.ts';
import { addVersion, type Outcome, takeTurn } from './history.ts';

export interface WriteOptions {
  /** A `postgres://` URL. */
  to: string;
  /** Kept with the version. */
  message?: string;
  /** Report what would happen, and store nothing. */
  dryRun?: boolean;
}

export interface PublishOptions extends WriteOptions {
  /** Remove the published skills that the folder no longer has. Default: they stay. */
  prune?: boolean;
  /** Leave out the skills that have errors. One that is published already stays as it was, even with `prune`. */
  skipInvalid?: boolean;
  /** The codes of the check's rules to turn off. */
  ignore?: readonly string[];
  onProgress?: (progress: { step: 'checking' | 'reading' | 'storing'; done: number; total: number }) => void;
}

export interface Publication extends Outcome {
  /** The skills with errors. */
  skipped: string[];
  /** The published skills that the folder does not have, and that stay. */
  kept: string[];
  /** The kept skills that seem to have moved. The old copy stays beside the new one, and may keep its id. */
  moved: { from: string; to: string }[];
  /** The files that the database did not have yet, and their size before deflating. */
  stored: { files: number; bytes: number };
}

export interface PublishReport {
  findings: Finding[];
  /** Absent when errors refused the publish. */
  published?: Publication;
}

/** Stores a folder's skills as the next version, whole or not at all. Once it resolves, the version is durable. */
export async function publish(folder: string, options: PublishOptions): Promise<PublishReport> {
  const { to, prune, skipInvalid, ignore, dryRun, onProgress } = options;
  // A mistyped URL is refused before the long check.
  labelOf(to);
  // Not quoted back, since a URL in the folder's place may hold a password.
  if (folder.includes('://'))
    throw new SkillwayError('usage', 'Only a folder can be published.', { hint: 'The database goes after --to.' });

  const { source, findings, valid, invalid, isAtFault } = await draftOf(folder, {
    ignore,
    onProgress: ({ found, checked }) => onProgress?.({ step: 'checking', done: checked, total: found }),
  });
  const hasErrors = findings.some(({ severity }) => severity === 'error');
  if (valid.length === 0 || (hasErrors && !skipInvalid)) return { findings };

  const skills: DraftSkill[] = [];
  for (const entry of valid) {
    skills.push(await describeSkill(source, entry));
    onProgress?.({ step: 'reading', done: skills.length, total: valid.length });
  }

  async function store(session: Session): Promise<Publication> {
    const present = await takeTurn(session);
    const next = new Map(skills.map(({ row }) => [row.location, row]));
    const staying = [...present.keys()].filter((at) => !next.has(at) && (!prune || isAtFault(at)));
    for (const location of staying) next.set(location, present.get(location)!);

    const differing = skills.filter(({ row }) => row.digest !== present.get(row.location)?.digest);
    const stored = await storeFiles(session, differing, options);
    const outcome = await addVersion(session, present, next, { message: options.message });
    const kept = staying.filter((at) => !isAtFault(at)).sort();
    return { ...outcome, skipped: invalid, kept, moved: movesAmong(kept, outcome.added), stored };
  }
  return { findings, published: await inTransaction(to, store, { dryRun }) };
}

function movesAmong(kept: string[], added: string[]): Publication['moved'] {
  const arrivals = new Map(added.map((location) => [folderNameOf({ location }), location]));
  return kept.flatMap((from) => {
    const to = arrivals.get(folderNameOf({ location: from }));
    return to ? [{ from, to }] : [];
  });
}

async function storeFiles(
  session: Session,
  skills: DraftSkill[],
  { dryRun, onProgress }: PublishOptions,
): Promise<Publication['stored']> {
  const all = skills.flatMap(({ files }) => files);
  const missing = await missingBlobs(session, all);
  let done = 0;
  for (const batch of dryRun ? [] : inBatches(missing)) {
    const blobs = await Promise.all(batch.map(async ({ digest, read }) => ({ digest, bytes: await read() })));
    await storeBlobs(session, blobs);
    onProgress?.({ step: 'storing', done: (done += batch.length), total: missing.length });
  }
  return { files: missing.length, bytes: missing.reduce((sum, { size }) => sum + size, 0) };
}
