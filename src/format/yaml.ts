import { CORE_SCHEMA, dump, FAILSAFE_SCHEMA, load, type LoadOptions, Type, YAMLException } from 'js-yaml';
import { limits } from '../limits.ts';

export type Mapping = Record<string, unknown>;

/** `line` and `column` count from 0, within the YAML. */
export type Parsed = { value: unknown; error?: undefined } | { value?: undefined; error: YamlError };
interface YamlError {
  reason: string;
  line: number;
  column: number;
}

/** A tag such as `!!int` is valid YAML, and its scalar stays text like any other. */
const AS_TYPED = FAILSAFE_SCHEMA.extend({
  explicit: ['null', 'bool', 'int', 'float'].map((tag) => new Type(`tag:yaml.org,2002:${tag}`, { kind: 'scalar' })),
});

export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * By default every scalar stays the text that was typed, and an absent value is null.
 * `schema` is one of js-yaml's, whose types our users do not have.
 */
export function parseYaml(yaml: string, schema: object = AS_TYPED): Parsed {
  // A repair tries each field alone, and a stack trace would be most of what a failure costs.
  const traced: unknown = Reflect.get(Error, 'stackTraceLimit');
  Reflect.set(Error, 'stackTraceLimit', 0);
  try {
    return { value: load(yaml, { schema, maxDepth: limits.frontmatterDepth } as LoadOptions) };
  } catch (error) {
    const { reason = String(error), mark } = error instanceof YAMLException ? error : {};
    return { error: { reason, line: mark?.line ?? 0, column: mark?.column ?? 0 } };
  } finally {
    Reflect.set(Error, 'stackTraceLimit', traced);
  }
}

/** Whether a value is within the limits once its aliases are expanded. A cycle never is. */
export function fitsLimits(root: unknown): boolean {
  let room: number = limits.frontmatterBytes;
  const fits = (value: unknown, depth: number): boolean => {
    room -= typeof value === 'string' ? value.length || 1 : 1;
    if (room < 0 || depth > limits.frontmatterDepth) return false;
    if (Array.isArray(value)) return value.every((item) => fits(item, depth + 1));
    if (!isMapping(value)) return true;
    return Object.keys(value).every((key) => (room -= key.length) >= 0 && fits(value[key], depth + 1));
  };
  return fits(root, 0);
}

/** A copy with every scalar changed. A `__proto__` key stays an ordinary key. */
export function mapScalars(value: unknown, change: (scalar: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapScalars(item, change));
  if (!isMapping(value)) return change(value);
  const copy = { ...value };
  for (const key of Object.keys(copy)) copy[key] = mapScalars(copy[key], change);
  return copy;
}

/** A mapping that `parseYaml` accepted, with YAML's numbers, booleans and nulls, and nothing that JSON cannot hold. */
export function typedValues(yaml: string): Mapping {
  // Types can refuse what text allows: `!!int ten`, or `1` and `0x1` as two keys. The values then stay text.
  const { value = parseYaml(yaml).value } = parseYaml(yaml, CORE_SCHEMA);
  return mapScalars(value, (scalar) => {
    if (typeof scalar !== 'number') return scalar;
    return Number.isFinite(scalar) ? scalar || 0 : String(scalar);
  }) as Mapping;
}

/** Text as a YAML value, quoted only where some parser would read it as anything else. */
export function scalarOf(text: string): string {
  return dump(text, { lineWidth: -1, quotingType: '"', forceQuotes: /[\r\n]|^[-+.\d]/.test(text) }).trimEnd();
}
