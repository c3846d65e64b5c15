import { hash } from 'node:crypto';
import { Pace } from '../pace.ts';
import type { ListedFile, SkillFile } from './source.ts';

/** `sha256:` and 64 hex digits. */
export function digestOf(content: Uint8Array | string): string {
  return `sha256:${hash('sha256', content)}`;
}

export async function withDigests(listed: Iterable<ListedFile>): Promise<SkillFile[]> {
  const files: SkillFile[] = [];
  const pace = new Pace();
  for (const { path, size, executable, digest } of listed) {
    files.push({ path, size, ...(executable !== undefined && { executable }), digest: await digest() });
    if (pace.due) await pace.rest();
  }
  return files;
}
