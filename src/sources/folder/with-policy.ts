import { readFileSync } from 'node:fs';
import { sep } from 'node:path';
import { asManualOnly, meansManualOnly, POLICY_FILE, POLICY_FOLDER } from '../../catalog/policy-file.ts';
import type { Entry } from '../../catalog/source.ts';
import { limits } from '../../limits.ts';
import { statOf } from './stamp.ts';

/** Sets `manualOnly`, either way, for a skill that has a folder for the policy file. Any other costs one failed `stat`. */
export function withPolicy<Found extends Entry>(entry: Found, home: string): Found {
  if (!statOf(home + sep + POLICY_FOLDER)) return entry;
  return forbids(home + sep + POLICY_FILE) ? asManualOnly(entry) : { ...entry, manualOnly: false };
}

function forbids(file: string): boolean {
  const stats = statOf(file);
  try {
    return !!stats?.isFile() && stats.size <= limits.frontmatterBytes && meansManualOnly(readFileSync(file));
  } catch {
    return false;
  }
}
