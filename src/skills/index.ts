export type { LoadedSkill, Skill } from '../catalog/skill.ts';
export type {
  Entry,
  FileContent,
  ListedFile,
  Listing,
  ListOptions,
  ReadOptions,
  Scan,
  SkillFile,
  Source,
} from '../catalog/source.ts';
export type { EmbedOptions, EmbedProgress, SearchMode } from '../catalog/vectors/meaning.ts';
export type { ErrorCode } from '../error-codes.ts';
export { type Diagnostic, SkillwayError } from '../errors.ts';
export { limits } from '../limits.ts';
export type { Candidate, Decision, RouteMethod, RouteOptions, Thinker } from '../routing/index.ts';
export { folderSource } from '../sources/folder/index.ts';
export { type MemoryFiles, memorySource } from '../sources/memory/index.ts';
export { type ListedTool, toolList } from './agent-tools.ts';
export type { AgentTool, AgentTools, ToolOptions } from './agent-tool-types.ts';
export type * from './api.ts';
export { openSkills } from './open-skills.ts';
export { defaultSources, userSources } from './sources.ts';
