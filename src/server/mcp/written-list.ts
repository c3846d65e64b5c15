// A list result says everything twice, as text and as structure, and writing that is most of a search's cost.
import type { CallToolResult, Result } from '@modelcontextprotocol/server';

/** An item of a list, in each form that it takes on the wire. */
export interface WrittenItem {
  value: unknown;
  json: string;
  /** The JSON as it stands inside a JSON string. */
  quoted: string;
}

const WRITTEN = Symbol('written');

type Structure = { result: readonly unknown[]; [WRITTEN]?: { text: string; items: readonly WrittenItem[] } };

export function writtenItem(item: unknown): WrittenItem {
  const json = JSON.stringify(item);
  // Frozen, since every result that holds the item shares it.
  const value: unknown = JSON.parse(json, (_, part) => Object.freeze(part));
  return { value, json, quoted: JSON.stringify(json).slice(1, -1) };
}

function listOf(items: readonly WrittenItem[], form: 'json' | 'quoted'): string {
  return `[${items.reduce((list, item) => (list ? `${list},${item[form]}` : item[form]), '')}]`;
}

/** The items as a JSON array in one text block, and as `structuredContent.result`. */
export function listResult(items: readonly WrittenItem[]): CallToolResult {
  const text = listOf(items, 'json');
  const structure: Structure = { result: Object.freeze(items.map(({ value }) => value)) };
  Object.defineProperty(structure, WRITTEN, { value: { text, items } });
  return { content: [{ type: 'text', text }], structuredContent: Object.freeze(structure) };
}

/** `JSON.stringify`, but an unaltered `listResult` is put together from its written items. */
export function resultJson(result: Result): string {
  const written = (result.structuredContent as Structure | undefined)?.[WRITTEN];
  if (!written) return JSON.stringify(result);
  const { content, structuredContent: _, ...rest } = result as CallToolResult;
  const [block] = content;
  if (content.length !== 1 || block.type !== 'text' || block.text !== written.text || Object.keys(block).length > 2)
    return JSON.stringify(result);
  const others = JSON.stringify(rest);
  const blocks = `[{"type":"text","text":"${listOf(written.items, 'quoted')}"}]`;
  return `{"content":${blocks},"structuredContent":{"result":${written.text}}${others === '{}' ? '}' : `,${others.slice(1)}`}`;
}
