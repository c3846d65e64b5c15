// Links are found from their destinations outwards. Parsing whole bodies would take longer than all other checks.
import { codeFinder, REACH } from './code.ts';

export interface Link {
  /** The link's text, or an image's alternative text. */
  name: string;
  /** Relative, decoded, and without `./`, query or fragment. */
  path: string;
  /** Where the destination is typed. */
  offset: number;
}

/** `<a b.md>`, or no white space and at most one level of brackets. Never a URL, an anchor or an absolute path. */
const DESTINATION = String.raw`(?!<?(?:[a-zA-Z][a-zA-Z\d+.-]{0,30}:|[#?/]))(<[^<>\n]{1,999}>|(?!<)(?:[^\s()]|\([^\s()]{0,99}\)){1,999})`;
const TITLE = String.raw`(?:\s{1,9}(?:"[^"]{0,999}"|'[^']{0,999}'|\([^()]{0,999}\)))?`;
const TARGET = new RegExp(
  String.raw`\](?:\( {0,9}${DESTINATION}${TITLE} {0,9}\)|: {0,9}${DESTINATION}${TITLE} {0,9}$)`,
  'gm',
);
const REFERENCE = /\[([^[\]]{1,999})\](?:\[([^[\]]{0,999})\])?(?![(:])/g;
const DEEPEST_BRACKETS = 8;

const unescape = (text: string): string => text.replace(/\\([!-/:-@[-`{-~])/g, '$1').replaceAll('&amp;', '&');
const labelOf = (text: string): string => text.trim().toLowerCase();

/** A destination as a file's path. */
export function pathOf(destination: string): string {
  const path = destination.replace(/[?#][^]*/, '').replace(/^(?:\.\/)+/, '');
  try {
    return decodeURIComponent(path);
  } catch {
    // A file's name may hold a bare percent sign.
    return path;
  }
}

/** The relative links and images of a Markdown text, in order. Code holds none. A narrow `isWanted` saves time. */
export function relativeLinks(text: string, isWanted = (_path: string) => true): Link[] {
  let isCode: ((offset: number) => boolean) | undefined;
  const links: (Link & { order: number })[] = [];
  const definitions = new Map<string, Omit<Link, 'name'>>();
  for (const { 0: whole, 1: inline, 2: defined, index } of text.matchAll(TARGET)) {
    const typed = inline ?? defined;
    const path = pathOf(unescape(typed[0] === '<' ? typed.slice(1, -1) : typed));
    const open = isWanted(path) ? openingBracket(text, index) : -1;
    if (open < 0 || (isCode ??= codeFinder(text))(index)) continue;
    const [name, offset] = [text.slice(open + 1, index), index + whole.indexOf(typed, 2)];
    if (inline) links.push({ name, path, offset, order: open });
    else if (/(?:^|\n) {0,3}$/.test(text.slice(Math.max(0, open - 5), open)))
      definitions.set(labelOf(name), { path, offset });
  }
  for (const { 1: name, 2: label, index } of definitions.size > 0 ? text.matchAll(REFERENCE) : []) {
    const definition = definitions.get(labelOf(label || name));
    if (definition && !isCode?.(index)) links.push({ name, ...definition, order: index });
  }
  return links
    .sort((a, b) => a.order - b.order)
    .map(({ name, path, offset }) => ({ name: plainText(name), path, offset }));
}

/** The `[` that the `]` at `close` pairs with in its paragraph, or -1. */
function openingBracket(text: string, close: number): number {
  let depth = 0;
  for (let index = close; index >= Math.max(0, close - REACH); index--) {
    const character = text[index - 1] === '\\' ? '' : text[index];
    if (character === '\n' && /[\r\n]/.test(text[index + 1])) break;
    if (character === ']') depth++;
    else if (character === '[' && --depth === 0) return index;
    if (depth === 0 || depth > DEEPEST_BRACKETS) break;
  }
  return -1;
}

function plainText(name: string): string {
  return unescape(name.replace(/`|\*\*|!\[|\]\([^()]*\)/g, ''))
    .replace(/\s+/g, ' ')
    .trim();
}
