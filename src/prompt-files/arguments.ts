import { isMapping } from '../format/yaml.ts';

export interface FileArgument {
  name: string;
  description?: string;
  required: boolean;
  default?: string;
  /** Offered as completions. */
  values?: string[];
}

const FIELDS = ['name', 'title', 'description', 'required', 'default', 'values'];

/** Reads a header's `arguments`: names, a list of mappings, or a mapping by name. Throws for anything else. */
export function readArguments(field: unknown): FileArgument[] {
  const declared = listOf(field).map((item) => argumentOf(typeof item === 'string' ? { name: item } : item));
  const names = new Set<string>();
  for (const { name } of declared) {
    if (names.has(name)) throw new Error(`The argument "${name}" is listed twice.`);
    names.add(name);
  }
  return declared;
}

function listOf(field: unknown): unknown[] {
  if (typeof field === 'string') return field.split(/[\s,]+/).filter(Boolean);
  if (!isMapping(field)) return Array.isArray(field) ? field : [];
  return Object.entries(field).map(([name, rest]) => ({ name, ...(isMapping(rest) ? rest : { description: rest }) }));
}

function argumentOf(item: unknown): FileArgument {
  if (!isMapping(item) || typeof item.name !== 'string' || !/^[\p{L}\p{N}_-]+$/u.test(item.name))
    throw new Error('Each argument needs a name of letters, digits, "_" and "-".');
  const { name, values } = item;
  const fault = (what: string): Error => new Error(`The argument "${name}" ${what}.`);
  const text = (key: string): string | undefined => {
    const value = item[key] ?? undefined;
    if (value === undefined || typeof value === 'string') return value;
    throw fault(`has a list or a map as its ${key}; put it in quotes`);
  };

  const unknown = Object.keys(item).find((key) => !FIELDS.includes(key));
  if (unknown) throw fault(`has the field "${unknown}", which is none of ${FIELDS.join(', ')}`);
  const required = text('required') ?? 'false';
  if (!/^(true|yes|on|1|false|no|off|0)$/i.test(required))
    throw fault(`has "required: ${required}"; write true or false`);
  if (values && !(Array.isArray(values) && values.every((value) => typeof value === 'string')))
    throw fault('needs a list of texts as its values');
  return {
    name,
    description: text('description') ?? text('title'),
    required: /^(true|yes|on|1)$/i.test(required),
    default: text('default'),
    values: (values as string[] | null) ?? undefined,
  };
}
