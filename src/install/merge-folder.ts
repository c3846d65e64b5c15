// The three-way merge of a skill: the version that was installed, the folder as it is, and the version that is wanted.
import type { Bundle } from '../catalog/bundle.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import type { NewFile } from '../client/replace-folder.ts';
import { foldPath } from '../client/safe-paths.ts';
import { governs, guardIgnored, isIgnoreFile } from './ignored-files.ts';
import { isBinary } from './line-endings.ts';
import type { LocalFolder } from './local-folder.ts';
import { isSameFile } from './lock.ts';
import type { Side } from './merge-text.ts';

const REASONS = {
  lines: 'changed both here and in the source',
  binary: 'changed both here and in the source, and is not text',
  'too-long': 'changed both here and in the source, and is too long to merge',
  'no-base': 'changed both here and in the source, and the version that was installed can no longer be had',
  header: 'changed both here and in the source, and the two headers do not make one',
  'both-added': 'differs from the source, and was not installed from it',
  'deleted-here': 'deleted here, but changed in the source',
  'deleted-in-source': 'edited here, but deleted in the source',
  'in-the-way': 'stands where the source now has a file or folder: move it',
  exposed: 'would no longer be hidden from git by the .gitignore: move it',
};

/** An ignored folder may hold thousands. */
const EXPOSED_SHOWN = 10;

export interface Conflict {
  path: string;
  /** In the local file. */
  line?: number;
  kind: keyof typeof REASONS;
  message: string;
}

/** A file to write. Without `bytes`, it is the wanted version's. */
export interface Write extends Omit<NewFile, 'bytes'> {
  bytes?: Uint8Array;
}

export interface Merge {
  writes: Write[];
  removals: string[];
  conflicts: Conflict[];
}

export interface MergeInput {
  base: Bundle;
  local: LocalFolder;
  wanted: Bundle;
  /** The side that wins a conflict. Default: none. */
  prefer?: Side;
}

export async function mergeFolder(input: MergeInput): Promise<Merge> {
  const { base, wanted } = input;
  const merge: Merge = { writes: [], removals: [], conflicts: [] };
  for (const path of new Set([...base.files.keys(), ...wanted.files.keys()])) {
    if (!isSameFile(base.files.get(path), wanted.files.get(path))) await mergeFile(path, input, merge);
  }
  await keepHidden(input, merge);
  checkForRoom(input, merge);
  return merge;
}

async function mergeFile(path: string, input: MergeInput, merge: Merge): Promise<void> {
  const { local, prefer } = input;
  const [before, after] = [input.base.files.get(path), input.wanted.files.get(path)];
  const executable = after?.executable === before?.executable ? undefined : after?.executable;
  const takeSource = (): void => {
    if (after) merge.writes.push({ path, executable });
    else merge.removals.push(path);
  };
  const dispute = (kind: Conflict['kind']): void => {
    if (prefer === 'source') takeSource();
    else if (!prefer) merge.conflicts.push(conflictAt(path, kind));
  };

  if (!local.files.has(path)) {
    if (!after || after.digest === before?.digest) return;
    if (before && prefer !== 'source') return dispute('deleted-here');
    return void merge.writes.push({ path, executable: after.executable });
  }
  if (after && (after.digest === before?.digest || local.holds(path, after.digest))) {
    const needsMode = executable !== undefined && local.isExecutable(path) === !executable && local.isReadable(path);
    if (needsMode) merge.writes.push({ path, bytes: local.read(path), executable });
    return;
  }
  if (!before) return dispute('both-added');
  if (local.holds(path, before.digest)) return takeSource();
  if (!after) return dispute('deleted-in-source');

  const merged = await mergeContent(path, input);
  if (typeof merged === 'string') dispute(merged);
  else if (Array.isArray(merged)) merge.conflicts.push(...merged.map((line) => conflictAt(path, 'lines', line)));
  else merge.writes.push({ path, bytes: merged, executable });
}

/** The merged bytes, the lines that conflict, or why the file cannot be merged by its lines. */
async function mergeContent(path: string, input: MergeInput): Promise<Uint8Array | number[] | Conflict['kind']> {
  if (!input.local.isReadable(path)) return 'binary';
  const [local, source] = [input.local.read(path), await input.wanted.read(path)];
  if (isBinary(local) || isBinary(source)) return 'binary';
  const base = await input.base.read(path).catch(() => undefined);
  if (!base) return 'no-base';
  const merged = (await import('./merge-text.ts')).mergeText({ base, local, source }, input.prefer);
  if (!merged) return 'too-long';
  if (merged.conflicts.length > 0) return merged.conflicts;
  return path === MAIN_FILE && (await hasNewFault(merged.bytes, [local, source])) ? 'header' : merged.bytes;
}

/** Two changes that touch different lines can still break a header, as when both add one field. */
async function hasNewFault(merged: Uint8Array, sides: Uint8Array[]): Promise<boolean> {
  const { readSkill } = await import('../format/read-skill.ts');
  const codesOf = (bytes: Uint8Array): string[] => readSkill(bytes).diagnostics.map(({ code }) => code);
  const known = sides.flatMap(codesOf);
  return codesOf(merged).some((code) => !known.includes(code));
}

/** A `.gitignore` that hides a local file is not removed, and is replaced only by one that hides it too. */
async function keepHidden({ local, wanted, prefer }: MergeInput, merge: Merge): Promise<void> {
  if (local.files.size === 0) return;
  const written: NewFile[] = [];
  for (const { path, bytes } of merge.writes) {
    if (isIgnoreFile(path)) written.push({ path, bytes: bytes ?? (await wanted.read(path)) });
  }
  const { removals, exposed } = guardIgnored(local, merge.removals, written, wanted.files);
  merge.removals = removals;
  if (prefer === 'local') merge.writes = merge.writes.filter(({ path }) => !governs(path, exposed));
  else merge.conflicts.push(...exposed.slice(0, EXPOSED_SHOWN).map((path) => conflictAt(path, 'exposed')));
}

/** Finds the local files that a new one would clash with, here or where letter case is ignored. */
function checkForRoom({ local, prefer }: MergeInput, merge: Merge): void {
  if (local.files.size === 0 || merge.writes.length === 0) return;
  const removed = new Set(merge.removals);
  const staying = [...local.files.keys()].filter((path) => !removed.has(path));
  const files = new Map(staying.map((path) => [foldPath(path), path]));
  const folders = new Map(staying.flatMap((path) => foldersAbove(path).map((folder) => [folder, path] as const)));
  merge.writes = merge.writes.filter(({ path }) => {
    if (local.files.has(path)) return true;
    const steps = [foldPath(path), ...foldersAbove(path)];
    const obstacle = folders.get(steps[0]) ?? steps.map((step) => files.get(step)).find(Boolean);
    const isNews = obstacle && prefer !== 'local' && !merge.conflicts.some((known) => known.path === obstacle);
    if (isNews) merge.conflicts.push(conflictAt(obstacle, 'in-the-way'));
    return !obstacle;
  });
}

function foldersAbove(path: string): string[] {
  const folded = foldPath(path);
  return Array.from(folded.matchAll(/\//g), ({ index }) => folded.slice(0, index));
}

function conflictAt(path: string, kind: Conflict['kind'], line?: number): Conflict {
  return { path, line, kind, message: REASONS[kind] };
}
