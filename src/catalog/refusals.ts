// The refusals that every source words alike.
import { SkillwayError } from '../errors.ts';
import { formatBytes, limits } from '../limits.ts';
import type { ReadOptions } from './source.ts';

export function fileNotFound(path: string): SkillwayError {
  return new SkillwayError('file-not-found', `The skill has no file ${JSON.stringify(path.slice(0, 200))}.`);
}

export function checkFileSize(path: string, size: number, { maxBytes = limits.fileBytes }: ReadOptions = {}): void {
  if (size <= maxBytes) return;
  const message = `${JSON.stringify(path)} is ${formatBytes(size)}, over the limit of ${formatBytes(maxBytes)} for a file.`;
  throw new SkillwayError('file-too-large', message);
}

export function checkSkillSize(files: number, bytes: number): void {
  if (files <= limits.skillFiles && bytes <= limits.skillBytes) return;
  const limit =
    bytes > limits.skillBytes ? formatBytes(limits.skillBytes) : `${limits.skillFiles.toLocaleString('en')} files`;
  throw new SkillwayError('skill-too-large', `The skill is over the limit of ${limit}.`, {
    hint: 'Name what it does not need in its .gitignore.',
  });
}
