// Reads JSON that people write by hand, and gives the line of any error.
import { evaluate, parse } from '@humanwhocodes/momoa';
import { locator, type Position } from './fault.ts';

const WITH_COMMENTS = { mode: 'jsonc', allowTrailingCommas: true } as const;

export interface JsonFault extends Partial<Position> {
  /** Ends a sentence, and names the line where that is known. */
  reason: string;
}

/** `lenient` accepts comments and trailing commas. */
export function readJson(text: string, { lenient = false } = {}): { value?: unknown; fault?: JsonFault } {
  let native: Error;
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    native = error as Error;
  }
  try {
    const { body } = parse(text, lenient ? WITH_COMMENTS : {});
    if (lenient) return { value: evaluate(body) };
  } catch (error) {
    const { line, column, message } = error as Error & Partial<Position>;
    if (line && column) return { fault: faultAt({ line, column }, message.replace(/\.? \(\d+:\d+\)$/, '')) };
  }
  // The second parser lets a line break stand in a string.
  const [, cause, offset] = /^(.+) in JSON at position (\d+)/.exec(native.message) ?? [];
  return { fault: offset ? faultAt(locator(text)(Number(offset)), cause) : { reason: native.message } };
}

function faultAt({ line, column }: Position, cause: string): JsonFault {
  return { line, column, reason: `${cause} at line ${line}, column ${column}.` };
}

/** The line on which each item starts, of the list at the top of a text that `readJson` has read or under its `key`. */
export function itemLines(text: string, key?: string): number[] {
  const { body } = parse(text, WITH_COMMENTS);
  const list = body.type === 'Object' ? body.members.findLast(({ name }) => evaluate(name) === key)?.value : body;
  return list?.type === 'Array' ? list.elements.map(({ loc }) => loc.start.line) : [];
}
