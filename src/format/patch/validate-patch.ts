import { limits } from '../../limits.ts';
import { isMapping, type Mapping } from '../yaml.ts';
import type { SkillPatchIssue, SkillPatchIssueCode, SkillPatchOperation, SkillPatchValidationResult } from './types.ts';

export const isCount = (value: unknown): value is number => Number.isInteger(value) && (value as number) > 0;

const issue = (code: SkillPatchIssueCode, field: string, rule: string): SkillPatchIssue => ({
  code,
  field,
  message: `"${field}" must be ${rule}.`,
});

export const badExpectedMatches = (): SkillPatchIssue =>
  issue('OPERATION_INVALID_EXPECTED_MATCHES', 'expectedMatches', 'a positive integer');

/**
 * Checks the shape of a patch from a model or a file. Every operation is checked, and unknown keys are dropped.
 *
 * @example
 * const result = validateSkillPatch({ version: 1, operations: [{ type: 'delete', before: ' (draft)' }] });
 * console.log(result.ok ? result.patch : result.errors);
 */
export function validateSkillPatch(patch: unknown): SkillPatchValidationResult {
  const fail = (...errors: SkillPatchIssue[]): SkillPatchValidationResult => ({ ok: false, errors });
  if (!isMapping(patch)) return fail({ code: 'PATCH_NOT_OBJECT', message: 'A patch must be an object.' });
  if (patch.version !== 1) return fail(issue('PATCH_INVALID_VERSION', 'version', '1'));
  if (!Array.isArray(patch.operations)) return fail(issue('PATCH_MISSING_OPERATIONS', 'operations', 'an array'));
  if (patch.operations.length > limits.patchOperations) {
    return fail(issue('PATCH_TOO_LARGE', 'operations', `within the limit of ${limits.patchOperations}`));
  }
  const operations: SkillPatchOperation[] = [];
  const errors: SkillPatchIssue[] = [];
  for (const [operationIndex, given] of (patch.operations as unknown[]).entries()) {
    const read = readOperation(given);
    if ('type' in read) operations.push(read);
    else {
      const type = isMapping(given) && typeof given.type === 'string' ? { operationType: given.type } : {};
      errors.push({ ...read, operationIndex, ...type });
    }
  }
  return errors.length > 0 ? fail(...errors) : { ok: true, patch: { version: 1, operations } };
}

function readOperation(given: unknown): SkillPatchOperation | SkillPatchIssue {
  if (!isMapping(given)) return { code: 'OPERATION_INVALID', message: 'An operation must be an object.' };
  const change = readChange(given);
  const { expectedMatches, occurrence } = given;
  if (!('type' in change)) return change;
  if (expectedMatches !== undefined && !isCount(expectedMatches)) return badExpectedMatches();
  if (occurrence === undefined) return expectedMatches ? { ...change, expectedMatches } : change;
  const { index, of } = isMapping(occurrence) ? occurrence : {};
  if (isCount(index) && isCount(of) && index <= of && !expectedMatches) return { ...change, occurrence: { index, of } };
  return issue('OPERATION_INVALID', 'occurrence', '{ index, of } with index from 1 to of, and without expectedMatches');
}

function readChange({ type, before, after, anchor, text, position }: Mapping): SkillPatchOperation | SkillPatchIssue {
  const isFilled = (value: unknown): value is string => typeof value === 'string' && value !== '';
  switch (type) {
    case 'replace':
      if (typeof before !== 'string') return issue('OPERATION_INVALID', 'before', 'a string');
      return typeof after === 'string' ? { type, before, after } : issue('OPERATION_INVALID', 'after', 'a string');
    case 'insert':
    case 'add':
      if (!isFilled(anchor)) return issue('OPERATION_TARGET_EMPTY', 'anchor', 'a non-empty string');
      if (!isFilled(text)) return issue('OPERATION_INVALID', 'text', 'a non-empty string');
      if (position === undefined) return { type, anchor, text };
      if (position === 'before' || position === 'after') return { type, anchor, text, position };
      return issue('OPERATION_INVALID_POSITION', 'position', '"before" or "after"');
    case 'delete':
    case 'remove':
      return isFilled(before) ? { type, before } : issue('OPERATION_TARGET_EMPTY', 'before', 'a non-empty string');
    default:
      return issue('OPERATION_INVALID', 'type', 'replace, insert, add, delete or remove');
  }
}
