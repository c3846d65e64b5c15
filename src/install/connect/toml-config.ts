import { getStaticTOMLValue, ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import type { ServerEntry } from '../../hosts/index.ts';
import { appendBlock, lineBreakOf, removeBlock, splice, type ConfigFormat, type EntryPath } from './config-format.ts';

export const tomlConfig: ConfigFormat = {
  parse(text) {
    try {
      return getStaticTOMLValue(parseTOML(text));
    } catch (error) {
      const position = error instanceof ParseError ? ` at line ${error.lineNumber}, column ${error.column + 1}` : '';
      throw new SyntaxError(`it is not valid TOML${position}`);
    }
  },

  add: (text, path, entry) => ({ text: add(text, path, entry), origin: { had: 'file' } }),

  replace(text, path, entry) {
    const [first, ...more] = definitionsOf(text, path);
    if (first?.type !== 'TOMLTable' || more.length > 0) return add(remove(text, path), path, entry);
    return splice(text, ...first.range, tableOf(path, entry).replaceAll('\n', lineBreakOf(text)));
  },

  remove,
};

function add(text: string, path: EntryPath, entry: ServerEntry): string {
  const inline = inlineTableAt(text, path[0]);
  if (!inline) return appendBlock(text, tableOf(path, entry));
  // No header may extend an inline table.
  const last = inline.body.at(-1);
  const at = last ? last.range[1] : inline.range[0] + 1;
  return splice(text, at, at, `${last ? ', ' : ''}${path[1]} = ${valueOf(entry)}`);
}

function remove(text: string, path: EntryPath): string {
  const pairs = inlineTableAt(text, path[0])?.body;
  if (!pairs) return definitionsOf(text, path).reduceRight((rest, { range }) => removeBlock(rest, ...range), text);
  const index = pairs.findIndex((pair) => keyOf(pair)[0] === path[1]);
  const [start, end] = pairs[index].range;
  return index > 0 ? splice(text, pairs[index - 1].range[1], end) : splice(text, start, pairs[1]?.range[0] ?? end);
}

/** The tables and pairs that define the entry, in the order of the text. */
function definitionsOf(text: string, path: EntryPath): (AST.TOMLTable | AST.TOMLKeyValue)[] {
  const isInside = (keys: readonly unknown[]): boolean => path.every((key, index) => keys[index] === key);
  return topLevelOf(text).flatMap((node): (AST.TOMLTable | AST.TOMLKeyValue)[] => {
    if (node.type === 'TOMLKeyValue') return isInside(keyOf(node)) ? [node] : [];
    if (isInside(node.resolvedKey)) return [node];
    return node.body.filter((pair) => isInside([...node.resolvedKey, ...keyOf(pair)]));
  });
}

function inlineTableAt(text: string, key: string): AST.TOMLInlineTable | undefined {
  const pair = topLevelOf(text).find((node) => node.type === 'TOMLKeyValue' && keyOf(node).join('.') === key);
  return pair?.type === 'TOMLKeyValue' && pair.value.type === 'TOMLInlineTable' ? pair.value : undefined;
}

const topLevelOf = (text: string): AST.TOMLTopLevelTable['body'] => parseTOML(text).body[0].body;
const keyOf = (pair: AST.TOMLKeyValue): string[] => getStaticTOMLValue(pair.key);

/** Every key of a path or an entry is a bare key. */
function tableOf(path: EntryPath, entry: ServerEntry): string {
  return [`[${path.join('.')}]`, ...pairsOf(entry)].join('\n');
}

function pairsOf(entry: ServerEntry): string[] {
  return Object.entries(entry).map(([key, value]) => `${key} = ${valueOf(value)}`);
}

function valueOf(value: ServerEntry | ServerEntry[string]): string {
  // JSON's escapes are TOML's too, but TOML also forbids a bare DEL.
  if (typeof value === 'string') return JSON.stringify(value).replaceAll('\x7f', '\\u007f');
  if (Array.isArray(value)) return `[${value.map(valueOf).join(', ')}]`;
  return `{ ${pairsOf(value as ServerEntry).join(', ')} }`;
}
