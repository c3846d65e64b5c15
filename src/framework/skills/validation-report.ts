export const TOOL_VALIDATIONS = ['strict', 'warn', 'ignore'] as const;

/** What a missing required tool does at start: stop it, log a warning, or nothing. */
export type ToolValidation = (typeof TOOL_VALIDATIONS)[number];

export interface SkillValidationResult {
  skillId: string;
  skillName: string;
  status: 'valid' | 'warning' | 'failed';
  /** Required ones only. */
  missingTools: string[];
  /** Callable, though not in `tools/list`. */
  hiddenTools: string[];
  validationMode: ToolValidation;
}

export interface SkillValidationReport {
  results: SkillValidationResult[];
  isValid: boolean;
  totalSkills: number;
  failedCount: number;
  warningCount: number;
}
