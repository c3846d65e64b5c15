/** What YAML allows only as an escape, or reads as a line break in some versions. */
const UNPRINTABLE = /(?![\t\r\n])[\p{Cc}\p{Cs}\u2028\u2029\ufffe\uffff]/gu;

/** `text` as a quoted YAML scalar, with as few escapes as can be. Line breaks stay, so wrapped lines still fold. */
export function quote(text: string): string {
  if (/["\\]/.test(text) && !text.includes("'") && text.search(UNPRINTABLE) < 0) return `'${text}'`;
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `"${text.replace(/["\\]/g, '\\$&').replace(UNPRINTABLE, escape)}"`;
}

/** The text that an author meant by a value whose quotes YAML refuses. Backslashes stay as typed. */
export function unquote(typed: string): string {
  const mark = typed[0];
  if ((mark !== '"' && mark !== "'") || typed.length < 2 || !typed.endsWith(mark)) return typed;
  const inner = typed.slice(1, -1);
  // In `"this" or "that"`, the outer quotes belong to two different phrases.
  const closesFirst = /^\S.[\s,.;:]/.test(inner.slice(Math.max(0, inner.indexOf(mark) - 1)));
  const opensLast = /[\s(]/.test(inner.charAt(inner.lastIndexOf(mark) - 1));
  if (closesFirst && opensLast) return typed;
  return inner.replace(mark === '"' ? /\\"/g : /['\\]'/g, mark);
}
