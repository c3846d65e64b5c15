import { isUtf8 } from 'node:buffer';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';

/** Leaves room in a result for what is said around the page. */
const PAGE_BYTES = limits.toolResultBytes - 16 * 1024;

/** The part of a text or a file that starts at byte `offset`, as much as a tool may return, and how to read on. */
export function pageOf(content: string | Uint8Array, offset = 0): string {
  if (typeof content === 'string' && offset === 0 && content.length * 3 <= PAGE_BYTES) return content;
  const bytes =
    typeof content === 'string'
      ? Buffer.from(content)
      : Buffer.from(content.buffer, content.byteOffset, content.length);
  if (offset > bytes.length)
    throw new SkillwayError('invalid-offset', `The offset is past the end, at ${bytes.length}.`);

  const isText = typeof content === 'string' || (isUtf8(bytes) && !bytes.includes(0));
  const edge = (at: number): number => {
    at = Math.min(at, bytes.length);
    while (isText && (bytes[at] & 0xc0) === 0x80) at--;
    return at;
  };
  const end = edge(offset + (isText ? PAGE_BYTES : (PAGE_BYTES / 4) * 3));
  const page = bytes.toString(isText ? 'utf8' : 'base64', edge(offset), end);
  const label = isText ? '' : `[Binary, ${bytes.length} bytes, in base64]\n`;
  const rest =
    end < bytes.length ? `\n[${bytes.length - end} more bytes. To read on, call again with offset ${end}.]` : '';
  return label + page + rest;
}
