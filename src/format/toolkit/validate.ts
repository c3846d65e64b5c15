import { isMapping } from '../yaml.ts';
import { fieldPosition, type Document, readDocument } from '../read-document.ts';
import {
  ALLOWED_FIELDS,
  excess,
  MAX_COMPATIBILITY_LENGTH,
  MAX_DESCRIPTION_LENGTH,
  brokenNameRules,
  normalizeNFKC,
} from '../specification.ts';
import type { SkillIssue } from './errors.ts';
import { findSkillMdFile, propertiesOf } from './parse.ts';
import { NO_OPENING_FENCE, strictShape } from './strict.ts';
import type { SkillContent, SkillFile, SkillProperties } from './types.ts';

export interface ValidateOptions {
  /** The name of the skill's folder, which `name` must equal. */
  expectedName?: string;
  /** Fields to accept beside the specification's, or `true` for any. */
  allowedFields?: readonly string[] | true;
}

export interface ValidateEntriesOptions extends ValidateOptions {
  /** Names the folder in messages. Default: `skill`. */
  location?: string;
  exists?: boolean;
  isDirectory?: boolean;
}

const isBlank = (value: unknown): boolean => typeof value !== 'string' || !value.trim();

function propertyIssues(properties: SkillProperties, expectedName?: unknown): (SkillIssue & { field: string })[] {
  const { name, description, compatibility, license, allowedTools, metadata }: SkillProperties = Object(properties);
  const issues: (SkillIssue & { field: string })[] = [];
  const add = (code: string, field: string, message: string) => issues.push({ code, field, message });
  const mustBe = (field: string, what: string, code = 'field-type') =>
    add(code, field, `Field '${field}' must be ${what}`);
  const limit = (field: string, label: string, text: string, most: number) => {
    const fault = excess(text, most);
    if (fault) add(`${field}-too-long`, field, `${label} ${fault}`);
  };

  if (isBlank(name)) mustBe('name', 'a non-empty string', 'missing-name');
  else for (const fault of brokenNameRules(name)) add('invalid-name', 'name', `Skill name '${name.trim()}' ${fault}`);

  if (isBlank(description)) mustBe('description', 'a non-empty string', 'missing-description');
  else limit('description', 'Description', description, MAX_DESCRIPTION_LENGTH);

  if (compatibility !== undefined) {
    if (isBlank(compatibility))
      mustBe('compatibility', typeof compatibility === 'string' ? 'a non-empty string' : 'a string');
    else limit('compatibility', 'Compatibility', compatibility, MAX_COMPATIBILITY_LENGTH);
  }
  if (license !== undefined && typeof license !== 'string') mustBe('license', 'a string');
  if (allowedTools !== undefined && typeof allowedTools !== 'string') mustBe('allowed-tools', 'a string');
  const isStringMap = isMapping(metadata) && Object.values(metadata).every((value) => typeof value === 'string');
  if (metadata !== undefined && !isStringMap) mustBe('metadata', 'a string map');

  if (expectedName === undefined || expectedName === null) return issues;
  if (typeof expectedName !== 'string') add('name-mismatch', 'name', "The option 'expectedName' must be a string");
  else if (!isBlank(name) && normalizeNFKC(expectedName) !== normalizeNFKC(name.trim())) {
    add('name-mismatch', 'name', `Directory name '${expectedName}' must match skill name '${name.trim()}'`);
  }
  return issues;
}

/** Every breach of the specification in what the reader found. `fatal` is the one that a strict parser stops at. */
export function judge(document: Document, options: ValidateOptions = {}): { fatal?: SkillIssue; issues: SkillIssue[] } {
  const { expectedName, allowedFields = [] } = options;
  const { syntax, types, fields } = strictShape(document);
  const issues = document.faults
    .filter(({ code }) => code === 'byte-order-mark' || code === 'utf16')
    .map(({ code, message, line, column }): SkillIssue => ({
      code,
      message: `${NO_OPENING_FENCE}. ${message}`,
      line,
      column,
    }));
  issues.push(...(syntax ? [syntax] : types));
  const [fatal] = issues;
  if (syntax) return { fatal, issues };

  const isAllowed = (key: string) =>
    allowedFields === true || ALLOWED_FIELDS.has(key) || (Array.isArray(allowedFields) && allowedFields.includes(key));
  const unknown = Object.keys(fields).filter((key) => !isAllowed(key));
  if (unknown.length > 0) {
    const allowed = [...ALLOWED_FIELDS].sort().join(', ');
    const message = `Unexpected fields in frontmatter: ${unknown.toSorted().join(', ')}. Only ${allowed} are allowed`;
    issues.push({ code: 'unknown-field', message, ...fieldPosition(document, unknown[0], 'key') });
  }
  for (const { field, code, message } of propertyIssues(
    { ...propertiesOf(document), metadata: undefined },
    expectedName,
  )) {
    if (!code.startsWith('missing-')) issues.push({ code, message, ...fieldPosition(document, field) });
  }
  return { fatal, issues };
}

/**
 * Like `validateSkillContent`, but each message comes with a code, a line and a column.
 *
 * @example
 * for (const { line, code, message } of findSkillIssues(text)) console.log(line, code, message);
 */
export function findSkillIssues(content: SkillContent, options?: ValidateOptions): SkillIssue[] {
  if (typeof content !== 'string' && !ArrayBuffer.isView(content))
    return [{ code: 'invalid-content', message: 'The content of SKILL.md must be a string', line: 1, column: 1 }];
  const { fatal, issues } = judge(readDocument(content), options ?? {});
  return fatal ? [fatal] : issues;
}

/**
 * Lists the ways in which a SKILL.md breaks the specification. The list is empty for a valid file, and has one
 * message for a file that cannot be parsed.
 *
 * @example
 * validateSkillContent('---\nname: tides\ndescription: Gives tide times.\n---\nSteps.'); // []
 */
export function validateSkillContent(content: SkillContent, options?: ValidateOptions): string[] {
  return findSkillIssues(content, options).map((issue) => issue.message);
}

/**
 * Like `validateSkillContent`, for properties that are already parsed.
 *
 * @example
 * validateSkillProperties({ name: 'tides', description: 'Gives tide times.' }, { expectedName: 'tides' }); // []
 */
export function validateSkillProperties(
  properties: SkillProperties,
  options?: Pick<ValidateOptions, 'expectedName'>,
): string[] {
  return propertyIssues(properties, options?.expectedName).map((issue) => issue.message);
}

/**
 * Like `validateSkillContent`, for a skill's folder that you give as a list of files.
 *
 * @example
 * const messages = validateSkillEntries([{ name: 'SKILL.md', content: text }], { expectedName: 'tides' });
 */
export function validateSkillEntries(
  files: Iterable<SkillFile> | null | undefined,
  options?: ValidateEntriesOptions,
): string[] {
  const { location = 'skill', exists, isDirectory } = options ?? {};
  if (exists !== false && isDirectory === false) return [`Not a directory: ${location}`];
  if (exists === false || !files) return [`Path does not exist: ${location}`];
  const main = findSkillMdFile(Array.from(files).filter(Boolean));
  return main ? validateSkillContent(main.content, options) : ['Missing required file: SKILL.md'];
}
