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
const PREAMBLE = /\s+|<!--[^]*?-->|(?:#|^```)[^\r\n]*/y;
const OPENING = /---[ \t\u00a0]*(?:\r\n?|\n|$)/y;
/** A fence is a whole line. YAML's `...` also closes, unless a real fence follows it. */
const CLOSING = /[\r\n](?:---|\.\.\.(?![ \t]*[\r\n]+---))[ \t\u00a0]*(?:\r\n?|\n|$)/g;
const FIELD = /^(?:name|description):/m;

export function findFences(text: string): Fences | 'missing' | 'unclosed' {
  let open = 0;
  for (PREAMBLE.lastIndex = 0; PREAMBLE.test(text);) open = PREAMBLE.lastIndex;
  OPENING.lastIndex = open;
  if (!OPENING.test(text)) return 'missing';
  const start = OPENING.lastIndex;
  CLOSING.lastIndex = start - 1;
  const closing = CLOSING.exec(text);
  // Below a title, dashes are a rule or an underline unless a skill's field follows them.
  if (open > 0 && text.slice(0, open).trim() && !FIELD.test(text.slice(start, closing?.index))) return 'missing';
  return closing ? { open, start, end: closing.index + 1, body: CLOSING.lastIndex } : 'unclosed';
}
