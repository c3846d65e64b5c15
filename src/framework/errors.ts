import { SkillwayError } from '../errors.ts';
import type { SkillValidationReport, SkillValidationResult } from './skills/validation-report.ts';

/**
 * A decorator or a function form was given options that cannot work.
 *
 * @example
 * try {
 *   skill({ name: 'Not a slug', description: 'Plans a sail.', instructions: 'Check the tides.' });
 * } catch (error) {
 *   if (error instanceof InvalidOptionsError) console.error(error.message);
 * }
 */
export class InvalidOptionsError extends SkillwayError {
  override name = 'InvalidOptionsError';

  constructor(subject: string, fault: string, hint?: string) {
    super('INVALID_OPTIONS', `${subject}: ${fault.replace(/\.?$/, '.')}`, { hint });
  }
}

/**
 * Nothing provides a token that was asked for.
 *
 * @example
 * await buildServer(Harbour).catch((error) => {
 *   if (error instanceof ProviderNotAvailableError) console.error(`Missing: ${error.chain.at(-1)}`);
 * });
 */
export class ProviderNotAvailableError extends SkillwayError {
  override name = 'ProviderNotAvailableError';
  /** From the provider that was asked for to the one that is missing. */
  readonly chain: string[];

  constructor(chain: string[]) {
    const path = chain.length > 1 ? ` (${chain.join(' -> ')})` : '';
    super('PROVIDER_NOT_AVAILABLE', `The provider ${chain.at(-1)} is not available${path}.`, {
      hint: 'List it under "providers" of the app or the server.',
    });
    this.chain = chain;
  }
}

/**
 * Providers depend on each other in a circle.
 *
 * @example
 * await buildServer(Harbour).catch((error) => {
 *   if (error instanceof CircularDependencyError) console.error(error.chain.join(' needs '));
 * });
 */
export class CircularDependencyError extends SkillwayError {
  override name = 'CircularDependencyError';
  readonly chain: string[];

  constructor(chain: string[]) {
    super('CIRCULAR_DEPENDENCY', `Providers have a circular dependency: ${chain.join(' -> ')}.`);
    this.chain = chain;
  }
}

/**
 * `loadInstructions()` or `build()` was called on a `SkillContext` that does not override it.
 *
 * @example
 * class PlanASail extends SkillContext {}
 * const metadata = { name: 'plan-a-sail', description: 'Plans a sail.', instructions: 'Check the tides.' };
 * await new PlanASail({ metadata }).build().catch((error) => {
 *   if (error instanceof SkillContextNotImplementedError) console.error(error.method); // build
 * });
 */
export class SkillContextNotImplementedError extends SkillwayError {
  override name = 'SkillContextNotImplementedError';
  readonly skillName: string;
  readonly method: string;

  constructor(skillName: string, method: string) {
    super('SKILL_CONTEXT_NOT_IMPLEMENTED', `${method}() is not implemented for the skill "${skillName}".`, {
      hint: 'Override it, or ask the SkillInstance in scope.skills.',
    });
    this.skillName = skillName;
    this.method = method;
  }
}

/**
 * A skill's `{ file }` or `{ url }` could not be read.
 *
 * @example
 * await buildServer(Harbour).catch((error) => {
 *   if (error instanceof SkillInstructionFetchError) console.error(error.skillName, error.message);
 * });
 */
export class SkillInstructionFetchError extends SkillwayError {
  override name = 'SkillInstructionFetchError';
  readonly skillName: string;

  constructor(skillName: string, reason: string, options?: ErrorOptions) {
    super('SKILL_INSTRUCTION_FETCH_FAILED', `The skill "${skillName}" has no instructions. ${reason}`, options);
    this.skillName = skillName;
  }
}

/**
 * Under `strict` validation, a skill lacks a tool that it requires.
 *
 * @example
 * await buildServer(Harbour).catch((error) => {
 *   if (error instanceof SkillValidationError) console.error(error.failedSkills);
 * });
 */
export class SkillValidationError extends SkillwayError {
  override name = 'SkillValidationError';
  readonly failedSkills: SkillValidationResult[];
  readonly report: SkillValidationReport;

  constructor(report: SkillValidationReport) {
    const failed = report.results.filter(({ status }) => status === 'failed');
    const faults = failed.map(
      ({ skillName, missingTools }) =>
        `The skill "${skillName}" failed tool validation, with missing tools: ${missingTools.join(', ')}.`,
    );
    super('SKILL_VALIDATION_FAILED', faults.join(' '), { hint: 'Add the tools, or mark them "required: false".' });
    this.failedSkills = failed;
    this.report = report;
  }
}
