import { closest, distance } from 'fastest-levenshtein';
import { SkillwayError } from '../errors.ts';

/** These lose text, or stop a host from loading the skill. */
const ERRORS = {
  'no-skills': 'The sources hold no skill.',
  unreadable: 'A file or folder cannot be read.',
  'not-a-file': 'SKILL.md is a folder or a special file.',
  'misnamed-main-file': 'The main file has a name that hosts do not look for.',
  'main-file-case': 'SKILL.md is spelled in other letter case.',
  'file-too-large': 'The main file is over the size limit.',
  'skill-too-large': 'The skill has too many files or bytes.',
  'not-utf8': 'The main file is not saved as UTF-8.',
  utf16: 'The main file is saved as UTF-16.',
  'byte-order-mark': 'The main file starts with a byte-order mark.',
  'missing-frontmatter': 'The main file has no header.',
  'unclosed-frontmatter': 'The header has no closing fence.',
  'misplaced-fence': 'The header is not at the top, or has a wrong fence.',
  'frontmatter-too-large': 'The header is too long or too deep.',
  'merge-conflict': 'The header holds conflict markers.',
  'unreadable-header': 'The header is beyond repair.',
  'ambiguous-field': 'The header has two different names or descriptions.',
  'invalid-yaml': 'The header is not valid YAML.',
  'unquoted-colon': 'A value holds an unquoted colon.',
  'comment-cuts-value': 'An unquoted # cuts a value short.',
  'argument-hint-list': 'YAML reads the argument hint as a list.',
  'missing-name': 'The header has no name.',
  'missing-description': 'The header has no description.',
  'description-too-long': 'The description is over 1,024 characters.',
};

const WARNINGS = {
  'ambiguous-comment': 'YAML takes part of a sentence for a comment.',
  'misread-description': 'YAML loses part of the description.',
  'invalid-name': 'The name is not lowercase letters, digits and hyphens.',
  'name-mismatch': 'The name differs from that of the folder.',
  'duplicate-name': 'Another skill has the same name.',
  'missing-file': 'A link or a path leads to no file.',
  'unfilled-template': 'The skill still holds the placeholders of a template.',
  'ignored-triggers': 'Trigger text stands in a field that hosts ignore.',
  'long-body': 'The body is longer than the specification advises.',
  'manual-only-offered': 'Some hosts offer a manual-only skill to the model.',
  'withheld-file': 'The text names a file that is not given out.',
  secret: 'The skill holds a credential.',
  'key-file': 'A file is named like a private key.',
  'dead-link': 'A symbolic link leads nowhere.',
  'link-leaves-skill': 'A symbolic link leads out of the skill.',
  'too-deep': 'Folders past the depth limit were not searched.',
  'passed-over': 'A hidden folder holds a skill, and was not searched.',
  'bad-manifest': 'A plugin or marketplace manifest cannot be read.',
};

/** The warnings that deserve a look before a skill is trusted. */
const CONCERNS = {
  'hidden-unicode': 'The text holds invisible characters.',
  'hides-from-user': 'The text tells the model to hide something from the user.',
  'drops-instructions': 'The text tells the model to ignore earlier instructions.',
  'runs-download': 'Code is downloaded and run.',
  'runs-decoded': 'A string is decoded and run.',
  'sends-credentials': 'Credentials are sent to another machine.',
  'blanket-bash': 'The skill lets the model run any command without asking.',
};

const STRICT_ONLY = {
  'unknown-field': 'The specification does not define a field.',
  'field-type': 'A field has the wrong type.',
  'compatibility-too-long': 'The compatibility field is over 500 characters.',
};

const RULES: Record<string, string> = { ...ERRORS, ...WARNINGS, ...CONCERNS, ...STRICT_ONLY };

/** The code of every rule. docs/authoring.md says what each means. */
export const ruleCodes: readonly string[] = Object.keys(RULES);

export const breaksSkill = (code: string): boolean => code in ERRORS;

export const isConcern = (code: string): boolean => code in CONCERNS;

/** Two sentences: what the rule finds, and why that matters. A source may report a code that is no rule's. */
export function describeRule(code: string): [finds: string, matters: string] {
  const finds = RULES[code] ?? 'A source or a file has a fault.';
  if (breaksSkill(code)) return [finds, 'Some hosts then lose text, or do not load the skill.'];
  if (isConcern(code)) return [finds, 'That deserves a look before the skill is trusted.'];
  if (code in STRICT_ONLY) return [finds, 'That is against the Agent Skills specification.'];
  return [finds, 'Hosts can load the skill, but it may not work or be shared as its author meant.'];
}

/** Throws `unknown-rule`, so that a mistyped code is not taken for a rule that is off. */
export function requireRule(code: string): string {
  if (ruleCodes.includes(code)) return code;
  const near = closest(code, ruleCodes);
  const isTypo = distance(code, near) <= code.length / 2;
  const hint = isTypo ? `Did you mean "${near}"?` : `The codes are ${ruleCodes.join(', ')}.`;
  throw new SkillwayError('unknown-rule', `No rule has the code "${code}".`, { hint });
}
