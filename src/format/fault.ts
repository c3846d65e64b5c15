import type { Diagnostic } from '../errors.ts';

/** Puts `text` in place of the characters from `start` up to `end`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

export interface Position {
  line: number;
  column: number;
}

/** A diagnostic about one text, with what an author needs to mend it. */
export interface Fault extends Omit<Diagnostic, 'path'> {
  /** The next step. */
  hint: string;
  /** Edits that fix the fault without changing any value. Absent if the fix needs a human decision. */
  edits?: Edit[];
}

/** Applies edits that do not overlap. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = '';
  let done = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(done, edit.start) + edit.text;
    done = edit.end;
  }
  return result + text.slice(done);
}

/** Turns offsets in `text` into positions, counted from 1. Offsets in rising order take one pass in all. */
export function locator(text: string): (offset: number) => Position {
  const breaks = /\r\n?|\n/g;
  const lineAfter = (start: number) => {
    breaks.lastIndex = start;
    return breaks.test(text) ? breaks.lastIndex : Infinity;
  };
  let [line, lineStart, next] = [0, 0, 0];
  return (offset) => {
    if (offset < lineStart) [line, next] = [0, 0];
    while (next <= offset) {
      line++;
      lineStart = next;
      next = lineAfter(next);
    }
    return { line, column: offset - lineStart + 1 };
  };
}
