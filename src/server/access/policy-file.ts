import { type EventType, FAILSAFE_SCHEMA, load, type State, YAMLException } from 'js-yaml';
import * as z from 'zod';
import { SkillwayError } from '../../errors.ts';
import { describeIssues } from '../mcp/failures.ts';
import { type PolicyDocument, readSettingsFile } from './options.ts';

const VERSION = 1;

export type ParsedRule = ReturnType<typeof rulesIn>[number];

/** Throws unless all of the policy is understood: a misspelt key would otherwise change who sees what. */
export function readPolicy(policy: string | PolicyDocument): ParsedRule[] {
  if (typeof policy !== 'string') return rulesIn(policy, 'The policy');
  // Text that is copied from a web page brings no-break spaces.
  const text = readSettingsFile(policy, 'policy').replaceAll('\u00a0', ' ');
  // YAML would read such a line as the start of a key.
  const comment = text.split('\n').findIndex((line) => line.trimStart().startsWith('//'));
  if (comment >= 0)
    throw new SkillwayError('bad-policy', `The policy ${policy}:${comment + 1} has a // comment.`, {
      hint: 'Start a comment with #.',
    });
  try {
    // Every value stays text, so that a group called 0123 or 1e3 keeps its name.
    return rulesIn(load(text, { schema: FAILSAFE_SCHEMA, listener: refuseBareTag }), `The policy ${policy}`);
  } catch (cause) {
    if (!(cause instanceof YAMLException)) throw cause;
    const place = cause.mark ? `${policy}:${cause.mark.line + 1}` : policy;
    const hint = /alias|tag/.test(cause.reason) ? 'Put quotes around a pattern that starts with * or !.' : undefined;
    throw new SkillwayError('bad-policy', `The policy ${place} is not YAML: ${cause.reason}.`, { cause, hint });
  }
}

/** YAML would drop the "!" of `! secret`, and so grant what was meant to be excluded. */
function refuseBareTag(event: EventType, state: State & { tag?: string }): void {
  if (event === 'close' && state.tag === '!') throw new YAMLException('a "!" is read as a tag');
}

function rulesIn(document: unknown, name: string) {
  const { version } = Object(document);
  if (Number(version) !== VERSION) {
    const fault = version ? `has version ${version}, which this skillway does not know` : 'has no version';
    throw new SkillwayError('bad-policy', `${name} ${fault}.`, { hint: `Start it with "version: ${VERSION}".` });
  }
  const { data, error } = policySchema().safeParse(document);
  if (data) return data.rules;
  throw new SkillwayError('bad-policy', `${name} cannot be used: ${describeIssues(error.issues)}.`, {
    hint: 'Each of its "rules" has "groups", and any of "skills", "tools", "prompts", "resources" and "usage".',
  });
}

function policySchema() {
  const text = z.string().trim().min(1);
  const listOf = (item: z.ZodString) => z.preprocess((given) => [given ?? []].flat(), z.array(item));
  // Word processors bring curly quotes, which would turn an exclusion into a name that matches nothing.
  const patterns = listOf(text.regex(/^[^‘’“”]/, 'Use straight quotes').regex(/^(?!.*,\s*!)/, 'Write a list: [a, b]'));
  const names = patterns.refine((all) => !all.some((each) => /\{.*,/.test(each)), 'Write a list in place of {a,b}');
  const rule = z.strictObject({
    groups: listOf(text).refine((groups) => groups.length > 0, 'Name a group, or "*" for everyone who has signed in'),
    skills: names,
    tools: names,
    prompts: names,
    resources: patterns,
    usage: z.preprocess((given) => (typeof given === 'boolean' ? String(given) : (given ?? 'false')), z.stringbool()),
  });
  return z.strictObject({ version: z.unknown(), rules: z.array(rule) });
}
