import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { formatBytes, limits } from '../limits.ts';
import { decode } from './decode.ts';
import { locator, type Position } from './fault.ts';
import { findFences } from './header/fences.ts';
import { outline, valueOffset } from './header/outline.ts';
import { exceedsBytes, type Frontmatter, readFrontmatter } from './read-frontmatter.ts';

/** A file split into frontmatter and body, before anything is asked of its fields. */
export interface Document extends Frontmatter {
  /** The decoded file without its byte-order mark. Every offset and position refers to it. */
  text: string;
  /** All that follows the closing fence's line, or the whole text when there is none. */
  body: string;
}

const START = { line: 1, column: 1 };

export function readDocument(input: string | Uint8Array): Document {
  const isText = typeof input === 'string';
  if (isText ? exceedsBytes(input, limits.mainFileBytes) : input.length > limits.mainFileBytes) {
    const message = `The file is over the limit of ${formatBytes(limits.mainFileBytes)}.`;
    return unreadable('file-too-large', message, 'Move the bulk to supporting files.');
  }
  const mark = isText ? input.startsWith('\ufeff') && 'utf-8' : getBOMEncoding(input);
  const text = isText ? input.slice(mark ? 1 : 0) : decode(input);
  if (text === undefined || text[0] === '\0' || text[1] === '\0') {
    return unreadable(
      'not-utf8',
      'The file is not UTF-8 text. Save it as UTF-8.',
      'Most editors offer that under "Save as".',
    );
  }

  const { faults, fences, unrepaired, repaired } = readFrontmatter(text);
  if (mark) {
    const [code, message] =
      mark === 'utf-8'
        ? ['byte-order-mark', 'The file starts with a byte-order mark.']
        : ['utf16', 'The file is UTF-16.'];
    // No edit is needed: `text` is already what to save.
    faults.unshift({ code, severity: 'warning', message, hint: 'Save it as plain UTF-8.', ...START, edits: [] });
  }
  return { text, body: text.slice(fences?.body), faults, fences, unrepaired, repaired };
}

/** The `body` of a file that has been read before, without parsing its header again. */
export function bodyOf(bytes: Uint8Array): string {
  const text = decode(bytes) ?? '';
  const fences = findFences(text);
  return typeof fences === 'string' ? text : text.slice(fences.body);
}

/** Where a top-level field is, or the start of the file when it is absent. */
export function fieldPosition({ text, fences }: Document, key: string, part: 'key' | 'value' = 'value'): Position {
  const field = fences && outline(text, fences.start, fences.end).findLast((each) => each.key === key);
  if (!field) return START;
  return locator(text)(part === 'key' ? field.start + field.indent : valueOffset(text, field));
}

function unreadable(code: string, message: string, hint: string): Document {
  return { text: '', body: '', faults: [{ code, severity: 'error', message, hint, ...START }] };
}
