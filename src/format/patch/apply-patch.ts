import { formatBytes, limits } from '../../limits.ts';
import { readDocument } from '../read-document.ts';
import { type ValidateOptions, validateSkillContent } from '../toolkit/validate.ts';
import { matchesOf } from './matches.ts';
import type { SkillPatchApplyResult, SkillPatchIssue, SkillPatchIssueCode, SkillPatchOperation } from './types.ts';
import { badExpectedMatches, isCount, validateSkillPatch } from './validate-patch.ts';

export interface SkillPatchApplyOptions {
  /** For the operations that do not give their own. */
  expectedMatches?: number;
  /** Whether the result must follow the specification. Default: it must, but may keep the extra fields that it had. */
  validate?: boolean | ValidateOptions;
}

/**
 * Applies operations in order, each to the result of the last. The first failure stops it. Never throws.
 *
 * @example
 * const operations = [{ type: 'replace', before: 'twice a day', after: 'every hour' }];
 * const result = applySkillPatch(text, { version: 1, operations });
 * console.log(result.ok ? result.content : result.errors);
 */
export function applySkillPatch(
  content: string,
  patch: unknown,
  { expectedMatches, validate = true }: SkillPatchApplyOptions = {},
): SkillPatchApplyResult {
  const checked = validateSkillPatch(patch);
  if (!checked.ok) return checked;
  if (expectedMatches !== undefined && !isCount(expectedMatches)) return { ok: false, errors: [badExpectedMatches()] };

  const { operations } = checked.patch;
  let result = content;
  for (const [index, operation] of operations.entries()) {
    const next = applyOperation(result, operation, operation.expectedMatches ?? expectedMatches);
    if (typeof next !== 'string') {
      const errors = [{ ...next, operationIndex: index, operationType: operation.type }];
      return { ok: false, errors, appliedOperations: index };
    }
    result = next;
  }

  const appliedOperations = operations.length;
  const messages = validate ? validateResult(content, result, validate === true ? {} : validate) : [];
  if (messages.length === 0) return { ok: true, content: result, appliedOperations };
  return { ok: false, errors: messages.map((message) => ({ code: 'SKILL_INVALID', message })), appliedOperations };
}

function validateResult(content: string, result: string, { expectedName, allowedFields = [] }: ValidateOptions) {
  const kept = Object.keys(readDocument(content).repaired?.fields ?? {});
  return validateSkillContent(result, {
    expectedName,
    allowedFields: allowedFields === true || [...kept, ...allowedFields],
  });
}

function changeOf(operation: SkillPatchOperation): { field: string; target: string; text: string } {
  if (!('anchor' in operation)) {
    return { field: 'before', target: operation.before, text: 'after' in operation ? operation.after : '' };
  }
  const { anchor, text, position } = operation;
  return { field: 'anchor', target: anchor, text: position === 'before' ? text + anchor : anchor + text };
}

function applyOperation(content: string, operation: SkillPatchOperation, wanted?: number): string | SkillPatchIssue {
  const { field, target, text } = changeOf(operation);
  if (!target && content) return { code: 'OPERATION_TARGET_EMPTY', message: '"before" must not be empty.', field };
  const { occurrence } = operation;
  // An empty text is found once in empty content.
  const matches = !target ? [0] : matchesOf(content, target, occurrence ? 1 : target.length);
  const expected = occurrence?.of ?? wanted;
  const fail = (code: SkillPatchIssueCode, message: string): SkillPatchIssue => ({
    code,
    message,
    field,
    matchCount: matches.length,
    ...(expected && { expectedMatches: expected }),
    snippet: target.slice(0, 80).replaceAll('\n', '\\n').slice(0, 80),
  });
  if (matches.length === 0) return fail('OPERATION_TARGET_NOT_FOUND', `The text of "${field}" was not found.`);
  const found = `The text of "${field}" is found ${matches.length === 1 ? 'once' : `${matches.length} times`}`;
  if (!expected && matches.length > 1) {
    return fail('OPERATION_TARGET_AMBIGUOUS', `${found}. Add context to it, or set "expectedMatches".`);
  }
  if (expected && matches.length !== expected)
    return fail('OPERATION_MATCH_COUNT_MISMATCH', `${found}, not ${expected}.`);

  if (occurrence || matches.length === 1) {
    const start = matches[(occurrence?.index ?? 1) - 1];
    return content.slice(0, start) + text + content.slice(start + target.length);
  }
  // Changing every match can multiply the text, operation after operation.
  const growth = matches.length * (text.length - target.length);
  if (growth > 0 && content.length + growth > limits.mainFileBytes) {
    return fail('PATCH_TOO_LARGE', `The result would be over the limit of ${formatBytes(limits.mainFileBytes)}.`);
  }
  return content.split(target).join(text);
}
