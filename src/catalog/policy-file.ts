// Codex keeps a skill from its model by a file beside SKILL.md. A source finds that out for each entry.
import { forbidsModels } from '../format/policy-file.ts';
import { limits } from '../limits.ts';
import type { Entry } from './source.ts';

export const POLICY_FOLDER = 'agents';
export const POLICY_FILE = `${POLICY_FOLDER}/openai.yaml`;

export const meansManualOnly = (bytes: Uint8Array): boolean => forbidsModels(bytes, { lenient: true });

/** A file that cannot be read does not make the skill manual-only. */
export async function isManualBy<File extends { size: number }>(
  file: File | undefined,
  read: (file: File) => Promise<Uint8Array>,
): Promise<boolean> {
  return !!file && file.size <= limits.frontmatterBytes && read(file).then(meansManualOnly, () => false);
}

/** The version changes too, since the main file may be unchanged. */
export function asManualOnly<Found extends Entry>(entry: Found): Found {
  return { ...entry, manualOnly: true, version: `${entry.version}manual;` };
}
