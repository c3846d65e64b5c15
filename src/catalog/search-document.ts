import type { SearchDocument } from '../search/index.ts';

/** `triggerHint`, `when_to_use`, `triggers`, `tags` and `keywords`, however their words are joined. */
const TRIGGER_FIELD = /^(?:trigger[-_ ]?(?:hint|phrase|word|keyword)?s?|when[-_ ]?to[-_ ]?use|tags|keywords)$/i;

interface Described {
  name: string;
  description: string;
  frontmatter: Record<string, unknown>;
}

const isCollection = (value: unknown): value is object => typeof value === 'object' && value !== null;

function textsIn(value: unknown): string[] {
  if (isCollection(value)) return Object.values(value).flatMap(textsIn);
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : [];
}

/** The texts of a header's trigger fields, at its top or under `metadata`. */
export function triggersOf(frontmatter: Record<string, unknown>): string[] {
  return [frontmatter, frontmatter.metadata]
    .filter(isCollection)
    .flatMap(Object.entries)
    .flatMap(([field, value]) => (TRIGGER_FIELD.test(field) ? textsIn(value) : []));
}

export function searchDocumentOf({ name, description, frontmatter }: Described, body: string): SearchDocument {
  return { name, description, triggers: triggersOf(frontmatter).join('\n'), body };
}
