import { isDeepStrictEqual } from 'node:util';
import { isMapping } from '../../format/yaml.ts';
import { type ConfigFormat, type ConfigPath, type Origin, pathKey } from './config-format.ts';
import { jsonConfig } from './json-config.ts';
import { tomlConfig } from './toml-config.ts';

const BYTE_ORDER_MARK = '\uFEFF';

/** The text of a host's config, as values at paths. Each edit is read back before it is returned. */
export class ConfigText {
  readonly #format: ConfigFormat;
  readonly #mark: string;
  readonly #text: string;
  readonly #root: unknown;

  constructor(text: string, format: 'json' | 'toml') {
    this.#format = format === 'toml' ? tomlConfig : jsonConfig;
    this.#mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
    this.#text = text.slice(this.#mark.length);
    this.#root = this.#format.parse(this.#text);
  }

  /** Undefined while there is no such value. Throws if something else stands where the path needs an object or list. */
  get(path: ConfigPath): unknown {
    return path.reduce((parent: unknown, key, depth) => {
      if (parent === undefined) return undefined;
      const what = depth === 0 ? 'its top level' : `"${pathKey(path.slice(0, depth))}"`;
      if (typeof key === 'number') {
        if (!Array.isArray(parent)) throw new Error(`${what} is not a list`);
        return parent[key] as unknown;
      }
      if (!isMapping(parent)) throw new Error(`${what} is not a set of named values`);
      return Object.hasOwn(parent, key) ? parent[key] : undefined;
    }, this.#root);
  }

  /** Empty while there is no such list. */
  list(path: ConfigPath): unknown[] {
    return this.get([...path, 0]) === undefined ? [] : (this.get(path) as unknown[]);
  }

  add(path: ConfigPath, value: unknown, origin: Origin): string {
    return this.#verified(this.#format.add(this.#text, path, value, origin), path, value);
  }

  replace(path: ConfigPath, value: unknown): string {
    return this.#verified(this.#format.replace(this.#text, path, value), path, value);
  }

  remove(path: ConfigPath, origin: Origin): string {
    return this.#verified(this.#format.remove(this.#text, path, origin), path, undefined);
  }

  #verified(text: string, path: ConfigPath, value: unknown): string {
    const [actual, intended] = [this.#format.parse(text), withValue(this.#root, path, value)];
    if (isDeepStrictEqual(withoutEmpties(actual), withoutEmpties(intended))) return this.#mark + text;
    throw new Error('the edit would not read back as intended; look for a repeated key');
  }
}

function withValue(parent: unknown, [key, ...rest]: ConfigPath, value: unknown): unknown {
  if (key === undefined) return value;
  const copy = Object.assign(typeof key === 'number' ? [] : {}, parent) as Record<string | number, unknown>;
  copy[key] = withValue(copy[key], rest, value);
  return copy;
}

/** An edit may make or drop the objects and lists that hold nothing else. */
function withoutEmpties(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  const kept = Object.entries(value)
    .map(([key, child]) => [key, withoutEmpties(child)] as const)
    .filter(([, child]) => child !== undefined);
  if (kept.length === 0) return undefined;
  return Array.isArray(value) ? kept.map(([, child]) => child) : Object.fromEntries(kept);
}
