import { getStaticTOMLValue, ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import { appendBlock, lineBreakOf, removeBlock, splice, type ConfigFormat, type ConfigPath } from './config-format.ts';

/** A path is one key, for a plain value at the top, or two keys, for a server's entry. */
export const tomlConfig: ConfigFormat = {
  parse(text) {
    try {
      return getStaticTOMLValue(parseTOML(text));
    } catch (error) {
      const position = error instanceof ParseError ? ` at line ${error.lineNumber}, column ${error.column + 1}` : '';
      throw new SyntaxError(`it is not valid TOML${position}`);
    }
  },

  add,

  replace(text, path, entry) {
    const [first, ...more] = definitionsOf(text, path);
    if (first?.type !== 'TOMLTable' || more.length > 0) return add(remove(text, path), path, entry);
    return splice(text, ...first.range, tableOf(path, entry).replaceAll('\n', lineBreakOf(text)));
  },

  remove,
};

function add(text: string, path: ConfigPath, entry: unknown): string {
  if (path.length === 1) {
    // A pair must come before every table, and a `#:schema` line before everything.
    const top = /^(?:#:.*\r?\n)*/.exec(text)![0].length;
    return splice(text, top, top, `${path[0]} = ${valueOf(entry)}${lineBreakOf(text)}`);
  }
  const inline = inlineTableAt(text, path[0]);
  if (!inline) return appendBlock(text, tableOf(path, entry));
  // No header may extend an inline table.
  const last = inline.body.at(-1);
  const at = last ? last.range[1] : inline.range[0] + 1;
  return splice(text, at, at, `${last ? ', ' : ''}${path[1]} = ${valueOf(entry)}`);
}

function remove(text: string, path: ConfigPath): string {
  if (path.length === 1) {
    const [start, end] = definitionsOf(text, path)[0].range;
    return text.slice(0, start) + text.slice(end).replace(/^\r?\n/, '');
  }
  const pairs = inlineTableAt(text, path[0])?.body;
  if (!pairs) return definitionsOf(text, path).reduceRight((rest, { range }) => removeBlock(rest, ...range), text);
  const index = pairs.findIndex((pair) => keyOf(pair)[0] === path[1]);
  const [start, end] = pairs[index].range;
  return index > 0 ? splice(text, pairs[index - 1].range[1], end) : splice(text, start, pairs[1]?.range[0] ?? end);
}

/** The tables and pairs that define the entry, in the order of the text. */
function definitionsOf(text: string, path: ConfigPath): (AST.TOMLTable | AST.TOMLKeyValue)[] {
  const isInside = (keys: readonly unknown[]): boolean => path.every((key, index) => keys[index] === key);
  return topLevelOf(text).flatMap((node): (AST.TOMLTable | AST.TOMLKeyValue)[] => {
    if (node.type === 'TOMLKeyValue') return isInside(keyOf(node)) ? [node] : [];
    if (isInside(node.resolvedKey)) return [node];
    return node.body.filter((pair) => isInside([...node.resolvedKey, ...keyOf(pair)]));
  });
}

function inlineTableAt(text: string, key: ConfigPath[0]): AST.TOMLInlineTable | undefined {
  const pair = topLevelOf(text).find((node) => node.type === 'TOMLKeyValue' && keyOf(node).join('.') === key);
  return pair?.type === 'TOMLKeyValue' && pair.value.type === 'TOMLInlineTable' ? pair.value : undefined;
}

const topLevelOf = (text: string): AST.TOMLTopLevelTable['body'] => parseTOML(text).body[0].body;
const keyOf = (pair: AST.TOMLKeyValue): string[] => getStaticTOMLValue(pair.key);

/** Every key of a path or an entry is a bare key. */
function tableOf(path: ConfigPath, entry: unknown): string {
  return [`[${path.join('.')}]`, ...pairsOf(entry)].join('\n');
}

function pairsOf(entry: unknown): string[] {
  return Object.entries(entry as object).map(([key, value]) => `${key} = ${valueOf(value)}`);
}

function valueOf(value: unknown): string {
  // JSON's escapes are TOML's too, but TOML also forbids a bare DEL.
  if (typeof value === 'string') return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  if (Array.isArray(value)) return `[${value.map(valueOf).join(', ')}]`;
  return typeof value === 'object' ? `{ ${pairsOf(value).join(', ')} }` : JSON.stringify(value);
}
