import type { Diagnostic } from '../errors.ts';
import type { Host, HostReaction } from '../hosts/index.ts';

/** What one host does with a skill that has a finding. */
export interface HostEffect {
  id: string;
  name: string;
  /** `unknown` where the host has not been tried with this fault. */
  outcome: HostReaction | 'offers' | 'unknown';
  /** Follows the host's name in a sentence. */
  phrase: string;
}

/** The line at fault, cut to a readable length. `column` counts from 1 within `text`. */
export interface Excerpt {
  text: string;
  column: number;
}

export interface Finding extends Diagnostic {
  /** The next step. */
  hint: string;
  /** Whether a fix can mend it without changing any value. */
  fixable: boolean;
  /** The repository or package that was fetched. `path` is then a POSIX path in it. */
  source?: string;
  excerpt?: Excerpt;
  hosts?: HostEffect[];
}

/** What a rule says about one place. Without a `path` it is about the main file. */
export interface Observation extends Partial<Finding> {
  code: string;
  message: string;
  hint: string;
  /** For a concern, a digest of the lines at fault. It tells an old one from a new one. */
  evidence?: string;
  /** For a fault that affects only some hosts. It is reported only if one of the selected hosts passes `test`. */
  affects?: Pick<HostEffect, 'outcome' | 'phrase'> & { test: (host: Host) => boolean; onlyIfNamed?: boolean };
}

export interface CheckOptions {
  /** Applies the specification to the letter, in place of the default rules. */
  strict?: boolean;
  /** The hosts to check for, by id. A fault that all of them tolerate is only a warning. Default: all. */
  hosts?: readonly string[];
  /** The codes of the rules to turn off. */
  ignore?: readonly string[];
  onProgress?: (progress: { found: number; checked: number }) => void;
  signal?: AbortSignal;
}

/** Copies a string. A slice of a file's text, and any string built from one, would keep the whole file in memory. */
export const detach = (text: string): string => ` ${text}`.slice(1);
