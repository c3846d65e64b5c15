import { isDeepStrictEqual } from 'node:util';
import { isMapping } from '../../format/yaml.ts';
import type { McpConfig, ServerEntry } from '../../hosts/index.ts';
import type { ConfigFormat, EntryPath, Origin } from './config-format.ts';
import { jsonConfig } from './json-config.ts';
import { tomlConfig } from './toml-config.ts';

type Table = Record<string, unknown>;

const BYTE_ORDER_MARK = '\uFEFF';

/** A host's config, seen as the place of one server's entry. Each edit is read back before it is returned. */
export class ConfigText {
  /** Undefined while the config has no server of this name. */
  readonly entry: unknown;
  readonly #format: ConfigFormat;
  readonly #path: EntryPath;
  readonly #mark: string;
  readonly #text: string;
  readonly #others: Table;

  constructor(text: string, { format, key }: McpConfig, name: string) {
    this.#format = format === 'toml' ? tomlConfig : jsonConfig;
    this.#path = [key, name];
    this.#mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
    this.#text = text.slice(this.#mark.length);
    ({ entry: this.entry, others: this.#others } = this.#read(this.#text));
  }

  add(entry: ServerEntry): { text: string; origin: Origin } {
    const { text, origin } = this.#format.add(this.#text, this.#path, entry);
    return { text: this.#verified(text, entry), origin };
  }

  replace(entry: ServerEntry): string {
    return this.#verified(this.#format.replace(this.#text, this.#path, entry), entry);
  }

  remove(origin: Origin): string {
    return this.#verified(this.#format.remove(this.#text, this.#path, origin), undefined);
  }

  #read(text: string): { entry: unknown; others: Table } {
    const [key, name] = this.#path;
    const root = tableFrom(this.#format.parse(text), 'its top level');
    const servers = tableFrom(root[key], `"${key}"`);
    const entry = Object.hasOwn(servers, name) ? servers[name] : undefined;
    delete servers[name];
    return { entry, others: { ...root, [key]: servers } };
  }

  #verified(text: string, entry: ServerEntry | undefined): string {
    if (isDeepStrictEqual(this.#read(text), { entry, others: this.#others })) return this.#mark + text;
    throw new Error('the edit would not read back as intended; look for a repeated key');
  }
}

function tableFrom(value: unknown, what: string): Table {
  if (value === undefined) return {};
  if (isMapping(value)) return { ...value };
  throw new Error(`${what} is not a set of named values`);
}
