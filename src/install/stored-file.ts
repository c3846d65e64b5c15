// The lock and the ledger on disk: versioned JSON, with one entry for each skill.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { writeAtomically } from '../disk/write-atomically.ts';
import { explain, SkillwayError } from '../errors.ts';
import { decode } from '../format/decode.ts';
import { isMapping } from '../format/yaml.ts';
import { formatBytes, limits } from '../limits.ts';
import { realPathOf } from './place.ts';

export type Fields = Record<string, unknown>;

export interface Stored extends Fields {
  version: number;
  skills: Fields;
}

/** Gives nothing if there is no such file. Any fault, also one that `interpret` throws, is `unreadable-lock`. */
export function readStored<T>(file: string, newest: number, interpret: (stored: Stored) => T): T | undefined {
  if (!existsSync(file)) return undefined;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('It is not a file.');
    checkSize(stats.size);
    return interpret(parse(decode(readFileSync(file)), newest));
  } catch (error) {
    const hint = SkillwayError.is(error) && error.hint;
    throw new SkillwayError('unreadable-lock', `Cannot read ${file}. ${(error as Error).message}`, {
      hint: `Nothing was changed. ${hint || 'Mend it, or restore it from version control.'}`,
    });
  }
}

function checkSize(bytes: number): void {
  if (bytes > limits.lockBytes) throw new Error(`It is over the limit of ${formatBytes(limits.lockBytes)}.`);
}

function parse(text: string | undefined, newest: number): Stored {
  if (text === undefined) throw new Error('It is not UTF-8 text.');
  let stored: unknown;
  try {
    stored = JSON.parse(text);
  } catch (error) {
    throw syntaxFault(text, error as Error);
  }
  if (!isMapping(stored) || !Number.isInteger(stored.version) || Number(stored.version) < 1)
    throw new Error('It has no "version" number.');
  if (Number(stored.version) > newest) {
    const message = `Its format is version ${Number(stored.version)}, newer than the ${newest} that this release reads.`;
    throw new SkillwayError('unreadable-lock', message, { hint: 'Upgrade skillway.' });
  }
  if (!isMapping(stored.skills)) throw new Error('It has no "skills" object.');
  return stored as Stored;
}

/** The parser's own message quotes the text, which may hold a secret. */
function syntaxFault(text: string, { message }: Error): Error {
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length;
  const marker = text.search(/^(<{7}|={7}|>{7})/m);
  if (marker >= 0) {
    const hint = 'Finish the merge, and run the command again.';
    return new SkillwayError('unreadable-lock', `It has merge markers, from line ${lineAt(marker)}.`, { hint });
  }
  const offset = /at position (\d+)/.exec(message)?.[1];
  return new Error(
    text.trim() ? `It is not JSON${offset ? `, at line ${lineAt(Number(offset))}` : ''}.` : 'It is empty.',
  );
}

/** A map as a JSON object with sorted keys. A plain object would put those that are numbers first. */
export function sortedFields<T>(map: ReadonlyMap<string, T>, toJson: (value: T) => unknown): Fields {
  const fields = Object.fromEntries(Array.from(map, ([key, value]) => [key, toJson(value)]));
  return new Proxy(fields, { ownKeys: () => [...map.keys()].sort() });
}

/** Writes atomically. Call it only while holding the lock of the skills' folder. */
export function writeStored(file: string, stored: Stored): void {
  try {
    const text = `${JSON.stringify(stored, undefined, 2)}\n`;
    checkSize(Buffer.byteLength(text));
    writeAtomically(realPathOf(file), text, { isOnlyWriter: true });
  } catch (error) {
    throw new SkillwayError('write-failed', `Cannot write ${file}: ${explain(error)}`, { cause: error });
  }
}
