// Changes to a skill's files, as a unified diff.
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import type { StructuredPatchHunk } from 'diff';
import type { Bundle, BundleFile } from '../catalog/bundle.ts';
import { digestOf } from '../catalog/digest.ts';
import { limits } from '../limits.ts';
import { isBinary } from './line-endings.ts';
import type { LocalFolder } from './local-folder.ts';
import { isSameFile } from './lock.ts';
import type { Merge } from './merge-folder.ts';

/** Past this many added and removed lines, finding the shortest diff takes too long. */
const MOST_EDITS = 2000;

/** What a merge would do to the folder, as it is with its local edits. */
export function diffOfMerge(name: string, local: LocalFolder, merge: Merge, wanted: Bundle): Promise<string> {
  const [before, after] = [new Map<string, BundleFile>(), new Map<string, BundleFile>()];
  const merged = new Map(merge.writes.map(({ path, bytes }) => [path, bytes]));
  for (const path of [...merged.keys(), ...merge.removals].filter((each) => local.isReadable(each))) {
    const executable = local.isExecutable(path) ?? wanted.files.get(path)?.executable ?? false;
    before.set(path, { digest: local.digest(path)!, executable, size: local.files.get(path)!.size });
  }
  for (const { path, bytes, executable = before.get(path)?.executable ?? false } of merge.writes) {
    const content = bytes ? { digest: digestOf(bytes), size: bytes.length } : wanted.files.get(path)!;
    after.set(path, { ...content, executable });
  }
  return diffOfBundles(
    name,
    { files: before, read: async (path) => local.read(path) },
    { files: after, read: async (path) => merged.get(path) ?? wanted.read(path) },
  );
}

/** In git's format, with the paths under the skill's `name`. A file that is binary or very large is only named. */
export async function diffOfBundles(name: string, before: Bundle, after: Bundle): Promise<string> {
  const lines: string[][] = [];
  for (const path of [...new Set([...before.files.keys(), ...after.files.keys()])].sort()) {
    const [was, is] = [before.files.get(path), after.files.get(path)];
    if (isSameFile(was, is)) continue;
    const [a, b] = ['a', 'b'].map((side) => `${side}/${name}/${path}`);
    lines.push([`diff --git ${a} ${b}`, ...modeLines(was, is)]);
    if (was?.digest === is?.digest) continue;
    const [from, to] = [was ? a : '/dev/null', is ? b : '/dev/null'];
    const [old, text] = [await shownText(before, path), await shownText(after, path)];
    if (text === undefined || (old === undefined && !text)) lines.push([`Binary files ${from} and ${to} differ`]);
    else {
      const hunks = await linesChanged(old ?? '', text);
      if (hunks.length > 0) lines.push([`--- ${from}`, `+++ ${to}`]);
      for (const hunk of hunks) lines.push([headOf(hunk)], hunk.lines);
    }
  }
  return lines.map((some) => `${some.join('\n')}\n`).join('');
}

function modeLines(was?: BundleFile, is?: BundleFile): string[] {
  const [old, mode] = [was, is].map((file) => (file?.executable ? '100755' : '100644'));
  if (!was || !is) return [was ? `deleted file mode ${old}` : `new file mode ${mode}`];
  return old === mode ? [] : [`old mode ${old}`, `new mode ${mode}`];
}

/** A side with no lines is placed after the line before it. */
function headOf({ oldStart, oldLines, newStart, newLines }: StructuredPatchHunk): string {
  const range = (start: number, count: number): string => `${count > 0 ? start : start - 1},${count}`;
  return `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`;
}

/** Empty for an absent file, and undefined for one that cannot be shown. A zero byte does not hide Markdown. */
export async function shownText({ files, read }: Bundle, path: string): Promise<string | undefined> {
  const file = files.get(path);
  if (!file) return '';
  if ((file.size ?? 0) > limits.fileBytes) return undefined;
  const bytes = await read(path);
  const encoding = getBOMEncoding(bytes);
  if (!encoding && isBinary(bytes) && !/\.md$/i.test(path)) return undefined;
  return new TextDecoder(encoding ?? 'utf-8').decode(bytes);
}

/** Line endings do not count. Texts that have little in common are shown as one replaced by the other. */
export async function linesChanged(before: string, after: string): Promise<StructuredPatchHunk[]> {
  const { structuredPatch } = await import('diff');
  const options = { context: 2, maxEditLength: MOST_EDITS, stripTrailingCr: true };
  const hunks = structuredPatch('', '', before, after, '', '', options)?.hunks;
  if (hunks) return hunks;
  const [old, lines] = [before, after].map((text) => (text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : []));
  const all = [...old.map((line) => `-${line}`), ...lines.map((line) => `+${line}`)];
  return [{ oldStart: 1, oldLines: old.length, newStart: 1, newLines: lines.length, lines: all }];
}
