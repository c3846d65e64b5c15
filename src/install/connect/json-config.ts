import { evaluate, parse, tokenize, type MemberNode, type ObjectNode, type Token } from '@humanwhocodes/momoa';
import { appendBlock, lineBreakOf, removeBlock, splice, type ConfigFormat, type Origin } from './config-format.ts';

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

  add(text, [key, name], entry) {
    if (isBlank(text)) {
      const root = JSON.stringify({ [key]: { [name]: entry } }, undefined, 2);
      return { text: appendBlock(text, root), origin: { had: 'file' } };
    }
    const document = new JsonText(text);
    const servers = document.objectAt(key);
    const parent = servers ?? document.root;
    return {
      text: servers ? document.append(parent, name, entry) : document.append(parent, key, { [name]: entry }),
      origin: { had: servers ? 'key' : 'root', padding: document.paddingOf(parent) },
    };
  },

  replace(text, [key, name], entry) {
    const document = new JsonText(text);
    return document.replace(memberOf(document.objectAt(key)!, name)!, entry);
  },

  remove(text, [key, name], origin) {
    const document = new JsonText(text);
    const servers = document.objectAt(key)!;
    const rest = document.remove(servers, name);
    return servers.members.length > 1 ? rest : prune(new JsonText(rest), key, origin);
  },
};

function parseWithComments(text: string): unknown {
  try {
    return isBlank(text) ? undefined : evaluate(parse(text, syntax).body);
  } catch (error) {
    // The parser's own message quotes the text, which may be a secret.
    const { line, column } = error as { line?: number; column?: number };
    throw new SyntaxError(`it is not valid JSON${line ? ` at line ${line}, column ${column}` : ''}`);
  }
}

/** Takes out the objects that were made to hold entries, once they are empty again. */
function prune(document: JsonText, key: string, { had, padding }: Origin): string {
  const servers = document.objectAt(key)!;
  if (document.paddingOf(servers) === undefined) return document.text;
  if (had === 'key') return document.pad(servers, padding);
  const rest = new JsonText(document.remove(document.root, key));
  if (rest.paddingOf(rest.root) === undefined) return rest.text;
  return had === 'root' ? rest.pad(rest.root, padding) : removeBlock(rest.text, ...rest.root.range!);
}

class JsonText {
  readonly text: string;
  readonly root: ObjectNode;
  readonly #tokens: Token[];

  constructor(text: string) {
    const { body, tokens } = parse(text, syntax);
    this.text = text;
    this.root = body as ObjectNode;
    this.#tokens = tokens!;
  }

  objectAt(key: string): ObjectNode | undefined {
    return memberOf(this.root, key)?.value as ObjectNode | undefined;
  }

  /** The inside of an object that holds only white space. */
  paddingOf(object: ObjectNode): string | undefined {
    const inside = this.text.slice(startOf(object) + 1, endOf(object) - 1);
    return inside.trim() === '' ? inside : undefined;
  }

  pad(object: ObjectNode, padding = ''): string {
    return splice(this.text, startOf(object) + 1, endOf(object) - 1, padding);
  }

  /** Adds a last member, after any comment, laid out like its neighbours. */
  append(object: ObjectNode, name: string, value: unknown): string {
    const eol = lineBreakOf(this.text);
    const outer = this.#indentAt(startOf(object));
    const last = object.members.at(-1);
    const indent = (last && this.#indentAt(startOf(last))) || outer + this.#step;
    const spread = `${eol}${indent}${JSON.stringify(name)}: ${this.#render(value, indent)}`;
    if (this.paddingOf(object) !== undefined) return this.pad(object, spread + eol + outer);

    const at = endOf(this.#before(endOf(object) - 1));
    const isSpread = this.text.slice(at, endOf(object)).includes('\n');
    const member = isSpread ? spread : ` ${JSON.stringify(name)}: ${JSON.stringify(value)}`;
    if (!last) return splice(this.text, at, at, member);
    if (this.#commaAfter(last)) return splice(this.text, at, at, `${member},`);
    return splice(splice(this.text, at, at, member), endOf(last), endOf(last), ',');
  }

  replace(member: MemberNode, value: unknown): string {
    return splice(this.text, ...member.value.range!, this.#render(value, this.#indentAt(startOf(member))));
  }

  remove(object: ObjectNode, name: string): string {
    const member = memberOf(object, name)!;
    const ownComma = this.#commaAfter(member);
    const text = ownComma ? splice(this.text, ...ownComma.range!) : this.text;
    // The line break that ends a comment stays, unless another follows.
    const previous = this.#before(startOf(member));
    const keepsBreak = previous.type === 'LineComment' && !/[\r\n]/.test(text[endOf(member)]);
    const cut = splice(text, keepsBreak ? startOf(member) : endOf(previous), endOf(member));
    const neighbour = object.members[object.members.indexOf(member) - 1];
    return ownComma || !neighbour ? cut : splice(cut, ...this.#commaAfter(neighbour)!.range!);
  }

  /** One level of this file's indentation. */
  get #step(): string {
    const [first] = this.root.members;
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

  #commaAfter(member: MemberNode): Token | undefined {
    const next = this.#tokens.find((token) => startOf(token) >= endOf(member) && !isComment(token));
    return next?.type === 'Comma' ? next : undefined;
  }
}

const startOf = (node: { range?: [number, number] }): number => node.range![0];
const endOf = (node: { range?: [number, number] }): number => node.range![1];
const isComment = (token: Token): boolean => token.type.endsWith('Comment');
const isBlank = (text: string): boolean => !text.startsWith('{') && tokenize(text, syntax).every(isComment);

/** Of repeated keys, the last one counts. */
function memberOf(object: ObjectNode, name: string): MemberNode | undefined {
  return object.members.findLast((member) => evaluate(member.name) === name);
}
