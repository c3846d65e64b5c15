import { isDeepStrictEqual } from 'node:util';
import { applyEdits, type Fault } from '../format/fault.ts';
import { type Reading, readSkill } from '../format/read-skill.ts';

/** One fix can uncover the next fault, as when a tab hides a colon. */
const MOST_PASSES = 4;

/** The faults that can be fixed without changing any value. Each fix is verified by parsing its result. */
export function fixableFaults(reading: Reading, isWanted = (_code: string) => true): Fault[] {
  const faults = reading.faults.filter(({ code, edits }) => edits && isWanted(code));
  if (faults.length === 0 || saysTheSame(reading, reread(reading, faults))) return faults;
  // Saving the file fixes its encoding, so that fault needs no edit of the text.
  return faults.filter(({ edits }) => edits?.length === 0);
}

/**
 * Applies every wanted fix that is possible, and returns the text and the fixed faults. Saving it as UTF-8 fixes its
 * encoding.
 */
export function fixText(original: Reading, isWanted: (code: string) => boolean): { text: string; mended: Fault[] } {
  const mended = fixableFaults(original, isWanted);
  let reading = original;
  let faults = mended;
  for (let pass = 0; pass < MOST_PASSES && faults.length > 0; pass++) {
    reading = reread(reading, faults);
    faults = fixableFaults(reading, isWanted);
  }
  return { text: reading.text, mended };
}

function reread({ text, header }: Reading, faults: Fault[]): Reading {
  const edits = new Set(faults.flatMap((fault) => fault.edits ?? []));
  return readSkill(applyEdits(text, [...edits]), { folder: header?.name });
}

function saysTheSame(before: Reading, after: Reading): boolean {
  const values = ({ header, repaired, body }: Reading) => [body, header?.frontmatter ?? repaired?.fields];
  return before.repaired !== undefined && isDeepStrictEqual(values(before), values(after));
}
