import { limits } from '../../limits.ts';

/** Where the frontmatter lies in a text, as offsets. */
export interface Fences {
  /** The opening fence. Anything but 0 means that text comes before it. */
  open: number;
  /** The first line of YAML. */
  start: number;
  /** The closing fence. */
  end: number;
  /** The line after the closing fence. */
  body: number;
}

/** What editors and generators leave above a header: white space, an HTML comment, a `#` line, a chat's code fence. */
const PREAMBLE = /[\s\u200b]+|<!--[^]*?-->|(?:#|^```)[^\r\n]*/y;
/** A fence is a whole line. People also type too many dashes, and editors make a long dash of three. */
const OPENING = /(?:-{3,}(?: ?ya?ml)?|—-?)[ \t\u00a0]*(?:\r\n?|\n|$)/y;
/** YAML's `...` also closes, unless a real fence follows it. */
const CLOSING = /[\r\n](?:-{3,}|(?:—-?|\.\.\.)(?![ \t]*[\r\n]+---))[ \t\u00a0]*(?:\r\n?|\n|$)/g;
const PLAIN = /---[ \t]*(?:[\r\n]|$)/y;
const FIELD = /^(?:name|description):/m;

/** Whether the fence at `offset` is one that every program knows. */
export function isPlainFence(text: string, offset: number): boolean {
  PLAIN.lastIndex = offset;
  return PLAIN.test(text);
}

export function findFences(text: string): Fences | 'missing' | 'unclosed' {
  let open = 0;
  // Stop at the size limit of a header. Anything that goes on for longer is the body.
  for (PREAMBLE.lastIndex = 0; open <= limits.frontmatterBytes && PREAMBLE.test(text);) open = PREAMBLE.lastIndex;
  if (open > limits.frontmatterBytes) return 'missing';
  OPENING.lastIndex = open;
  if (!OPENING.test(text)) return 'missing';
  const start = OPENING.lastIndex;
  CLOSING.lastIndex = start - 1;
  const closing = CLOSING.exec(text);
  // Unusual dashes, or any dashes below a title, are a horizontal rule or an underline unless a skill's field follows
  // them.
  const isDoubtful = !isPlainFence(text, open) || !isBlank(text.slice(0, open));
  if (isDoubtful && !FIELD.test(text.slice(start, closing?.index))) return 'missing';
  return closing ? { open, start, end: closing.index + 1, body: CLOSING.lastIndex } : 'unclosed';
}

export const isBlank = (preamble: string): boolean => !/[^\s\u200b]/.test(preamble);
