import {
  type ArrayNode,
  type ElementNode,
  evaluate,
  type MemberNode,
  type ObjectNode,
  parse,
  type Token,
  tokenize,
  type ValueNode,
} from '@humanwhocodes/momoa';
import {
  appendBlock,
  type ConfigFormat,
  type ConfigPath,
  lineBreakOf,
  type Origin,
  pathKey,
  removeBlock,
  splice,
} from './config-format.ts';

type Container = ObjectNode | ArrayNode;
type Child = MemberNode | ElementNode;

const syntax = { mode: 'jsonc', allowTrailingCommas: true, ranges: true, tokens: true } as const;

/** JSON, with the comments and trailing commas that editors allow. */
export const jsonConfig: ConfigFormat = {
  parse(text) {
    try {
      // The configs that grow to megabytes are written by programs, and this reads them many times faster.
      return JSON.parse(text) as unknown;
    } catch {
      return parseWithComments(text);
    }
  },

  add(text, path, value, origin) {
    const document = isBlank(text) ? undefined : new JsonText(text);
    const depth = path.findLastIndex((_, at) => document?.valueAt(path.slice(0, at)));
    for (let at = depth + 1; at < path.length; at++) origin.made.push(pathKey(path.slice(0, at)));
    if (!document) return appendBlock(text, JSON.stringify(nested(path, value), undefined, 2));

    const parent = document.valueAt(path.slice(0, depth)) as Container;
    const padding = document.paddingOf(parent);
    if (padding !== undefined) origin.paddings[pathKey(path.slice(0, depth))] = padding;
    return document.append(parent, path[depth], nested(path.slice(depth + 1), value));
  },

  replace: (text, path, value) => new JsonText(text).replace(path, value),

  remove,
};

const nested = (path: ConfigPath, value: unknown): unknown =>
  path.reduceRight((inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }), value);

function parseWithComments(text: string): unknown {
  try {
    return isBlank(text) ? undefined : evaluate(parse(text, syntax).body);
  } catch (error) {
    // The parser's own message quotes the text, which may be a secret.
    const { line, column } = error as { line?: number; column?: number };
    throw new SyntaxError(`it is not valid JSON${line ? ` at line ${line}, column ${column}` : ''}`);
  }
}

/** Also takes out the objects and lists that were made to hold the value, once they are empty again. */
function remove(text: string, path: ConfigPath, origin: Origin): string {
  const above = path.slice(0, -1);
  const rest = new JsonText(new JsonText(text).remove(path));
  const parent = rest.valueAt(above) as Container;
  if (rest.paddingOf(parent) === undefined) return rest.text;
  if (!origin.made.includes(pathKey(above))) return rest.pad(parent, origin.paddings[pathKey(above)]);
  return above.length > 0 ? remove(rest.text, above, origin) : removeBlock(rest.text, ...parent.range!);
}

class JsonText {
  readonly text: string;
  readonly #root: ObjectNode;
  readonly #tokens: Token[];

  constructor(text: string) {
    const { body, tokens } = parse(text, syntax);
    this.text = text;
    this.#root = body as ObjectNode;
    this.#tokens = tokens!;
  }

  valueAt(path: ConfigPath): ValueNode | undefined {
    return path.length === 0 ? this.#root : this.#childAt(path)?.value;
  }

  /** The inside of an object or list that holds only white space. */
  paddingOf(container: Container): string | undefined {
    const inside = this.text.slice(startOf(container) + 1, endOf(container) - 1);
    return inside.trim() === '' ? inside : undefined;
  }

  pad(container: Container, padding = ''): string {
    return splice(this.text, startOf(container) + 1, endOf(container) - 1, padding);
  }

  /** Adds a last child, after any comment, laid out like its neighbours. */
  append(container: Container, key: string | number, value: unknown): string {
    const eol = lineBreakOf(this.text);
    const outer = this.#indentAt(startOf(container));
    const last = childrenOf(container).at(-1);
    const indent = (last && this.#indentAt(startOf(last))) || outer + this.#step;
    const label = container.type === 'Object' ? `${JSON.stringify(key)}: ` : '';
    const spread = `${eol}${indent}${label}${this.#render(value, indent)}`;
    if (this.paddingOf(container) !== undefined) return this.pad(container, spread + eol + outer);

    const at = endOf(this.#before(endOf(container) - 1));
    const isSpread = this.text.slice(at, endOf(container)).includes('\n');
    const child = isSpread ? spread : ` ${label}${JSON.stringify(value)}`;
    if (!last) return splice(this.text, at, at, child);
    if (this.#commaAfter(last)) return splice(this.text, at, at, `${child},`);
    return splice(splice(this.text, at, at, child), endOf(last), endOf(last), ',');
  }

  replace(path: ConfigPath, value: unknown): string {
    const child = this.#childAt(path)!;
    return splice(this.text, ...child.value.range!, this.#render(value, this.#indentAt(startOf(child))));
  }

  remove(path: ConfigPath): string {
    const child = this.#childAt(path)!;
    const ownComma = this.#commaAfter(child);
    const text = ownComma ? splice(this.text, ...ownComma.range!) : this.text;
    // The line break that ends a comment stays, unless another follows.
    const previous = this.#before(startOf(child));
    const keepsBreak = previous.type === 'LineComment' && !/[\r\n]/.test(text[endOf(child)]);
    const cut = splice(text, keepsBreak ? startOf(child) : endOf(previous), endOf(child));
    const siblings = childrenOf(this.valueAt(path.slice(0, -1)) as Container);
    const neighbour = siblings[siblings.indexOf(child) - 1];
    return ownComma || !neighbour ? cut : splice(cut, ...this.#commaAfter(neighbour)!.range!);
  }

  /** Of repeated keys, the last one counts. */
  #childAt(path: ConfigPath): Child | undefined {
    const [parent, key] = [this.valueAt(path.slice(0, -1)), path.at(-1)];
    if (parent?.type === 'Array') return parent.elements[Number(key)];
    return parent?.type === 'Object' ? parent.members.findLast(({ name }) => evaluate(name) === key) : undefined;
  }

  /** One level of this file's indentation. */
  get #step(): string {
    const [first] = this.#root.members;
    return (first && this.#indentAt(startOf(first))) || '  ';
  }

  #indentAt(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(this.text.lastIndexOf('\n', offset) + 1, offset))![0];
  }

  #render(value: unknown, indent: string): string {
    return JSON.stringify(value, undefined, this.#step).replaceAll('\n', lineBreakOf(this.text) + indent);
  }

  #before(offset: number): Token {
    return this.#tokens.findLast((token) => endOf(token) <= offset)!;
  }

  #commaAfter(child: Child): Token | undefined {
    const next = this.#tokens.find((token) => startOf(token) >= endOf(child) && !isComment(token));
    return next?.type === 'Comma' ? next : undefined;
  }
}

/** An element has no range of its own. */
const rangeOf = (node: Token | Container | Child): [number, number] =>
  (node.type === 'Element' ? (node as ElementNode).value : node).range!;
const startOf = (node: Token | Container | Child): number => rangeOf(node)[0];
const endOf = (node: Token | Container | Child): number => rangeOf(node)[1];
const childrenOf = (container: Container): Child[] =>
  container.type === 'Object' ? container.members : container.elements;
const isComment = (token: Token): boolean => token.type.endsWith('Comment');
const isBlank = (text: string): boolean => !text.startsWith('{') && tokenize(text, syntax).every(isComment);
