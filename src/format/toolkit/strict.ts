// The specification's verdict on what the lenient reader found.
import { locator } from '../fault.ts';
import { isPlainFence } from '../header/fences.ts';
import { outline } from '../header/outline.ts';
import { isMapping, type Mapping } from '../yaml.ts';
import { fieldPosition, type Document } from '../read-document.ts';
import type { SkillIssue } from './errors.ts';

const OPTIONAL_TEXT = ['license', 'compatibility', 'allowed-tools'];
const NOT_A_STRING = /^(?:[-+]?\d[\d.]*|true|false|null|~)$/;

export const NO_OPENING_FENCE = 'SKILL.md must start with YAML frontmatter (---)';

export interface Shape {
  /** Why a strict program finds no header. */
  syntax?: SkillIssue;
  /** The fields that are missing or of the wrong type. */
  types: SkillIssue[];
  /** Scalars as typed. */
  fields: Mapping;
}

export function strictShape(document: Document): Shape {
  const syntax = syntaxIssue(document);
  if (syntax) return { syntax, types: [], fields: {} };
  const fields = document.unrepaired?.value as Mapping;
  return { types: typeIssues(document, fields), fields };
}

function syntaxIssue({ text, fences, unrepaired, faults }: Document): SkillIssue | undefined {
  const refusal = faults.find((fault) => fault.severity === 'error');
  const at = (offset: number) => locator(text)(offset);
  if (fences ? fences.open > 0 || !isPlainFence(text, 0) : refusal?.code === 'missing-frontmatter') {
    return { code: fences ? 'misplaced-fence' : 'missing-frontmatter', message: NO_OPENING_FENCE, ...at(0) };
  }
  if (fences ? !isPlainFence(text, fences.end) : refusal?.code === 'unclosed-frontmatter') {
    const code = fences ? 'misplaced-fence' : 'unclosed-frontmatter';
    return { code, message: 'SKILL.md frontmatter is not properly closed with ---', ...at(fences?.end ?? 0) };
  }
  if (refusal && (!unrepaired || refusal.code === 'frontmatter-too-large')) {
    const { code, message, line, column } = refusal;
    return { code, message, line, column };
  }
  if (unrepaired?.error) {
    // The reader knows the cause, where a YAML parser knows only the place at which it gave up.
    const cause = faults.find(({ code }) => /^(?:invalid-yaml|unquoted-colon|ambiguous-field)$/.test(code)) ?? refusal;
    const { code = 'invalid-yaml', message = unrepaired.error.reason, line, column } = cause ?? {};
    return { code, message: `Invalid YAML in frontmatter: ${message}`, line, column };
  }
  if (isMapping(unrepaired?.value)) return undefined;
  return { code: 'unreadable-header', message: 'SKILL.md frontmatter must be a YAML mapping', ...at(0) };
}

function typeIssues(document: Document, fields: Mapping): SkillIssue[] {
  const issues: SkillIssue[] = [];
  const add = (code: string, key: string, message: string) =>
    issues.push({ code, message, ...fieldPosition(document, key) });
  const required = ['name', 'description'];
  for (const key of required) {
    if (fields[key] === undefined) add(`missing-${key}`, key, `Missing required field in frontmatter: ${key}`);
  }
  for (const key of required) {
    const value = fields[key];
    const isFine = value === undefined || (typeof value === 'string' && value.trim());
    if (!isFine) add(`missing-${key}`, key, `Field '${key}' must be a non-empty string`);
  }
  for (const key of OPTIONAL_TEXT) {
    if (isCollection(fields[key])) add('field-type', key, `Field '${key}' must be a string`);
  }
  const fault = fields.metadata === undefined ? undefined : metadataFault(document, fields.metadata);
  if (fault) add('field-type', 'metadata', `Field 'metadata' must ${fault}`);
  return issues;
}

const isCollection = (value: unknown): boolean => typeof value === 'object' && value !== null;

function metadataFault({ text, fences }: Document, metadata: unknown): string | undefined {
  if (!isMapping(metadata)) return 'be a YAML mapping';
  if (Object.values(metadata).some(isCollection)) return 'hold only scalar values';
  // The parser turns every key into a string, so look up how a doubtful key was written in the file.
  const doubtful = Object.keys(metadata).filter((key) => !/^[a-z][\w.-]*$/i.test(key) || NOT_A_STRING.test(key));
  const field = doubtful.length > 0 && outline(text, fences!.start, fences!.end).find(({ key }) => key === 'metadata');
  if (!field) return undefined;
  const typed = text.slice(field.valueStart, field.end);
  if (/^ +(?:\? +[[{]|[[{].*[\]}] *:)/m.test(typed)) return 'have scalar keys';
  const isBare = (key: string) => NOT_A_STRING.test(key) && !typed.includes(`"${key}"`) && !typed.includes(`'${key}'`);
  return doubtful.some(isBare) ? 'have string keys' : undefined;
}
