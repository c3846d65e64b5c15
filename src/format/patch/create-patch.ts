import { limits } from '../../limits.ts';
import { diffSkillContent, type SkillDiffSegment } from './diff.ts';
import { matchesOf } from './matches.ts';
import type { SkillPatch, SkillPatchOperation } from './types.ts';

export interface SkillPatchCreateOptions {
  /** Unchanged lines on each side of a change. More are added where the target would be ambiguous. Default: 2. */
  contextLines?: number;
}

/** Where this much context is still ambiguous, the operation names its occurrence instead. */
const MOST_ADDED_CONTEXT = 32;

/** Whole lines, each with its line break. `start` is in the text as the earlier hunks leave it. */
interface Hunk {
  start: number;
  removed: number;
  added: number;
}

/**
 * A patch of `replace` operations that turns one text into the other.
 *
 * @example
 * const patch = createSkillPatch(text, text.replace('twice a day', 'every hour'));
 */
export function createSkillPatch(
  oldContent: string,
  newContent: string,
  { contextLines = 2 }: SkillPatchCreateOptions = {},
): SkillPatch {
  const context = Math.max(0, Math.floor(contextLines) || 0);
  const { segments } = diffSkillContent(oldContent, newContent);
  let hunks = hunksOf(segments, context);
  for (let gap = context + 1; hunks.length > limits.patchOperations; gap *= 2) hunks = hunksOf(segments, gap);

  // With a line break after the last line too, the ends of the text are no special case.
  const wanted = `${newContent}\n`;
  let text = `${oldContent}\n`;
  const operations = hunks.map(({ start, removed, added }) => {
    const lines = wanted.slice(start, start + added);
    const operation = replacement(text, start, start + removed, lines, context);
    text = text.slice(0, start) + lines + text.slice(start + removed);
    return operation;
  });
  return { version: 1, operations };
}

/** Changes at most `gap` lines apart make one hunk. */
function hunksOf(segments: SkillDiffSegment[], gap: number): Hunk[] {
  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  let offset = 0;
  for (const [index, { type, lines }] of segments.entries()) {
    const length = lines.reduce((sum, line) => sum + line.length + 1, 0);
    if (type !== 'equal' && !open) hunks.push((open = { start: offset, removed: 0, added: 0 }));
    if (type === 'equal' && (lines.length > gap || index === segments.length - 1)) open = undefined;
    if (open && type !== 'insert') open.removed += length;
    if (open && type !== 'delete') open.added += length;
    if (type !== 'delete') offset += length;
  }
  return hunks;
}

function replacement(text: string, start: number, end: number, lines: string, context: number): SkillPatchOperation {
  const content = text.slice(0, -1);
  let repeating: (() => SkillPatchOperation) | undefined;
  for (let width = context; ; width = width * 2 || 1) {
    let [from, to] = [start, end];
    for (let line = 0; line < width && from > 0; line++) from = from > 1 ? text.lastIndexOf('\n', from - 2) + 1 : 0;
    for (let line = 0; line < width && to < text.length; line++) to = text.indexOf('\n', to) + 1;
    const after = text.slice(from, start) + lines + text.slice(end, to);
    const operation = {
      type: 'replace',
      before: text.slice(from, to).slice(0, -1),
      after: after.slice(0, -1),
    } as const;
    if (from === 0 && to === text.length) return operation;
    if (!operation.before || !after) continue;
    if (matchesOf(content, operation.before, 1, 2).length === 1) return operation;
    repeating ??= () => {
      const starts = matchesOf(content, operation.before, 1);
      return { ...operation, occurrence: { index: starts.indexOf(from) + 1, of: starts.length } };
    };
    if (width >= MOST_ADDED_CONTEXT) return repeating();
  }
}
