import type {
  CallToolResult,
  CompleteRequestParams,
  CompleteResult,
  InputRequiredResult,
  ListResourcesResult,
  ReadResourceResult,
  ResourceTemplateType,
} from '@modelcontextprotocol/server';
import type { Caller } from '../access/policy.ts';
import type { PageSize } from '../catalog/pages.ts';
import type { ServedCatalog } from '../catalog/served-catalog.ts';
import { skillPrompt } from '../catalog/skill-prompt.ts';
import {
  listSkillResources,
  readSkillResource,
  skillTemplateCompleters,
  skillTemplates,
} from '../catalog/skill-resources.ts';
import { catalogTools } from '../catalog/skill-tools.ts';
import type { Completer, Definitions, PromptDefinition, RequestContext, ToolDefinition } from '../definitions.ts';
import type { Call } from './call.ts';
import { checkUri, invalidParams } from './failures.ts';
import { indexBy } from './index-by.ts';
import { DefinedResources } from './resources.ts';
import { jsonSchemasOf, runTool, toolError, unknownTool } from './tools.ts';

const MOST_COMPLETIONS = 100;

/** The tools, prompts and resources that one caller may use, the catalog's included, indexed by name. */
export class Features {
  readonly catalog: ServedCatalog | undefined;
  readonly listedTools: readonly ToolDefinition[];
  readonly tools: ReadonlyMap<string, ToolDefinition>;
  readonly prompts: ReadonlyMap<string, PromptDefinition>;
  /** The tools whose schemas mirror arguments in HTTP headers. */
  readonly headerTools: ReadonlyMap<string, ToolDefinition>;
  readonly #resources: DefinedResources;
  /** With those that only a handler may call. */
  readonly #allTools: ReadonlyMap<string, ToolDefinition>;

  constructor(definitions: Definitions, catalog?: ServedCatalog) {
    const { tools = [], unlistedTools = [], internalTools = [], prompts = [], resources } = definitions;
    this.catalog = catalog;
    this.listedTools = [...(catalog ? catalogTools(catalog, this) : []), ...tools];
    this.tools = indexBy([...this.listedTools, ...unlistedTools], ({ name }) => name, 'tool');
    this.#allTools = indexBy([...this.tools.values(), ...internalTools], ({ name }) => name, 'tool');
    this.prompts = indexBy([...(catalog ? [skillPrompt(catalog)] : []), ...prompts], ({ name }) => name, 'prompt');
    this.#resources = new DefinedResources(resources);
    // Converting each schema here also makes an invalid one fail at the start, and not in every listing.
    const mirroring = [...this.tools.values()].filter((tool) =>
      JSON.stringify(jsonSchemasOf(tool)).includes('"x-mcp-header"'),
    );
    this.headerTools = new Map(mirroring.map((tool) => [tool.name, tool]));
  }

  async callTool(name: string, input: unknown, call: Call): Promise<CallToolResult | InputRequiredResult> {
    const tool = this.#allTools.get(name);
    return tool ? runTool(tool, input, call) : toolError(unknownTool(name));
  }

  prompt(name: string): PromptDefinition {
    const prompt = this.prompts.get(name);
    if (!prompt) throw invalidParams(`Prompt not found: ${name.slice(0, 200)}`);
    return prompt;
  }

  async listResources(
    cursor: string | undefined,
    context: RequestContext,
    size?: PageSize,
  ): Promise<ListResourcesResult> {
    const defined = this.#resources.list();
    if (this.catalog) return listSkillResources(this.catalog, { cursor, size, leading: defined }, context);
    if (cursor) throw invalidParams('Invalid cursor.');
    return { resources: defined };
  }

  templates(): ResourceTemplateType[] {
    return [...(this.catalog ? skillTemplates(this.catalog) : []), ...this.#resources.templates()];
  }

  async readResource(uri: string, context: RequestContext): Promise<ReadResourceResult | InputRequiredResult> {
    checkUri(uri);
    const skillFile = this.catalog && (await readSkillResource(this.catalog, uri, context));
    return skillFile ?? this.readDefined(uri, context);
  }

  hasResource(uri: string, caller: Caller): boolean {
    return this.#resources.has(uri) || (this.catalog?.holds(uri, caller) ?? false);
  }

  readDefined(uri: string, context: RequestContext): Promise<ReadResourceResult | InputRequiredResult> {
    return this.#resources.read(uri, context);
  }

  async complete(params: CompleteRequestParams, context: RequestContext): Promise<CompleteResult> {
    const completer = this.#completer(params);
    const values = (await completer?.(params.argument.value, params.context?.arguments ?? {}, context)) ?? [];
    const total = values.length;
    return { completion: { values: values.slice(0, MOST_COMPLETIONS), total, hasMore: total > MOST_COMPLETIONS } };
  }

  #completer({ ref, argument }: CompleteRequestParams): Completer | undefined {
    if (ref.type === 'ref/prompt')
      return this.prompt(ref.name).arguments?.find(({ name }) => name === argument.name)?.complete;
    const completers =
      (this.catalog && skillTemplateCompleters(this.catalog, ref.uri)) ?? this.#resources.completers(ref.uri);
    if (!completers) throw invalidParams(`Resource template not found: ${ref.uri.slice(0, 200)}`);
    return Object.hasOwn(completers, argument.name) ? completers[argument.name] : undefined;
  }
}
