import { hash } from 'node:crypto';

/** `sha256:` and 64 hex digits. */
export function digestOf(content: Uint8Array | string): string {
  return `sha256:${hash('sha256', content)}`;
}
