import { changeFolders } from '../client/replace-folder.ts';
import type { Side } from './merge-text.ts';
import type { Report } from './outcome.ts';
import { placeOf, realPathOf } from './place.ts';
import type { RunOptions } from './run.ts';
import { hasSeal, sealedSkills } from './seal.ts';

export interface InstallOptions extends RunOptions {
  /** Never write the lock, and report each skill that differs from it as `drifted`. */
  frozen?: boolean;
  /** Discard edits to the locked files. Added files stay. */
  force?: boolean;
  /** The side that wins where local edits conflict with a lock that has moved on. Default: none. */
  prefer?: Side;
}

/** Makes the installed skills those of the lock, keeping local edits. */
export async function installSkills(options: InstallOptions = {}): Promise<Report> {
  const place = placeOf(options);
  // A frozen install vouches for the bytes, so it reads them.
  const maySkip = !options.frozen && !options.dryRun && hasSeal(place);
  const sealed = maySkip && (await changeFolders(realPathOf(place.skills), () => sealedSkills(place)));
  if (!sealed) return (await import('./reproduce.ts')).reproduceLock(place, options);
  return { lockFile: place.lockFile, skills: sealed.map((name) => ({ name, status: 'unchanged' })), diagnostics: [] };
}
