import type { Edit, Fault } from '../fault.ts';
import { type Field, valueOffset } from './outline.ts';
import { quote, unquote } from './quote.ts';

/** A fault in a header, with the edits that make it valid YAML. */
export interface Repair extends Pick<Fault, 'code' | 'message' | 'hint'> {
  severity?: Fault['severity'];
  offset: number;
  edits: Edit[];
  /** The edits are good enough to read the skill by, but not to save. */
  isGuess?: boolean;
  /**
   * Body text has run into the header. What looks like a field may be more of that text, so every repair is a guess.
   */
  isStray?: boolean;
}

/** In text that is not YAML anyway, a hash starts a comment only after a sentence, a closing mark or a wide gap. */
export const CLEAR_COMMENT = /(?<=[ \t.!?"'\])])[ \t]#(?: [^\r\n]*)?$/;
const BLOCK_HEADER = /^[|>][+-]?[ \t]*(?=[\r\n])/;
const PARAGRAPH_AT_MARGIN = /(?<=\n\r?\n)\S/;
const INDENTED_FIELD = /[\r\n] +(name|description|license|metadata|allowed-tools|disable-model-invocation):\s/;

/** Replaces a field's value, and leaves the comment after it. */
function rewrite(text: string, field: Field, change: (typed: string) => string): Edit {
  const start = valueOffset(text, field);
  const whole = text.slice(start, field.end);
  const lastLine = Math.max(whole.lastIndexOf('\n'), whole.lastIndexOf('\r'), 0);
  const typed = whole.slice(0, lastLine) + whole.slice(lastLine).replace(CLEAR_COMMENT, '').trimEnd();
  const margin = ' '.repeat(field.indent + 2);
  const indented = change(typed).replace(/([\r\n])( *)(?=\S)/g, (all, lineBreak: string, indent: string) =>
    indent.length > field.indent ? all : lineBreak + margin,
  );
  const isAtMargin = start === field.stray;
  return { start, end: start + typed.length, text: (isAtMargin ? margin : '') + indented };
}

/** Quotes a value, so that YAML reads all that was typed. */
export function asText(text: string, field: Field): Edit {
  return rewrite(text, field, (typed) => quote(unquote(typed)));
}

/** Gives the lines of a `|` or `>` block one margin. */
function asBlock(text: string, field: Field): Edit {
  const start = valueOffset(text, field);
  const block = text.slice(start, field.end);
  const margin = ' '.repeat(Math.max(/[\r\n]( *)\S/.exec(block)?.[1].length ?? 0, field.indent + 2));
  const indent = (all: string, lineBreak: string) => (all.length > margin.length ? all : lineBreak + margin);
  return { start, end: field.end, text: block.replace(/([\r\n]) *(?=\S)/g, indent) };
}

/** Quotes the items of a list such as `[@Input, output]` that YAML cannot take bare. */
function asList(text: string, field: Field): Edit {
  const mend = (item: string) => (/^[\p{L}\p{N}][^:#\p{Cc}]*$/u.test(item) ? item : quote(unquote(item)));
  return rewrite(text, field, (typed) => `[${typed.slice(1, -1).replace(/[^,\s](?:[^,]*[^,\s])?/g, mend)}]`);
}

/** Mends a value that YAML refuses. One that `isProse` is never a list. */
export function repairValue(text: string, field: Field, isProse = false): Repair[] {
  const repairs = repairTyped(text, field, isProse);
  const gap = text.slice(field.valueStart, field.end).search(PARAGRAPH_AT_MARGIN);
  if (gap < 0 || /^["'|>]/.test(text[valueOffset(text, field)])) return repairs;
  // This is also how a body looks when the closing fence is missing and a rule comes later.
  const message = `The value of "${field.key}" runs on past a blank line, into text that is not indented.`;
  const hint = 'If the header ends before that text, add a "---" line. If not, quote the value and indent it.';
  return [{ ...repairs[0], code: 'invalid-yaml', message, hint, offset: field.valueStart + gap, isGuess: true }];
}

function repairTyped(text: string, field: Field, isProse: boolean): Repair[] {
  const offset = valueOffset(text, field);
  const typed = text.slice(offset, field.end);
  const subject = field.key === '-' ? 'This list item' : `The value of "${field.key}"`;
  const repair = (code: string, cause: string, hint: string, edit: Edit, at = 0): Repair[] => [
    { code, message: `${subject} ${cause}.`, hint, offset: offset + at, edits: [edit] },
  ];
  const invalid = (cause: string, hint = 'Quote the value.', edit = asText(text, field), at = 0) =>
    repair('invalid-yaml', cause, hint, edit, at);

  const control = typed.search(/(?![\t\r\n\x85])[\p{Cc}\ufffe\uffff]/u);
  if (control >= 0) {
    const edit = rewrite(text, field, (value) => quote(unquote(value.replace(BLOCK_HEADER, '').trimStart())));
    return invalid('holds a control character, which YAML forbids', 'Remove it.', edit, control);
  }
  if (BLOCK_HEADER.test(typed)) return invalid('is unevenly indented', 'Indent its lines alike.', asBlock(text, field));
  if (!isProse && /^\[[^[\]{}"']*\]$/.test(typed)) {
    return invalid('has list items that YAML cannot read', 'Quote those items.', asList(text, field));
  }
  if (/^["']/.test(typed)) return invalid('has quotes or backslashes that YAML cannot read', 'Escape them.');
  if (/^(?:[[\]{},&*!|>%@`]|[-?](?:\s|$))/.test(typed))
    return invalid(`starts with "${typed[0]}", which is YAML syntax`);
  const indented = INDENTED_FIELD.exec(`${typed} `);
  if (indented) {
    const hint = 'If that is a field of its own, remove its indentation. If not, quote the value.';
    const [guess] = invalid(`takes in the indented line "${indented[1]}:"`, hint, undefined, indented.index + 1);
    return [{ ...guess, isGuess: true }];
  }
  const colon = typed.search(/:(?:\s|$)/);
  if (colon < 0) return invalid('is not valid YAML');
  return repair(
    'unquoted-colon',
    'has a colon that makes it invalid YAML',
    'Quote the value.',
    asText(text, field),
    colon,
  );
}
