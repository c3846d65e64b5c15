import { readFile as readBytes } from 'node:fs/promises';

export {
  acceptedContent,
  type AuthInfo,
  type CallToolResult,
  type EmbeddedResource,
  type GetPromptResult,
  type ImageContent,
  inputRequired,
  inputResponse,
  type ReadResourceResult,
  ResourceNotFoundError,
  type TextContent,
} from '@modelcontextprotocol/server';
export { z } from 'zod';
export { SkillwayError } from '../errors.ts';
export { App, type AppOptions, FrontMcp, type ServerMetadata } from './app.ts';
export * from './errors.ts';
export { ExecutionContextBase } from './execution-context-base.ts';
export type { ContextInit } from './execution.ts';
export { type Logger, LogLevel } from './logger.ts';
export type { PromptMetadata } from './prompts/metadata.ts';
export { PromptContext, type PromptOutput } from './prompts/prompt-context.ts';
export { Prompt, prompt } from './prompts/prompt.ts';
export { Provider, type ProviderEntry, type ProviderOptions, ProviderScope } from './providers/provider.ts';
export { CurrentRequest, type InjectionToken, Token } from './providers/token.ts';
export type { RegistryEntry, RegistryEvent } from './registry.ts';
export type { ResourceMetadata, ResourceTemplateMetadata } from './resources/metadata.ts';
export { ResourceContext } from './resources/resource-context.ts';
export { Resource, resource, ResourceTemplate } from './resources/resource.ts';
export {
  AppRegistry,
  PromptRegistry,
  ResourceRegistry,
  type Scope,
  type Scope as ScopeEntry,
  ToolRegistry,
} from './scope.ts';
export { type BuildOptions, buildServer, type DeclaredServer, serve, type ServeOptions } from './serve.ts';
export type * from './skills/content.ts';
export type { InstructionSource, SkillMetadata, SkillToolInput } from './skills/metadata.ts';
export { SkillContext } from './skills/skill-context.ts';
export { SkillInstance } from './skills/skill-instance.ts';
export { SkillRegistry, type SkillSearchOptions, type SkillSearchResult } from './skills/skill-registry.ts';
export { Skill, skill, skillDir } from './skills/skill.ts';
export type { SkillValidationReport, SkillValidationResult, ToolValidation } from './skills/validation-report.ts';
export type { ToolInput, ToolMetadata, ToolOutput } from './tools/metadata.ts';
export { ToolContext } from './tools/tool-context.ts';
export { Tool, tool } from './tools/tool.ts';

/**
 * A file's text.
 *
 * @example
 * const notes = await readFile('./notes.md');
 */
export function readFile(path: string | URL, encoding: BufferEncoding = 'utf8'): Promise<string> {
  return readBytes(path, encoding);
}
