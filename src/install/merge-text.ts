import { diffArrays } from 'diff';
import { diff3Merge } from 'node-diff3';
import { bytesAsText } from './line-endings.ts';

/** A merge takes quadratic time in the number of differing lines, so a long file may differ only in part. */
const mergeLimits = { lines: 100_000, freelyChangedLines: 10_000, changedLines: 2000 };

const BYTE_ORDER_MARK = '\xef\xbb\xbf';

export type Side = 'local' | 'source';

export interface MergedText {
  bytes: Uint8Array;
  /** Where both sides changed the same lines: the first of each run, in the local file, counted from 1. */
  conflicts: number[];
}

/**
 * Lines are compared without their endings, and the result gets the local file's endings. Returns undefined past the
 * limits.
 */
export function mergeText(
  versions: Record<Side | 'base', Uint8Array>,
  prefer: Side | undefined,
): MergedText | undefined {
  const [base, local, source] = [versions.base, versions.local, versions.source].map(split);
  if (![local, source].every(({ lines }) => isWithinLimits(base.lines, lines))) return undefined;
  const conflicts: number[] = [];
  const lines = diff3Merge(local.lines, base.lines, source.lines).flatMap(({ ok, conflict }) => {
    if (!conflict) return ok;
    if (!prefer) conflicts.push(conflict.aIndex + 1);
    return prefer === 'source' ? conflict.b : conflict.a;
  });
  const merged = <Key extends 'mark' | 'isEnded'>(key: Key) => (local[key] === base[key] ? source : local)[key];
  const text = merged('mark') + lines.join(local.ending) + (merged('isEnded') ? local.ending : '');
  return { bytes: Buffer.from(text, 'latin1'), conflicts };
}

function split(bytes: Uint8Array): { mark: string; lines: string[]; ending: string; isEnded: boolean } {
  const text = bytesAsText(bytes);
  const mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  const lines = text.slice(mark.length).split(/\r?\n/, mergeLimits.lines + 2);
  const isEnded = text.endsWith('\n');
  if (lines.at(-1) === '') lines.pop();
  return { mark, lines, ending: /\r?\n/.exec(text)?.[0] ?? '\n', isEnded };
}

function isWithinLimits(base: string[], changed: string[]): boolean {
  const length = Math.max(base.length, changed.length);
  if (length <= mergeLimits.freelyChangedLines) return true;
  return length <= mergeLimits.lines && Boolean(diffArrays(base, changed, { maxEditLength: mergeLimits.changedLines }));
}
