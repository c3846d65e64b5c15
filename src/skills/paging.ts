import { isUtf8 } from 'node:buffer';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';

/** For a page's label, and the line that says how to read on. */
const MARGIN = { bytes: 200, lines: 5 };
const NEWLINE = 10;

/**
 * The part of a text or a file that starts at byte `offset`, as much as a tool may return, and how to read on.
 * `around` is the rest of the result, for which the page leaves room.
 */
export function pageOf(content: string | Uint8Array, offset = 0, around = ''): string {
  const bytes =
    typeof content === 'string'
      ? Buffer.from(content)
      : Buffer.from(content.buffer, content.byteOffset, content.length);
  if (offset > bytes.length)
    throw new SkillwayError('invalid-offset', `The offset is past the end, at ${bytes.length}.`);

  const isText = typeof content === 'string' || (isUtf8(bytes) && !bytes.includes(0));
  const room = Math.max(1024, limits.toolResultBytes - MARGIN.bytes - Buffer.byteLength(around));
  const lines = limits.toolResultLines - MARGIN.lines - around.split('\n').length;
  const start = isText ? characterAt(bytes, offset) : offset;
  const end = isText ? endOfText(bytes, start, room, lines) : Math.min(bytes.length, start + (room >> 2) * 3);
  const label = isText ? '' : `[Binary, ${bytes.length} bytes, in base64]\n`;
  const rest =
    end < bytes.length ? `\n[${bytes.length - end} more bytes. To read on, call again with offset ${end}.]` : '';
  return label + bytes.toString(isText ? 'utf8' : 'base64', start, end) + rest;
}

function characterAt(bytes: Buffer, at: number): number {
  while ((bytes[at] & 0xc0) === 0x80) at--;
  return at;
}

/** Cuts at the end of a line, unless that would waste half of the room. */
function endOfText(bytes: Buffer, start: number, room: number, mostLines: number): number {
  const part = bytes.subarray(start, start + room);
  let [lines, lineEnd] = [0, 0];
  for (let next; (next = part.indexOf(NEWLINE, lineEnd) + 1) > 0;) {
    lineEnd = next;
    if (++lines >= mostLines) return start + lineEnd;
  }
  if (start + room >= bytes.length) return bytes.length;
  return lineEnd > room / 2 ? start + lineEnd : characterAt(bytes, start + room);
}
