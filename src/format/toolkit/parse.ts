import { findFences } from '../header/fences.ts';
import { isMapping, type Mapping, mapScalars, typedValues } from '../yaml.ts';
import { type Document, readDocument } from '../read-document.ts';
import { ALLOWED_FIELDS } from '../specification.ts';
import { ParseError, ValidationError } from './errors.ts';
import { strictShape } from './strict.ts';
import type {
  SkillBody,
  SkillContent,
  SkillFile,
  SkillFrontmatter,
  SkillFrontmatterParseResult,
  SkillParseResult,
  SkillProperties,
} from './types.ts';

export interface ParseOptions {
  /** `strict`, the default, wants the fence on the first line. `embedded` allows white space before it. */
  inputMode?: 'strict' | 'embedded';
}

function readOrThrow(content: SkillContent, { inputMode }: ParseOptions): Document {
  const document = readDocument(inputMode === 'embedded' ? content.trimStart() : content);
  const { syntax, types } = strictShape(document);
  if (syntax) throw new ParseError(syntax.message, syntax);
  if (types[0]) throw new ValidationError(types[0].message, types[0]);
  return document;
}

/** The specification's fields of a header that YAML accepts, each as it was typed. A wrong type is left out. */
export function propertiesOf({ repaired, unrepaired }: Document): SkillProperties {
  const fields = repaired?.fields ?? (unrepaired?.value as Mapping);
  const text = (value: unknown) => (typeof value === 'string' ? value : value === null ? '' : undefined);
  return {
    name: text(fields.name)?.trim() ?? '',
    description: text(fields.description)?.trim() ?? '',
    license: text(fields.license),
    compatibility: text(fields.compatibility),
    allowedTools: text(fields['allowed-tools']),
    metadata: isMapping(fields.metadata) ? (mapScalars(fields.metadata, text) as Record<string, string>) : undefined,
  };
}

/**
 * The specification's fields and the body. Throws `ParseError` or `ValidationError`. Lengths are not checked.
 *
 * @example
 * const { properties, body } = parseSkillContent(text);
 * console.log(properties.name, properties.allowedTools);
 */
export function parseSkillContent(content: SkillContent, options: ParseOptions = {}): SkillParseResult {
  const document = readOrThrow(content, options);
  return { properties: propertiesOf(document), body: document.body.trim() };
}

/**
 * Like `parseSkillContent`, but under the specification's keys, and with every other field too.
 *
 * @example
 * const { metadata, body } = parseFrontmatter(text);
 * console.log(metadata['allowed-tools']);
 */
export function parseFrontmatter(content: SkillContent, options: ParseOptions = {}): SkillFrontmatterParseResult {
  const document = readOrThrow(content, options);
  const { text, fences, unrepaired, body } = document;
  const fields = unrepaired?.value as Mapping;
  const hasExtensions = Object.keys(fields).some((key) => !ALLOWED_FIELDS.has(key));
  const typed = hasExtensions ? typedValues(text.slice(fences!.start, fences!.end)) : fields;
  return { metadata: { ...typed, ...skillPropertiesToDict(propertiesOf(document)) }, body: body.trim() };
}

/**
 * Renames the specification's fields to camel case.
 *
 * @example
 * frontmatterToProperties({ name: 'tides', description: 'Tides.', 'allowed-tools': 'Read' }).allowedTools; // 'Read'
 */
export function frontmatterToProperties(frontmatter: SkillFrontmatter): SkillProperties {
  const { name, description, license, compatibility, 'allowed-tools': allowedTools, metadata } = frontmatter;
  return { name, description, license, compatibility, allowedTools, metadata };
}

/**
 * The inverse of `frontmatterToProperties`. Absent fields and an empty `metadata` are left out.
 *
 * @example
 * skillPropertiesToDict({ name: 'tides', description: 'Tides.', allowedTools: 'Read' })['allowed-tools']; // 'Read'
 */
export function skillPropertiesToDict(properties: SkillProperties): SkillFrontmatter {
  const { name, description, license, compatibility, allowedTools, metadata } = properties;
  const filled = metadata && Object.keys(metadata).length > 0 ? metadata : undefined;
  const optional = Object.entries({ license, compatibility, 'allowed-tools': allowedTools, metadata: filled });
  return { name, description, ...Object.fromEntries(optional.filter(([, value]) => value != null)) };
}

/**
 * The trimmed body, or the whole text when it has no closed frontmatter. Never throws.
 *
 * @example
 * extractBody('---\nname: tides\n---\nSteps.\n'); // 'Steps.'
 */
export function extractBody(content: SkillContent): SkillBody {
  const fences = findFences(content);
  return (typeof fences === 'string' ? content : content.slice(fences.body)).trim();
}

/**
 * The file named `SKILL.md`, else the one named `skill.md`.
 *
 * @example
 * findSkillMdFile([{ name: 'notes.md' }, { name: 'SKILL.md' }]); // { name: 'SKILL.md' }
 */
export function findSkillMdFile<File extends { name: string }>(files: Iterable<File>): File | null {
  const all = [...files];
  return all.find(({ name }) => name === 'SKILL.md') ?? all.find(({ name }) => name === 'skill.md') ?? null;
}

/**
 * Parses the main file among `files`. `location` names their folder in an error.
 *
 * @example
 * const { name, description } = readSkillProperties([{ name: 'SKILL.md', content: text }]);
 */
export function readSkillProperties(
  files: Iterable<SkillFile>,
  { location }: { location?: string } = {},
): SkillProperties {
  const main = findSkillMdFile(files);
  if (!main)
    throw new ParseError(`SKILL.md not found${location ? ` in ${location}` : ''}`, { code: 'missing-main-file' });
  return parseSkillContent(main.content).properties;
}
