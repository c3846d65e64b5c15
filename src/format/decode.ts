import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

/** The text in `bytes`, without its byte-order mark. Undefined when they are neither UTF-8 nor marked as UTF-16. */
export function decode(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
