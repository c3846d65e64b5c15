// The text of a SKILL.md: read, validate, prompts, diff and patch. Nothing here needs Node.
export { estimateTokens } from './estimate-tokens.ts';
export { applySkillPatch, type SkillPatchApplyOptions } from './patch/apply-patch.ts';
export { createSkillPatch, type SkillPatchCreateOptions } from './patch/create-patch.ts';
export { diffSkillContent, type SkillDiffSegment, type SkillLineDiff } from './patch/diff.ts';
export type * from './patch/types.ts';
export { validateSkillPatch } from './patch/validate-patch.ts';
export { type Header, type Reading, type ReadOptions, readSkill } from './read-skill.ts';
export {
  type DisclosurePromptEntry,
  type SkillPromptEntry,
  skillsPrompt,
  type SkillsPromptOptions,
} from './skills-prompt.ts';
export {
  ALLOWED_FIELDS,
  MAX_COMPATIBILITY_LENGTH,
  MAX_DESCRIPTION_LENGTH,
  MAX_SKILL_NAME_LENGTH,
  normalizeNFKC,
  SKILL_FRONTMATTER_KEYS,
} from './specification.ts';
export { ParseError, type SkillIssue, ValidationError } from './toolkit/errors.ts';
export {
  extractBody,
  findSkillMdFile,
  frontmatterToProperties,
  parseFrontmatter,
  type ParseOptions,
  parseSkillContent,
  readSkillProperties,
  skillPropertiesToDict,
} from './toolkit/parse.ts';
export {
  type DisclosureInstructionOptions,
  type SkillPromptSource,
  toDisclosureInstructions,
  toDisclosurePrompt,
  toPrompt,
} from './toolkit/prompts.ts';
export {
  handleSkillRead,
  type ReadToolSchema,
  type ReadToolSchemaOptions,
  type SkillReadArgs,
  type SkillReadError,
  type SkillReadErrorCode,
  type SkillReadResult,
  toReadToolSchema,
} from './toolkit/read-tool.ts';
export {
  createSkillRegistry,
  type SkillDescriptor,
  type SkillRegistry,
  type SkillRegistrySnapshot,
  type SkillSource,
  skillSourceFromEntries,
} from './toolkit/registry.ts';
export { extractResourceLinks, type ResourceLink } from './toolkit/resource-links.ts';
export type * from './toolkit/types.ts';
export {
  findSkillIssues,
  type ValidateEntriesOptions,
  type ValidateOptions,
  validateSkillContent,
  validateSkillEntries,
  validateSkillProperties,
} from './toolkit/validate.ts';
