// Most headers use only simple values, maps and lists. Reading those by the line takes a third of a parser's time.
import type { Mapping } from '../yaml.ts';

const PRINTABLE = String.raw`[ -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]`;
/** A key or a dash with the rest of its line, and any blank lines after it. */
const LINE = new RegExp(String.raw`( *)(?:- +|([A-Za-z][\w.-]*):(?: +|(?=[\r\n])))(${PRINTABLE}*)(?:\r?\n)+`, 'y');
/** The lines of a `|` or `>` block that all have one margin. */
const BLOCK = new RegExp(String.raw`(?<=[|>-]\r?\n)(?=( +))(?:\1(?! |\r?\n)${PRINTABLE}+(?:\r?\n)+)+`, 'y');
const INDICATORS = '-?:,[]{}#&*!|>\'"%@`';
const QUOTED = /^(?:"[^"\\]*"|'[^']*')$/;
const LIST_ITEM = /^ *(?:(\w(?:[\w./-]|[ :]\w)*)|"([^"\\]*)") *$/;
const DEEPEST = 8;

interface Level {
  indent: number;
  node: Mapping | unknown[];
}

/** What a YAML parser makes of a header, with scalars as typed. Undefined at the first thing that is not plain. */
export function readPlainYaml(yaml: string): Mapping | undefined {
  const root: Mapping = {};
  const above: Level[] = [];
  let level: Level = { indent: 0, node: root };
  /** The key on the last line, when its value is still to come. */
  let openKey: string | undefined;

  for (LINE.lastIndex = 0; LINE.lastIndex < yaml.length;) {
    const line = LINE.exec(yaml);
    if (!line) return undefined;
    const [indent, key, typed] = [line[1].length, line[2] as string | undefined, line[3]];
    if (openKey && (indent > level.indent || (indent === level.indent && !key))) {
      if (above.push(level) > DEEPEST) return undefined;
      level = { indent, node: ((level.node as Mapping)[openKey] = key ? {} : []) };
    }
    // A list may stand at its key's own indentation, and then ends at the next key.
    while (above.length > 0 && (indent < level.indent || (key && Array.isArray(level.node)))) level = above.pop()!;

    const { node } = level;
    const value = key && /^[|>]-?$/.test(typed) ? blockOf(yaml, typed, indent) : typed ? valueOf(typed) : null;
    if (indent !== level.indent || value === undefined) return undefined;
    if (Array.isArray(node) && typed) node.push(value);
    else if (key && !Object.hasOwn(node, key)) (node as Mapping)[key] = value;
    else return undefined;
    openKey = typed ? undefined : key;
  }
  return yaml ? root : undefined;
}

/** Reads the block at which `LINE` stands, and moves `LINE` past it. */
function blockOf(yaml: string, style: string, indent: number): string | undefined {
  BLOCK.lastIndex = LINE.lastIndex;
  const [lines, margin = ''] = BLOCK.exec(yaml) ?? [];
  if (!lines || margin.length <= indent) return undefined;
  LINE.lastIndex = BLOCK.lastIndex;
  const text = lines.replace(/\r|(?<![^\n]) +/g, '').replace(/(?<!\n)\n+$/, '');
  const value = style[0] === '|' ? text : text.replace(/\n(\n*)/g, (_, blanks: string) => blanks || ' ');
  return style.endsWith('-') ? value : `${value}\n`;
}

function valueOf(typed: string): string | string[] | undefined {
  if (!INDICATORS.includes(typed[0])) {
    const isPlain = !typed.includes(': ') && !typed.includes(' #') && !typed.endsWith(':') && !typed.endsWith(' ');
    return isPlain ? typed : undefined;
  }
  if (typed[0] !== '[') return QUOTED.test(typed) ? typed.slice(1, -1) : undefined;
  if (!typed.endsWith(']')) return undefined;
  const items = typed
    .slice(1, -1)
    .split(',')
    .map((item) => LIST_ITEM.exec(item));
  return items.includes(null) ? undefined : items.map((item) => item![1] ?? item![2]);
}
