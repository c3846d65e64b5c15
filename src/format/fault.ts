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
  /** Mends the fault and changes no value. Absent when that takes a decision. */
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
  let line = 1;
  let lineStart = 0;
  return (offset) => {
    if (offset < lineStart) [line, lineStart] = [1, 0];
    breaks.lastIndex = lineStart;
    while (breaks.test(text) && breaks.lastIndex <= offset) [line, lineStart] = [line + 1, breaks.lastIndex];
    return { line, column: offset - lineStart + 1 };
  };
}
