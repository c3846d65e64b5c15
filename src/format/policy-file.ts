import { decode } from './decode.ts';
import { isMapping, parseYaml } from './yaml.ts';

/** Whether a host's policy file in a skill, such as Codex's `agents/openai.yaml`, keeps models from choosing it. */
export function forbidsModels(bytes: Uint8Array): boolean {
  const { value } = parseYaml(decode(bytes) ?? '');
  return isMapping(value) && isMapping(value.policy) && /^false$/i.test(String(value.policy.allow_implicit_invocation));
}
