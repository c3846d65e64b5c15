export type { CheckReport } from '../check/check-sources.ts';
export type { CheckOptions, Excerpt, Finding, HostEffect } from '../check/finding.ts';
export { ruleCodes } from '../check/codes.ts';
export { checkSkills } from './check-skills.ts';
export * from './doctor/index.ts';
export { type Fix, type FixOptions, type FixReport, fixSkills } from './fix-skills.ts';
export { type NewSkill, newSkill, type NewSkillOptions } from './new-skill.ts';
export { type PatchIssue, type PatchOptions, type PatchResult, patchSkill } from './patch-skill.ts';
export * from './triggers/index.ts';
