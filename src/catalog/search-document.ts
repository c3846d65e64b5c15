import type { SearchDocument } from '../search/index.ts';
import { splitRefusingSections, withoutRefusals } from './out-of-scope.ts';

/** `triggerHint`, `triggers` and their like, however their words are joined. */
const HINT_FIELD = /^trigger[-_ ]?(?:hint|phrase|word|keyword)?s?$/i;
const TOPIC_FIELD = /^(?:when[-_ ]?to[-_ ]?use|tags|keywords)$/i;

export interface Described {
  name: string;
  description: string;
  frontmatter?: Record<string, unknown>;
  /** For a skill that is written in code, and so has no header. */
  triggerHint?: string;
}

const isCollection = (value: unknown): value is object => typeof value === 'object' && value !== null;

function textsIn(value: unknown): string[] {
  if (isCollection(value)) return Object.values(value).flatMap(textsIn);
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : [];
}

/** The texts of the matching fields, at the top of a header or under `metadata`. */
function fieldTexts(pattern: RegExp, frontmatter: Record<string, unknown> = {}): string[] {
  return [frontmatter, frontmatter.metadata]
    .filter(isCollection)
    .flatMap((fields) => Object.entries(fields))
    .flatMap(([field, value]) => (pattern.test(field) ? textsIn(value) : []));
}

/** The words with which a skill's author says that it is asked for. */
export function hintsOf({ triggerHint, frontmatter }: Described): string[] {
  return [...new Set([...textsIn(triggerHint), ...fieldTexts(HINT_FIELD, frontmatter)])];
}

export function searchDocumentOf(skill: Described, body: string): SearchDocument {
  const triggers = [...hintsOf(skill), ...fieldTexts(TOPIC_FIELD, skill.frontmatter)].map(withoutRefusals).join('\n');
  // The pieces alternate between prose and fenced code. The added line break lets a fence open the body.
  const pieces = (body.startsWith('```') ? `\n${body}` : body).split('\n```');
  const everyOther = (first: number): string => pieces.filter((_, at) => at % 2 === first).join('\n');
  const { kept, refused } = splitRefusingSections(`\n${everyOther(0)}`);
  return {
    name: skill.name,
    description: withoutRefusals(skill.description),
    triggers,
    body: kept,
    limits: refused,
    aside: everyOther(1),
  };
}
