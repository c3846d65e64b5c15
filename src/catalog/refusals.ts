// The errors that every source words in the same way.
import { getSystemErrorMap } from 'node:util';
import { SkillwayError } from '../errors.ts';
import { formatBytes, formatCount, limits } from '../limits.ts';
import type { ReadOptions } from './source.ts';

export function fileNotFound(path: string): SkillwayError {
  return new SkillwayError('file-not-found', `The skill has no file ${JSON.stringify(path.slice(0, 200))}.`);
}

/** Why a file operation failed, such as "permission denied". The system's own message would name a local path. */
export function reasonOf(error: unknown): string {
  const { errno = 0, code = 'unknown failure', path } = error as NodeJS.ErrnoException;
  // Node decodes names as UTF-8, and then cannot find the file by the result.
  if (code === 'ENOENT' && path?.includes('\ufffd')) return 'its name is not UTF-8';
  return getSystemErrorMap().get(errno)?.[1] ?? code;
}

export function checkFileSize(path: string, size: number, { maxBytes = limits.fileBytes }: ReadOptions = {}): void {
  if (size <= maxBytes) return;
  const message = `${JSON.stringify(path)} is ${formatBytes(size)}, over the limit of ${formatBytes(maxBytes)} for a file.`;
  throw new SkillwayError('file-too-large', message);
}

export function checkSkillSize(files: number, bytes: number): void {
  if (files <= limits.skillFiles && bytes <= limits.skillBytes) return;
  const limit = bytes > limits.skillBytes ? formatBytes(limits.skillBytes) : `${formatCount(limits.skillFiles)} files`;
  throw new SkillwayError('skill-too-large', `The skill is over the limit of ${limit}.`, {
    hint: 'Name what it does not need in its .gitignore.',
  });
}
