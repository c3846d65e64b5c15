import { decode } from './decode.ts';
import { isMapping, parseYaml } from './yaml.ts';

/** Whether a host's policy file in a skill, such as Codex's `agents/openai.yaml`, keeps models from choosing it. */
export function forbidsModels(bytes: Uint8Array): boolean {
  const text = decode(bytes) ?? '';
  // Most of these files only say how to display the skill, and a catalog reads each of them when it opens.
  if (!text.includes('allow_implicit_invocation') || !/false/i.test(text)) return false;
  const { value } = parseYaml(text);
  return isMapping(value) && isMapping(value.policy) && /^false$/i.test(String(value.policy.allow_implicit_invocation));
}
