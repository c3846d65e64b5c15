import type { Definitions, ToolDefinition } from '../../server/definitions.ts';
import { SkillValidationError } from '../errors.ts';
import type { Logger } from '../logger.ts';
import type { SkillToolRef } from './content.ts';
import type { SkillInstance } from './skill-instance.ts';
import type { SkillValidationReport, SkillValidationResult, ToolValidation } from './validation-report.ts';

/** The tools that a client can call, by name. Those of the catalog itself need no describing. */
export type ServedTools = ReadonlyMap<string, { definition?: ToolDefinition; hidden?: boolean }>;

const CATALOG_TOOLS = ['search_skills', 'load_skill', 'read_resource', 'list_resources'];

export function servedTools({ tools = [], unlistedTools = [] }: Definitions): ServedTools {
  return new Map([
    ...CATALOG_TOOLS.map((name) => [name, {}] as const),
    ...tools.map((definition) => [definition.name, { definition }] as const),
    ...unlistedTools.map((definition) => [definition.name, { definition, hidden: true }] as const),
  ]);
}

export interface ToolAvailability {
  availableTools: string[];
  /** Optional ones too. */
  missingTools: string[];
  /** Whether every required tool is there. */
  isComplete: boolean;
}

export function availabilityOf(refs: SkillToolRef[], tools: ServedTools): ToolAvailability {
  const names = refs.map(({ name }) => name);
  return {
    availableTools: names.filter((name) => tools.has(name)),
    missingTools: names.filter((name) => !tools.has(name)),
    isComplete: refs.every(({ name, required }) => !required || tools.has(name)),
  };
}

const STATUS_IF_MISSING = { strict: 'failed', warn: 'warning', ignore: 'valid' } as const;

export function validateTools(
  skills: readonly SkillInstance[],
  tools: ServedTools,
  usualMode: ToolValidation = 'warn',
): SkillValidationReport {
  const results = skills.map((skill): SkillValidationResult => {
    const validationMode = skill.metadata.toolValidation ?? usualMode;
    const missingTools = skill
      .getToolRefs()
      .flatMap(({ name, required }) => (required && !tools.has(name) ? name : []));
    return {
      skillId: skill.name,
      skillName: skill.metadata.name,
      status: missingTools.length > 0 ? STATUS_IF_MISSING[validationMode] : 'valid',
      missingTools,
      hiddenTools: skill.getToolNames().filter((name) => tools.get(name)?.hidden),
      validationMode,
    };
  });
  const count = (wanted: string): number => results.filter(({ status }) => status === wanted).length;
  const failedCount = count('failed');
  return {
    results,
    isValid: failedCount === 0,
    totalSkills: results.length,
    failedCount,
    warningCount: count('warning'),
  };
}

/** Throws for the skills that failed, and logs the warnings. */
export function enforce(report: SkillValidationReport, logger: Logger): void {
  if (!report.isValid) throw new SkillValidationError(report);
  for (const { status, skillName, missingTools } of report.results)
    if (status === 'warning') logger.warn(`The skill "${skillName}" has missing tools: ${missingTools.join(', ')}.`);
}
