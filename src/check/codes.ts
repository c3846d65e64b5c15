import { closest, distance } from 'fastest-levenshtein';
import { SkillwayError } from '../errors.ts';

/** These lose text, or stop a host from loading the skill. */
const ERRORS = [
  'no-skills',
  'unreadable',
  'not-a-file',
  'misnamed-main-file',
  'main-file-case',
  'file-too-large',
  'skill-too-large',
  'not-utf8',
  'utf16',
  'byte-order-mark',
  'missing-frontmatter',
  'unclosed-frontmatter',
  'misplaced-fence',
  'frontmatter-too-large',
  'merge-conflict',
  'unreadable-header',
  'ambiguous-field',
  'invalid-yaml',
  'unquoted-colon',
  'comment-cuts-value',
  'argument-hint-list',
  'missing-name',
  'missing-description',
  'description-too-long',
];

const WARNINGS = [
  'ambiguous-comment',
  'misread-description',
  'invalid-name',
  'name-mismatch',
  'duplicate-name',
  'missing-file',
  'long-body',
  'manual-only-offered',
  'withheld-file',
  'secret',
  'key-file',
  'dead-link',
  'link-leaves-skill',
  'too-deep',
  'passed-over',
  'bad-manifest',
];

/** The warnings that deserve a look before a skill is trusted. */
const CONCERNS = [
  'hidden-unicode',
  'hides-from-user',
  'drops-instructions',
  'runs-download',
  'runs-decoded',
  'sends-credentials',
  'blanket-bash',
];

const STRICT_ONLY = ['unknown-field', 'field-type', 'compatibility-too-long'];

/** The code of every rule. docs/authoring.md says what each means. */
export const ruleCodes: readonly string[] = [...ERRORS, ...WARNINGS, ...CONCERNS, ...STRICT_ONLY];

export const breaksSkill = (code: string): boolean => ERRORS.includes(code);

export const isConcern = (code: string): boolean => CONCERNS.includes(code);

/** Throws `unknown-rule`, so that a mistyped code is not taken for a rule that is off. */
export function requireRule(code: string): string {
  if (ruleCodes.includes(code)) return code;
  const near = closest(code, ruleCodes);
  const isTypo = distance(code, near) <= code.length / 2;
  const hint = isTypo ? `Did you mean "${near}"?` : `The codes are ${ruleCodes.join(', ')}.`;
  throw new SkillwayError('unknown-rule', `No rule has the code "${code}".`, { hint });
}
