import type { Diagnostic } from '../../errors.ts';

/** A request, and whether it should reach a skill. */
export interface TriggerCase {
  /** The ids that the case is about. There is one, unless its author lets any of several fire. */
  skills: string[];
  query: string;
  shouldTrigger: boolean;
  /** The file that holds the case. */
  path: string;
  /** Where the case starts, in a JSON file. */
  line?: number;
}

/** A prompt that tests something other than triggering. */
export interface SkippedCase {
  query: string;
  path: string;
  reason: string;
}

export interface Suite {
  cases: TriggerCase[];
  skipped: SkippedCase[];
  diagnostics: Diagnostic[];
}

/** Eval files, wherever they are kept. */
export interface EvalFolder {
  /** POSIX, relative to the skill's or the plugin's folder. */
  paths: string[];
  text(path: string): Promise<string>;
  /** A path as a person should see it. */
  locate(path: string): string;
}

export const caseKey = ({ skills, query, shouldTrigger }: Omit<TriggerCase, 'path'>): string =>
  JSON.stringify([skills, query, shouldTrigger]);

const HANDS_OVER = [
  /\bdefer(s|red|ring)? (\S+ ){0,4}to\b/i,
  /\b(redirect|rout(e|ing)|delegat|hand(s|ed|ing)?[ -](off|over))\w* [^.]{0,60}\bskill\b/i,
  /(\bnot|n't|\bnever) (be )?(trigger|activat|invok|load|fire|use)\w* [^.]{0,40}\bskill\b/i,
  /\bskill (\w+ )?(not|\w+n't|never) (be )?(trigger|activat|invok|load|fire|use)/i,
];

/** Adds a task prompt as a case. It should trigger its skill, unless its expected output speaks of another skill. */
export function addTask(suite: Suite, task: Omit<TriggerCase, 'shouldTrigger'>, expected: unknown): void {
  const words = JSON.stringify(expected ?? '');
  if (HANDS_OVER.some((pattern) => pattern.test(words))) {
    suite.skipped.push({ query: task.query, path: task.path, reason: 'It expects a hand-over to another skill.' });
  } else {
    suite.cases.push({ ...task, shouldTrigger: true });
  }
}
