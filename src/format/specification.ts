export const MAX_SKILL_NAME_LENGTH = 64;
export const MAX_DESCRIPTION_LENGTH = 1024;
export const MAX_COMPATIBILITY_LENGTH = 500;

export const SKILL_FRONTMATTER_KEYS = [
  'name',
  'description',
  'license',
  'compatibility',
  'allowed-tools',
  'metadata',
] as const;

/** The fields that the specification defines. */
export const ALLOWED_FIELDS: Set<string> = new Set(SKILL_FRONTMATTER_KEYS);

/**
 * Normalizes text to Unicode NFKC, the form in which names are compared.
 *
 * @example
 * normalizeNFKC('ｐｄｆ'); // 'pdf'
 */
export function normalizeNFKC(text: string): string {
  return text.normalize('NFKC');
}

/** Says how `text` passes a limit, which counts code points. Undefined when it fits. */
export function excess(text: string, limit: number): string | undefined {
  const length = text.length > limit ? text.length - (text.match(/[^\0-\uffff]/gu)?.length ?? 0) : 0;
  return length > limit ? `exceeds ${limit} character limit (${length} chars)` : undefined;
}

/** The specification's rules that a name breaks, each as the rest of a sentence. */
export function brokenNameRules(typed: string): string[] {
  const name = normalizeNFKC(typed.trim());
  return [
    excess(name, MAX_SKILL_NAME_LENGTH),
    name !== name.toLowerCase() && 'must be lowercase',
    (name.startsWith('-') || name.endsWith('-')) && 'cannot start or end with a hyphen',
    name.includes('--') && 'cannot contain consecutive hyphens',
    /[^\p{L}\p{N}-]/u.test(name) && 'contains invalid characters: only letters, digits and hyphens are allowed',
  ].filter((fault) => typeof fault === 'string');
}
