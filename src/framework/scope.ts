import type { AppOptions, ServerMetadata } from './app.ts';
import type { Logger } from './logger.ts';
import type { PromptMetadata } from './prompts/metadata.ts';
import type { InjectionToken } from './providers/token.ts';
import { Registry, type RegistryEntry } from './registry.ts';
import type { ResourceMetadata, ResourceTemplateMetadata } from './resources/metadata.ts';
import type { SkillRegistry } from './skills/skill-registry.ts';
import { type ToolMetadata, visibilityOf } from './tools/metadata.ts';

export interface Providers {
  get<T>(token: InjectionToken<T>): T;
  getScope(): Scope;
}

/** All that one running server has declared. */
export interface Scope {
  metadata: ServerMetadata;
  logger: Logger;
  apps: AppRegistry;
  tools: ToolRegistry;
  prompts: PromptRegistry;
  resources: ResourceRegistry;
  skills: SkillRegistry;
  /** The server's own global providers, which all callers share. */
  providers: Providers;
}

/**
 * A server's apps, as `scope.apps`.
 *
 * @example
 * const names = scope.apps.getApps().map(({ name }) => name);
 */
export class AppRegistry extends Registry<RegistryEntry<AppOptions>> {
  getApps(): RegistryEntry<AppOptions>[] {
    return this.all();
  }
}

/**
 * A server's tools, as `scope.tools`.
 *
 * @example
 * const names = scope.tools.getTools().map(({ name }) => name);
 */
export class ToolRegistry extends Registry<RegistryEntry<ToolMetadata>> {
  getTools(includeHidden = false): RegistryEntry<ToolMetadata>[] {
    return this.all().filter(({ metadata }) => includeHidden || visibilityOf(metadata) === 'public');
  }
}

/**
 * A server's prompts, as `scope.prompts`.
 *
 * @example
 * const names = scope.prompts.getPrompts().map(({ name }) => name);
 */
export class PromptRegistry extends Registry<RegistryEntry<PromptMetadata>> {
  /** No prompt is hidden, so `includeHidden` changes nothing. */
  getPrompts(_includeHidden?: boolean): RegistryEntry<PromptMetadata>[] {
    return this.all();
  }
}

type ResourceEntry = RegistryEntry<ResourceMetadata | ResourceTemplateMetadata>;

/**
 * A server's resources, as `scope.resources`. Resources may share a name, and `findByName` then gives the first.
 *
 * @example
 * const uris = scope.resources.getResources().map(({ metadata }) => metadata.uri);
 */
export class ResourceRegistry extends Registry<ResourceEntry> {
  protected override keyOf({ metadata }: ResourceEntry): string {
    return 'uri' in metadata ? metadata.uri : metadata.uriTemplate;
  }

  override findByName(name: string): ResourceEntry | undefined {
    return this.all().find((entry) => entry.name === name);
  }

  getResources(): RegistryEntry<ResourceMetadata>[] {
    return this.all().filter((entry): entry is RegistryEntry<ResourceMetadata> => 'uri' in entry.metadata);
  }

  getResourceTemplates(): RegistryEntry<ResourceTemplateMetadata>[] {
    return this.all().filter((entry): entry is RegistryEntry<ResourceTemplateMetadata> => !('uri' in entry.metadata));
  }
}
