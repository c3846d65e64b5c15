import type { ServerEntry } from '../../hosts/index.ts';

/** The object or table of servers, and a server's name in it. */
export type EntryPath = readonly [key: string, name: string];

/** What a config held before its first entry was added, so that taking the last one out restores it. */
export interface Origin {
  had: 'nothing' | 'file' | 'root' | 'key';
  /** The white space inside the empty object that was filled. */
  padding?: string;
}

/** Edits that change no byte outside the entry and the punctuation that joins it to its neighbours. */
export interface ConfigFormat {
  /** Undefined for a text that holds no value yet. Throws a `SyntaxError` that gives the position. */
  parse(text: string): unknown;
  add(text: string, path: EntryPath, entry: ServerEntry): { text: string; origin: Origin };
  replace(text: string, path: EntryPath, entry: ServerEntry): string;
  remove(text: string, path: EntryPath, origin: Origin): string;
}

export function splice(text: string, start: number, end: number, inserted = ''): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

export function lineBreakOf(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

/** Adds a block after a blank line. The text still ends with a line break only if it did. */
export function appendBlock(text: string, block: string): string {
  const eol = lineBreakOf(text);
  const lines = block.replaceAll('\n', eol);
  if (text === '') return lines + eol;
  const end = text.length - /(?:\r?\n)?$/.exec(text.slice(-2))![0].length;
  return splice(text, end, end, eol + eol + lines);
}

/** The reverse of `appendBlock`, wherever the block now stands. What follows it keeps a line of its own. */
export function removeBlock(text: string, start: number, end: number): string {
  const before = /(?:\r?\n){0,2}$/.exec(text.slice(Math.max(0, start - 4), start))![0].length;
  const after = /^(?:\r?\n)?/.exec(text.slice(end, end + 2))![0].length;
  if (start === 0) return text.slice(end + after);
  return splice(text, after > 0 || end === text.length ? start - before : start, end);
}
