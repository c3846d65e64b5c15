import type { Capability } from '../check/capabilities.ts';
import type { Finding } from '../check/finding.ts';
import type { Diagnostic } from '../errors.ts';
import type { LocalEdit } from './local-folder.ts';
import type { Conflict } from './merge-folder.ts';

/**
 * - `modified`: at the wanted version already, with local edits.
 * - `gone`: its source no longer has it.
 * - `refused`: going on would destroy what is there.
 * - `drifted`: it differs from the lock, in a frozen install.
 *
 * From `conflict` on, the skill is as it was before the command.
 */
export type Status =
  | ('added' | 'updated' | 'restored' | 'moved' | 'removed' | 'unchanged' | 'modified')
  | ('conflict' | 'needs-consent' | 'gone' | 'refused' | 'drifted' | 'failed');

/** What became of one skill. Paths are POSIX, in its folder. */
export interface Outcome {
  name: string;
  status: Status;
  message?: string;
  /** The skill's new folder, if it moved. */
  movedTo?: string;
  /** The code of the error, if it `failed`. */
  code?: string;
  /** The files that were written or removed. */
  changed?: string[];
  /** Local edits and additions, which are still there. */
  edits?: LocalEdit[];
  conflicts?: Conflict[];
  /** What is new or changed, of all that can run. */
  powers?: Power[];
  /** For a skill that is new to the project, what it can run, and the kinds of those. */
  capabilities?: Capability[];
  brings?: Capability['kind'][];
  /** What deserves a look. For a skill that was there already, only what is new. */
  concerns?: Finding[];
  /** With the `diff` option, every change to the folder. After a conflict, every change in the source. */
  diff?: string;
  /** Files of the source that were not installed, and hosts that do not see the skill. */
  warnings?: Diagnostic[];
}

export interface Report {
  lockFile: string;
  /** The lock of another installer that was taken over. */
  imported?: string;
  /** Sorted by name. */
  skills: Outcome[];
  /** Skills of the source that cannot be loaded. */
  diagnostics: Diagnostic[];
  /** What the user should know that concerns no single skill. */
  notices: string[];
}

export function failure(name: string, error: unknown): Outcome {
  if (!(error instanceof Error)) throw error;
  const { code, hint } = error as { code?: unknown; hint?: string };
  const message = hint ? `${error.message} ${hint}` : error.message;
  return { name, status: 'failed', code: typeof code === 'string' ? code : undefined, message };
}

/** A new or changed capability, as it is put to the user. */
export interface Power extends Pick<Capability, 'kind' | 'path'> {
  change: 'new' | 'changed' | 'removed';
  /** Lines that start with `+`, `-` or a space. Absent for a binary file, and where only its mode changed. */
  diff?: string;
}
