import type { Diagnostic } from '../errors.ts';
import { splitTools } from './allowed-tools.ts';
import type { Fault } from './fault.ts';
import { descriptionFaults, nameFaults } from './required-fields.ts';
import { type Document, readDocument } from './read-document.ts';
import { isMapping, type Mapping, mapScalars, typedValues } from './yaml.ts';

export interface Header {
  name: string;
  description: string;
  /** Every field, with YAML's types, safe for JSON. Worked out when first read, at the cost of a second parse. */
  readonly frontmatter: Record<string, unknown>;
  /** Every field with its scalars as typed, and null for an absent value. It costs nothing. */
  fields: Record<string, unknown>;
  /** Scalars are the strings that were typed. Nesting is kept. */
  metadata: Record<string, unknown>;
  allowedTools: string[];
  /** `disable-model-invocation`: only a person may pick this skill. */
  manualOnly: boolean;
}

export interface Reading extends Document {
  /** Absent when the skill cannot be loaded. A diagnostic of severity `error` then says why. */
  header?: Header;
  /** `faults`, without their hints and edits. */
  diagnostics: Omit<Diagnostic, 'path'>[];
}

export interface ReadOptions {
  /** The name to fall back on, and to warn about when `name` differs. */
  folder?: string;
}

/**
 * Reads a SKILL.md leniently, and reports the mistakes that would break it in other programs. Never throws.
 *
 * @example
 * const { header, body, diagnostics } = readSkill(text, { folder: 'tides' });
 */
export function readSkill(input: string | Uint8Array, { folder }: ReadOptions = {}): Reading {
  const document = readDocument(input);
  const { text, body, faults, fences, unrepaired, repaired } = document;
  let header: Header | undefined;
  if (repaired) {
    const [written, description] = [textOf(repaired.fields.name), textOf(repaired.fields.description)];
    faults.push(...nameFaults(document, written, folder), ...descriptionFaults(document, description));
    const name = written || folder;
    if (name && description) header = new ReadHeader(name, description, repaired);
  }
  return { header, body, diagnostics: faults.map(toDiagnostic), text, faults, fences, unrepaired, repaired };
}

const textOf = (value: unknown): string => (typeof value === 'string' ? value.trim() : '');

class ReadHeader implements Header {
  /**
   * All headers share one getter. V8 would put a per-header closure in its old space, which would keep the whole file
   * in memory.
   */
  static readonly #lazy = {
    enumerable: true,
    get(this: ReadHeader): Mapping {
      return (this.#frontmatter ??= { ...typedValues(this.#yaml), name: this.name, description: this.description });
    },
  };
  name: string;
  description: string;
  fields: Mapping;
  metadata: Mapping;
  allowedTools: string[];
  manualOnly: boolean;
  declare readonly frontmatter: Mapping;
  readonly #yaml: string;
  #frontmatter: Mapping | undefined;

  constructor(name: string, description: string, { yaml, fields }: { yaml: string; fields: Mapping }) {
    this.name = name;
    this.description = description;
    this.fields = fields;
    this.metadata = isMapping(fields.metadata) ? (mapScalars(fields.metadata, (value) => value ?? '') as Mapping) : {};
    this.allowedTools = splitTools(fields['allowed-tools']);
    this.manualOnly = /^(?:true|yes|on|1)$/i.test(textOf(fields['disable-model-invocation']));
    this.#yaml = yaml;
    Object.defineProperty(this, 'frontmatter', ReadHeader.#lazy);
  }
}

function toDiagnostic({ code, severity, message, line, column }: Fault): Omit<Diagnostic, 'path'> {
  return { code, severity, message, line, column };
}
