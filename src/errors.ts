import type { ErrorCode } from './error-codes.ts';

/** Something wrong with a skill or a source. It is reported and not thrown, so the other skills still load. */
export interface Diagnostic {
  /** Stable and kebab-case, such as `missing-description`. */
  code: string;
  severity: 'error' | 'warning';
  message: string;
  /** The file or folder at fault. It can be a path on this machine, so it is never sent over HTTP. */
  path: string;
  /** Counted from 1. */
  line?: number;
  column?: number;
  /** What to do next, for a skill that could not be loaded. */
  hint?: string;
}

export interface SkillwayErrorOptions extends ErrorOptions {
  /** What to do next. */
  hint?: string;
}

const brand = Symbol.for('skillway.error');

/**
 * A failure that a caller can tell apart by its `code`.
 *
 * @example
 * try {
 *   await skills.load('sql-reveiw');
 * } catch (error) {
 *   if (SkillwayError.is(error, 'skill-not-found')) console.log(error.hint);
 * }
 */
export class SkillwayError extends Error {
  override name = 'SkillwayError';
  readonly code: ErrorCode;
  readonly hint: string | undefined;

  constructor(code: ErrorCode, message: string, { hint, ...options }: SkillwayErrorOptions = {}) {
    super(message, options);
    this.code = code;
    this.hint = hint;
    Object.defineProperty(this, brand, { value: true });
  }

  /** Unlike `instanceof`, this also recognizes errors from a second copy of the package. */
  static is(error: unknown, code?: ErrorCode): error is SkillwayError {
    return error instanceof Error && brand in error && (code === undefined || ('code' in error && error.code === code));
  }
}

/** One line for a person or a model: what went wrong, then what to do about it. */
export function explain(error: unknown): string {
  if (SkillwayError.is(error) && error.hint) return `${error.message} ${error.hint}`;
  if (typeof error !== 'object' || error === null) return String(error);
  if ('message' in error && typeof error.message === 'string') return error.message;
  if (error.toString && error.toString !== Object.prototype.toString)
    return (error as { toString(): string }).toString();
  // Only the keys are shown. The values can be secrets, as in a thrown request, and this line may go to a caller.
  return `An object was thrown in place of an error, with the fields ${JSON.stringify(Object.keys(error))}.`;
}
