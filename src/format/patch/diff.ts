import { diffArrays } from 'diff';

export interface SkillDiffSegment {
  type: 'equal' | 'insert' | 'delete';
  lines: string[];
}

export interface SkillLineDiff {
  baseLineCount: number;
  updatedLineCount: number;
  segments: SkillDiffSegment[];
}

/** The search for the shortest diff is quadratic in the number of moved lines. */
export const SEARCH_MILLISECONDS = 1000;

/**
 * The shortest line diff. Each deletion comes before the insertion that replaces it. If thousands of lines are
 * reordered, everything between the first and the last change is reported as replaced instead.
 *
 * @example
 * diffSkillContent('a\nb', 'a\nc').segments.map(({ type }) => type); // ['equal', 'delete', 'insert']
 */
export function diffSkillContent(oldContent: string, newContent: string): SkillLineDiff {
  const [base, updated] = [oldContent.split('\n'), newContent.split('\n')];
  const changes = diffArrays(base, updated, { timeout: SEARCH_MILLISECONDS });
  const segments = changes
    ? changes.map(({ added, removed, value }): SkillDiffSegment => ({
        type: added ? 'insert' : removed ? 'delete' : 'equal',
        lines: value,
      }))
    : replaceMiddle(base, updated);
  return { baseLineCount: base.length, updatedLineCount: updated.length, segments };
}

function replaceMiddle(base: string[], updated: string[]): SkillDiffSegment[] {
  const shorter = Math.min(base.length, updated.length);
  let [head, tail] = [0, 0];
  while (head < shorter && base[head] === updated[head]) head++;
  while (head + tail < shorter && base.at(-1 - tail) === updated.at(-1 - tail)) tail++;
  const segments: SkillDiffSegment[] = [
    { type: 'equal', lines: base.slice(0, head) },
    { type: 'delete', lines: base.slice(head, base.length - tail) },
    { type: 'insert', lines: updated.slice(head, updated.length - tail) },
    { type: 'equal', lines: base.slice(base.length - tail) },
  ];
  return segments.filter((segment) => segment.lines.length > 0);
}
