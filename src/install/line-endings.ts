// Git changes line endings during a checkout. That does not count as an edit.
import { digestOf } from '../catalog/digest.ts';

/** As git tells them apart. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.includes(0);
}

/** One character for each byte, so text in any encoding comes back unchanged. */
export function bytesAsText(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1');
}

/** Returns these bytes, or the same text with other line endings, whichever has the digest. */
export function withDigest(bytes: Uint8Array, digest: string): Uint8Array | undefined {
  if (digestOf(bytes) === digest) return bytes;
  if (isBinary(bytes)) return undefined;
  const text = bytesAsText(bytes);
  return ['\n', '\r\n']
    .map((ending) => Buffer.from(text.replace(/\r?\n/g, ending), 'latin1'))
    .find((variant) => digestOf(variant) === digest);
}
