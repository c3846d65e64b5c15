import { accessSync, constants, readFileSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { SkillwayError } from '../errors.ts';
import { writeAtomically } from '../disk/write-atomically.ts';

/** `text` in the encoding of `original`, with its byte-order mark. */
export function encodeLike(original: Uint8Array, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  if (!encoding) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** Replaces a file in one step, through a link and with its mode. Throws `file-changed` unless it still holds `before`. */
export function replaceFile(path: string, before: Uint8Array, after: Uint8Array): void {
  // A rename would replace a read-only file without asking.
  accessSync(path, constants.W_OK);
  if (!readFileSync(path).equals(before)) {
    throw new SkillwayError('file-changed', `${path} has just been changed by something else.`, { hint: 'Try again.' });
  }
  writeAtomically(path, after);
}
