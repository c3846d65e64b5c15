/** The keys, and the places in lists, that lead to a value in a config. */
export type ConfigPath = readonly (string | number)[];

/**
 * What was added to a config to make room for our values, so that removing the last value restores the file. An object
 * or a list is identified by its `pathKey`.
 */
export interface Origin {
  /** There was no such file. */
  isNew: boolean;
  /** The objects and lists that were not there. */
  made: string[];
  /** The white space inside each one that was there, but empty. */
  paddings: Record<string, string>;
}

/** Edits that change no byte outside the value and the punctuation that joins it to its neighbours. */
export interface ConfigFormat {
  /** Undefined for a text that holds no value yet. Throws a `SyntaxError` that gives the position. */
  parse(text: string): unknown;
  /** Makes whatever the path needs, and notes that in `origin`. In a list, the value goes last. */
  add(text: string, path: ConfigPath, value: unknown, origin: Origin): string;
  replace(text: string, path: ConfigPath, value: unknown): string;
  remove(text: string, path: ConfigPath, origin: Origin): string;
}

/** The key of the top level is the empty string. */
export const pathKey = (path: ConfigPath): string => path.join('.');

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
