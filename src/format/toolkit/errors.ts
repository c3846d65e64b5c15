import type { Position } from '../fault.ts';

/** A breach of the specification. `line` and `column` count from 1, and are absent when there is no text to point at. */
export interface SkillIssue extends Partial<Position> {
  code: string;
  message: string;
}

abstract class IssueError extends Error {
  readonly code: string | undefined;
  readonly line: number | undefined;
  readonly column: number | undefined;

  constructor(message: string, { code, line, column }: Partial<SkillIssue> = {}) {
    super(message);
    this.code = code;
    this.line = line;
    this.column = column;
  }
}

/**
 * The text has no frontmatter that YAML can read.
 *
 * @example
 * try {
 *   parseSkillContent('No frontmatter.');
 * } catch (error) {
 *   if (error instanceof ParseError) console.log(error.code); // missing-frontmatter
 * }
 */
export class ParseError extends IssueError {
  override name = 'ParseError';
}

/**
 * The frontmatter was read, and a field is missing or of the wrong type.
 *
 * @example
 * try {
 *   parseSkillContent('---\nname: tides\n---\n');
 * } catch (error) {
 *   if (error instanceof ValidationError) console.log(error.code); // missing-description
 * }
 */
export class ValidationError extends IssueError {
  override name = 'ValidationError';
}
