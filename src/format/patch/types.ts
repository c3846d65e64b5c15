interface Targeting {
  /** Exactly this many matches must exist, and all are changed. Without it there must be one. */
  expectedMatches?: number;
  /** For text that repeats: the target starts at exactly `of` places, and only number `index`, from 1, is changed. */
  occurrence?: { index: number; of: number };
}

/** `add` is another spelling of `insert`, and `remove` of `delete`. Targets are literal text. */
export type SkillPatchOperation = Targeting &
  (
    | { type: 'replace'; before: string; after: string }
    | { type: 'insert' | 'add'; anchor: string; text: string; position?: 'before' | 'after' }
    | { type: 'delete' | 'remove'; before: string }
  );

export type SkillPatchOperationType = SkillPatchOperation['type'];

export interface SkillPatch {
  version: 1;
  operations: SkillPatchOperation[];
}

export type SkillPatchIssueCode =
  | 'PATCH_NOT_OBJECT'
  | 'PATCH_INVALID_VERSION'
  | 'PATCH_MISSING_OPERATIONS'
  | 'PATCH_TOO_LARGE'
  | 'OPERATION_INVALID'
  | 'OPERATION_TARGET_EMPTY'
  | 'OPERATION_INVALID_POSITION'
  | 'OPERATION_INVALID_EXPECTED_MATCHES'
  | 'OPERATION_TARGET_NOT_FOUND'
  | 'OPERATION_TARGET_AMBIGUOUS'
  | 'OPERATION_MATCH_COUNT_MISMATCH'
  | 'SKILL_INVALID';

export interface SkillPatchIssue {
  code: SkillPatchIssueCode;
  message: string;
  operationIndex?: number;
  operationType?: string;
  field?: string;
  matchCount?: number;
  expectedMatches?: number;
  /** The start of the target: at most 80 characters, with line breaks as `\n`. */
  snippet?: string;
}

export type SkillPatchValidationResult =
  | { ok: true; patch: SkillPatch; errors?: undefined }
  | { ok: false; errors: SkillPatchIssue[]; patch?: undefined };

/** `appliedOperations` is absent when the patch is malformed. */
export type SkillPatchApplyResult =
  | { ok: true; content: string; appliedOperations: number; errors?: undefined }
  | { ok: false; errors: SkillPatchIssue[]; appliedOperations?: number; content?: undefined };
