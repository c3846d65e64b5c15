// Carries out a command's steps, in an order that may be cut short anywhere:
//   1. The ledger notes how to tell whether each folder has changed.
//   2. The lock says what is wanted. From here, `install` completes the work, as it would after a teammate's change.
//   3. Each folder is replaced, whole or not at all, and then linked or moved.
//   4. The lock takes back what failed, and the ledger says what is now there.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import pMap from 'p-map';
import { digestOf } from '../catalog/digest.ts';
import { type DraftFile, type ReplaceFolder, writing } from '../client/replace-folder.ts';
import { limits } from '../limits.ts';
import type { Installation } from './installation.ts';
import { prepareState, writeLedger } from './ledger.ts';
import { isInLibrary, isShared } from './library/layout.ts';
import { withDigest } from './line-endings.ts';
import { syncLinks } from './links.ts';
import { areSameFiles, type Followed, isSameEntry, isSameLock, type LockEntry, writeLock } from './lock.ts';
import { failure } from './outcome.ts';
import { moveInstalled, removeEmptyFolders } from './relocate.ts';
import { abandon, type FolderChange, fetchWrites, PARALLEL_SKILLS, pathsOf, type Step } from './step.ts';

export interface Writer {
  replace: ReplaceFolder;
  /** Gives a path in the staging area. */
  reserve: () => string;
}

/** For the native skills, and for the library if there is to be one. */
export interface Writers {
  native: Writer;
  library?: Writer;
}

export interface ApplyOptions {
  writers: Writers;
  /** Whether the lock must be written even if no step changes it. */
  isImported: boolean;
  onProgress?: (progress: { done: number; total: number }) => void;
}

/** A step that fails loses its change, and its outcome says why. */
export async function apply(installation: Installation, steps: Step[], options: ApplyOptions): Promise<void> {
  const { place, ledger } = installation;
  const saveLock = lockSaver(installation, options.isImported);
  const due = steps.filter(({ change }) => change && isDue(installation, change));
  if (due.length > 0) prepareState(place.state);
  const before = new Map(ledger);
  if (due.filter(({ change }) => notePending(installation, change!)).length > 0) writeLedger(place.ledgerFile, ledger);
  saveLock(steps);

  let done = 0;
  const carryOut = async (step: Step): Promise<void> => {
    const { name } = step.outcome;
    try {
      await changeFolder(installation, step, options);
      if (step.change!.wanted) hold(installation, name, step.change!.wanted.entry);
    } catch (error) {
      if (before.has(name)) ledger.set(name, before.get(name)!);
      else ledger.delete(name);
      abandon(step, failure(name, error));
    }
    options.onProgress?.({ done: ++done, total: due.length });
  };
  // Replacing a source's shared files swaps the folder that holds its skills, so that happens before or after them.
  const turnOf = ({ change }: Step): number =>
    isShared(change!.installed.name) ? (existsSync(change!.installed.local.path) ? 2 : 0) : 1;
  const turns = due.map(turnOf);
  for (const turn of [0, 1, 2])
    await pMap(
      due.filter((_, at) => turns[at] === turn),
      carryOut,
      { concurrency: PARALLEL_SKILLS },
    );
  const hasCopied = await syncLinks(installation, steps);
  for (const { change } of due) if (change && !change.wanted) release(installation, change);

  saveLock(steps, await moveInstalled(installation, steps));
  if (ledger.size === 0) return rmSync(place.state, { recursive: true, force: true });
  if (due.length > 0 || hasCopied) writeLedger(place.ledgerFile, ledger);
  if (due.length > 0) dropOriginals(installation);
}

function dropOriginals({ ledger, originals }: Installation): void {
  const entries = [...ledger.values()].flatMap(({ entry, pending }) => (pending ? [entry, pending.entry] : entry));
  originals.keepOnly(entries.flatMap(({ files }) => Array.from(files.values(), ({ digest }) => digest)));
}

function isDue({ ledger }: Installation, { installed, wanted, writes, removals, newName }: FolderChange): boolean {
  if (newName) return true;
  const held = ledger.get(installed.name);
  return (
    writes.length + removals.length > 0 || !wanted || Boolean(held?.pending) || !isSameEntry(held?.entry, wanted.entry)
  );
}

/** Returns a function that updates the lock to what the steps want. It writes only if the lock would change. */
function lockSaver(
  installation: Installation,
  isImported: boolean,
): (steps: Step[], moved?: Map<string, string>) => void {
  const { place, lock } = installation;
  const isNew = !isImported && !existsSync(place.lockFile);
  let saved = isImported ? undefined : lock;
  return (steps, moved) => {
    const skills = new Map(lock.skills);
    for (const { outcome, change } of steps.filter((step) => step.change)) {
      skills.delete(outcome.name);
      if (change!.wanted) skills.set(moved?.get(outcome.name) ?? outcome.name, change!.wanted.entry);
    }
    // A source is followed for as long as one of its skills is installed.
    const isInUse = ([folder, { source }]: [string, Followed]): boolean =>
      [...skills].some(
        ([name, entry]) => !isShared(name) && (name.startsWith(`${folder}/`) || entry.source === source),
      );
    const followed = new Map([...installation.followed].filter(isInUse));
    const next = { others: lock.others, skills, followed };
    if (saved && isSameLock(saved, next)) return;
    if (isNew && skills.size === 0) rmSync(place.lockFile, { force: true });
    else writeLock(place.lockFile, next);
    saved = next;
  };
}

/**
 * Records in the ledger how to tell whether a change took place. Returns false if that is not needed, because the
 * folder is new or stays at its version.
 */
function notePending({ ledger }: Installation, { installed, wanted, writes, removals }: FolderChange): boolean {
  const { name, base, local } = installed;
  if (!base || (wanted && areSameFiles(base.files, wanted.files))) return false;
  const results = [
    ...writes.map(({ path, bytes }) => ({ path, digest: bytes ? digestOf(bytes) : wanted!.files.get(path)!.digest })),
    ...removals.map((path) => ({ path, digest: undefined })),
  ];
  const proof = results.find(({ path, digest }) => local.digest(path) !== digest);
  ledger.set(name, { ...ledger.get(name), entry: base, pending: wanted && { entry: wanted.entry, proof } });
  return true;
}

async function changeFolder(installation: Installation, step: Step, { writers }: ApplyOptions): Promise<void> {
  const change = step.change!;
  const { installed, wanted, removals } = change;
  const { name, local } = installed;
  const { replace, reserve } = isInLibrary(name) ? writers.library! : writers.native;
  const files = await fetchWrites(step, async ({ path, executable, bytes: merged }, content): Promise<DraftFile> => {
    const draft = reserve();
    if (content instanceof Uint8Array) {
      writing(local.path, () => writeFileSync(draft, content, { flag: 'wx' }));
      if (!merged) installation.originals.put(wanted!.files.get(path)!.digest, content);
    } else await content(draft);
    return { path, executable, draft };
  });
  if (wanted) await keepOriginals(installation, change);
  if (pathsOf(change).length === 0) return;
  const dropped = new Set([...removals, ...local.emptyFolders.filter((path) => !wanted || wanted.files.has(path))]);
  replace(name.replace(/\/$/, ''), { files, seen: local.files, keep: (path) => !dropped.has(path) });
  if (!wanted) removeEmptyFolders(installation.place, local.path);
}

/** Keeps the originals of the files that were merged, or that the folder had already. */
async function keepOriginals(
  { originals }: Installation,
  { installed: { local }, wanted, writes }: FolderChange,
): Promise<void> {
  const { files, read, entry } = wanted!;
  const written = new Map(writes.map(({ path, bytes }) => [path, bytes]));
  for (const [path, { digest }] of files) {
    const merged = written.get(path);
    if (!merged && (written.has(path) || originals.has(digest))) continue;
    if (!local.isReadable(path) || local.files.get(path)!.size > limits.fileBytes) continue;
    let bytes = withDigest(merged ?? local.read(path), digest);
    // Fetch an edited file's original while the source still has it. With a locked commit, that can wait until a merge
    // needs it.
    if (!bytes && (merged || !entry.commit)) bytes = await read(path).catch(() => undefined);
    if (bytes) originals.put(digest, bytes);
  }
}

function hold({ ledger }: Installation, name: string, entry: LockEntry): void {
  ledger.set(name, { entry, copies: ledger.get(name)?.copies });
}

/** A folder that stays for the user's additions is remembered, so that the skill can be added to it again. */
function release({ ledger }: Installation, { installed: { name, local, base }, removals }: FolderChange): void {
  const entry = base ?? ledger.get(name)?.entry;
  if (entry && local.files.size > removals.length) ledger.set(name, { entry: { ...entry, files: new Map() } });
  else ledger.delete(name);
}
