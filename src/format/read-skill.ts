import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import type { Diagnostic } from '../errors.ts';
import { formatBytes, limits } from '../limits.ts';
import { splitTools } from './allowed-tools.ts';
import { decode } from './decode.ts';
import { type Edit, type Fault, locator, type Position } from './fault.ts';
import { outline, valueOffset } from './header/outline.ts';
import { exceedsBytes, type Frontmatter, readFrontmatter } from './read-frontmatter.ts';
import { excess, MAX_DESCRIPTION_LENGTH, nameFaults, normalizeNFKC } from './specification.ts';
import { isMapping, type Mapping, mapScalars, scalarOf, typedValues } from './yaml.ts';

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

export interface Reading extends Frontmatter {
  /** Absent when the skill cannot be loaded. A diagnostic of severity `error` then says why. */
  header?: Header;
  /** All that follows the closing fence's line, or the whole text when there is none. */
  body: string;
  /** The decoded file without its byte-order mark. Every offset and position refers to it. */
  text: string;
  /** `faults`, without their hints and edits. */
  diagnostics: Omit<Diagnostic, 'path'>[];
}

export interface ReadOptions {
  /** The name to fall back on, and to warn about when `name` differs. */
  folder?: string;
}

const START = { line: 1, column: 1 };
const SAVE_AS_UTF8 = 'Save it as UTF-8 without a byte-order mark.';

/** Reads a SKILL.md as its author meant it, and says what other programs will trip over. Never throws. */
export function readSkill(input: string | Uint8Array, { folder }: ReadOptions = {}): Reading {
  const isText = typeof input === 'string';
  if (isText ? exceedsBytes(input, limits.mainFileBytes) : input.length > limits.mainFileBytes) {
    const message = `The file is over the limit of ${formatBytes(limits.mainFileBytes)}.`;
    return unreadable('file-too-large', message, 'Move the bulk to supporting files.');
  }
  const mark = isText ? input.startsWith('\ufeff') && 'utf-8' : getBOMEncoding(input);
  const text = isText ? input.slice(mark ? 1 : 0) : decode(input);
  if (text === undefined || text[0] === '\0' || text[1] === '\0') {
    return unreadable('not-utf8', 'The file is not UTF-8 text. Save it as UTF-8.', 'Any editor can convert it.');
  }

  const { faults, fences, unrepaired, repaired } = readFrontmatter(text);
  if (mark) {
    const [code, message] =
      mark === 'utf-8'
        ? ['byte-order-mark', 'The file starts with a byte-order mark.']
        : ['utf16', 'The file is UTF-16.'];
    // No edit is needed: `text` is already what to save.
    faults.unshift({ code, severity: 'warning', message, hint: SAVE_AS_UTF8, ...START, edits: [] });
  }
  const body = text.slice(fences?.body);
  const reading: Reading = { header: undefined, body, text, diagnostics: [], faults, fences, unrepaired, repaired };
  if (repaired) reading.header = readHeader(reading, repaired.yaml, repaired.fields, folder);
  reading.diagnostics = faults.map(toDiagnostic);
  return reading;
}

/** Where a top-level field is, or the start of the file when it is absent. */
export function fieldPosition({ text, fences }: Reading, key: string, part: 'key' | 'value' = 'value'): Position {
  const field = fences && outline(text, fences.start, fences.end).findLast((each) => each.key === key);
  if (!field) return START;
  return locator(text)(part === 'key' ? field.start + field.indent : valueOffset(text, field));
}

function readHeader(reading: Reading, yaml: string, fields: Mapping, folder?: string): Header | undefined {
  const report = (
    severity: Fault['severity'],
    code: string,
    key: string,
    message: string,
    hint: string,
    edits?: Edit[],
  ) => reading.faults.push({ code, severity, message, hint, edits, ...fieldPosition(reading, key) });
  const [written, description] = [fields.name, fields.description].map((value) =>
    typeof value === 'string' ? value.trim() : '',
  );
  const name = written || folder;

  if (!written) {
    const edits = name && description && fields.name === undefined ? nameEdits(reading, name) : undefined;
    const message = `The skill has no name${name ? `, so it goes by "${name}"` : ''}.`;
    report(name ? 'warning' : 'error', 'missing-name', 'name', message, `Add "name: ${name || 'my-skill'}".`, edits);
  } else if (folder && written !== folder && normalizeNFKC(written) !== normalizeNFKC(folder)) {
    const message = `The name "${written}" differs from the folder's, "${folder}".`;
    report('warning', 'name-mismatch', 'name', message, 'Rename one of them.');
  } else {
    const [fault] = nameFaults(written);
    const hint = 'Use lowercase letters, digits and single hyphens.';
    if (fault) report('warning', 'invalid-name', 'name', `The name "${written}" ${fault}.`, hint);
  }

  if (!description) {
    const hint = 'Say in "description" what it does and when to use it.';
    report('error', 'missing-description', 'description', whyNoDescription(fields), hint);
  }
  const tooLong = excess(description, MAX_DESCRIPTION_LENGTH);
  if (tooLong) {
    report('warning', 'description-too-long', 'description', `The description ${tooLong}.`, 'Move detail to the body.');
  }
  if (!name || !description) return undefined;

  let frontmatter: Mapping | undefined;
  const manual = fields['disable-model-invocation'];
  return {
    name,
    description,
    get frontmatter() {
      return (frontmatter ??= { ...typedValues(yaml), name, description });
    },
    fields,
    metadata: isMapping(fields.metadata) ? (mapScalars(fields.metadata, (scalar) => scalar ?? '') as Mapping) : {},
    allowedTools: splitTools(fields['allowed-tools']),
    manualOnly: typeof manual === 'string' && /^(?:true|yes|on|1)$/i.test(manual.trim()),
  };
}

/** Writes down the name that the skill already goes by, unless it is one that the specification forbids. */
function nameEdits({ text, fences }: Reading, name: string): Edit[] | undefined {
  const { start, end } = fences!;
  const [first] = outline(text, start, end);
  if (first.key === undefined || first.indent > 0 || nameFaults(name).length > 0) return undefined;
  const lineBreak = /\r\n?|\n/.exec(text)![0];
  return [{ start, end: start, text: `name: ${scalarOf(name)}${lineBreak}` }];
}

function whyNoDescription(fields: Mapping): string {
  if (fields.description instanceof Object) return 'The description is a list or a map, not text.';
  const misspelt = Object.keys(fields).find((key) => key !== 'description' && /^d[ei]s[cr]/i.test(key));
  return `The skill has no description${misspelt ? `: "${misspelt}" is not spelled "description"` : ''}.`;
}

function toDiagnostic({ code, severity, message, line, column }: Fault): Omit<Diagnostic, 'path'> {
  return { code, severity, message, line, column };
}

function unreadable(code: string, message: string, hint: string): Reading {
  const fault: Fault = { code, severity: 'error', message, hint, ...START };
  return { body: '', text: '', faults: [fault], diagnostics: [toDiagnostic(fault)] };
}
