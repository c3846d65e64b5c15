import { decode } from './decode.ts';
import { isMapping, parseYaml } from './yaml.ts';

const FORBIDDING_LINE = /^[ \t]*allow_implicit_invocation:[ \t]*["']?false\b/im;

/**
 * Whether a host's policy file in a skill, such as Codex's `agents/openai.yaml`, keeps models from choosing the skill.
 * With `lenient`, a file that is not valid YAML is repaired first.
 */
export function forbidsModels(bytes: Uint8Array, { lenient = false } = {}): boolean {
  const text = decode(bytes) ?? (lenient ? new TextDecoder().decode(bytes) : '');
  // Most of these files only say how to display the skill, and a catalog reads each of them when it opens.
  if (!text.includes('allow_implicit_invocation') || !/false/i.test(text)) return false;
  const { value, error } = parseYaml(text);
  if (error && lenient) return FORBIDDING_LINE.test(text);
  return isMapping(value) && isMapping(value.policy) && /^false$/i.test(String(value.policy.allow_implicit_invocation));
}
