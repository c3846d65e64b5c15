import {
  isInputRequiredResult,
  ResourceNotFoundError,
  specTypeSchemas,
  type InputRequiredResult,
  type ReadResourceResult,
  type Resource,
  type ResourceTemplateType,
} from '@modelcontextprotocol/server';
import type {
  Answer,
  Completer,
  Definitions,
  RequestContext,
  ResourceDefinition,
  ResourceTemplateDefinition,
} from '../definitions.ts';
import { checkUri, invalidParams, requireShape } from './failures.ts';
import { indexBy } from './index-by.ts';
import { uriMatcher, type UriMatcher } from './uri-matcher.ts';

/** The resources and templates that a server's author has defined. */
export class DefinedResources {
  readonly #fixed: Map<string, ResourceDefinition>;
  readonly #templates: Map<string, { definition: ResourceTemplateDefinition; match: UriMatcher }>;

  constructor(definitions: Definitions['resources'] = []) {
    const templates = definitions
      .filter((definition) => 'uriTemplate' in definition)
      .map((definition) => ({ definition, match: uriMatcher(definition.uriTemplate) }));
    const fixed = definitions.filter((definition) => 'uri' in definition);
    this.#fixed = indexBy(fixed, ({ uri }) => uri, 'resource');
    this.#templates = indexBy(templates, ({ definition }) => definition.uriTemplate, 'resource template');
  }

  list(): Resource[] {
    return Array.from(this.#fixed.values(), (each) => ({ uri: each.uri, ...factsOf(each), size: each.size }));
  }

  templates(): ResourceTemplateType[] {
    return Array.from(this.#templates, ([uriTemplate, { definition }]) => ({ uriTemplate, ...factsOf(definition) }));
  }

  has(uri: string): boolean {
    return this.#fixed.has(uri) || [...this.#templates.values()].some(({ match }) => match(uri));
  }

  completers(uriTemplate: string): Record<string, Completer> | undefined {
    if (this.#fixed.has(uriTemplate)) return {};
    const template = this.#templates.get(uriTemplate);
    return template && (template.definition.complete ?? {});
  }

  async read(uri: string, context: RequestContext): Promise<ReadResourceResult | InputRequiredResult> {
    checkUri(uri);
    const result = await this.#answer(uri, context);
    if (!isInputRequiredResult(result))
      await requireShape(specTypeSchemas.ReadResourceResult, result, `The resource ${uri}`);
    return result;
  }

  #answer(uri: string, context: RequestContext): Answer<ReadResourceResult> {
    const fixed = this.#fixed.get(uri);
    if (fixed) return fixed.handler(uri, context);
    for (const { definition, match } of this.#templates.values()) {
      const variables = match(uri);
      if (!variables) continue;
      const decoded = Object.entries(variables).map(([name, value]) => [name, decode(value)]);
      return definition.handler(uri, Object.fromEntries(decoded), context);
    }
    throw new ResourceNotFoundError(uri);
  }
}

function factsOf(definition: ResourceDefinition | ResourceTemplateDefinition) {
  const { name, title, description, mimeType, annotations, icons, _meta } = definition;
  return { name, title, description, mimeType, annotations, icons, _meta };
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw invalidParams(`"${text}" is not valid percent-encoding.`);
  }
}
