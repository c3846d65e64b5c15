import type {
  AuthInfo,
  CallToolResult,
  ClientCapabilities,
  GetPromptResult,
  InputRequiredResult,
  LoggingLevel,
  Prompt,
  PromptArgument,
  ReadResourceResult,
  Resource,
  ResourceTemplateType,
  ServerNotifier,
  StandardSchemaWithJSON,
  Tool,
} from '@modelcontextprotocol/server';
import type { Source } from '../catalog/source.ts';

export type Awaitable<T> = T | Promise<T>;

/** A Standard Schema that can also give its JSON Schema, as zod 4's do. */
export type Schema<Output = unknown> = StandardSchemaWithJSON<unknown, Output>;

/**
 * To ask the client for something (elicitation, sampling, roots), a handler returns the SDK's `inputRequired(…)`.
 * It is then called again with `inputResponses`, in either protocol generation.
 */
export type Answer<Result> = Awaitable<Result | InputRequiredResult>;

/** What a handler knows of its request. Its functions are methods: call them on the context. */
export interface RequestContext {
  /** Aborted when the caller cancels or goes away. */
  readonly signal: AbortSignal;
  readonly authInfo: AuthInfo | undefined;
  /** True over HTTP, where the caller must learn no path on this machine. */
  readonly remote: boolean;
  /** Undefined for a 2025 client over HTTP, since no session remembers them. */
  readonly clientCapabilities: ClientCapabilities | undefined;
  /** The client's unchecked answers, under the keys of `inputRequests`. See the SDK's `acceptedContent`. */
  readonly inputResponses: Record<string, unknown> | undefined;
  /** The `requestState` of the previous round. The server signs it, and refuses one that was altered. */
  readonly requestState: string | undefined;
  /** Tells every listening client of a change. */
  readonly notify: ServerNotifier;
  /** Does nothing unless the caller asked for progress. */
  progress(progress: number, total?: number, message?: string): Promise<void>;
  log(level: LoggingLevel, data: unknown, logger?: string): Promise<void>;
  /** Runs another tool, listed or not, for the same caller. A failure is a result with `isError`. */
  callTool(name: string, input?: Record<string, unknown>): Promise<CallToolResult | InputRequiredResult>;
}

/** A handler that throws gives the caller a result with `isError` and the error's message. */
export interface ToolDefinition<Input = unknown> extends Pick<
  Tool,
  'name' | 'title' | 'annotations' | 'icons' | '_meta'
> {
  /** A function is asked on every `tools/list`. */
  description?: string | ((context: RequestContext) => Awaitable<string>);
  /** Of an object. Default: no arguments. */
  inputSchema?: Schema<Input>;
  /** When given, the result's `structuredContent` must match it. */
  outputSchema?: Schema;
  handler(input: Input, context: RequestContext): Answer<CallToolResult>;
}

/** Suggests values for what has been typed so far. The first 100 are sent. */
export type Completer = (typed: string, others: Record<string, string>, context: RequestContext) => Awaitable<string[]>;

export interface PromptDefinition extends Pick<Prompt, 'name' | 'title' | 'description' | 'icons' | '_meta'> {
  /** A missing `required` one is refused before the handler runs. Undeclared ones are passed on. */
  arguments?: readonly (PromptArgument & { title?: string; complete?: Completer })[];
  /** The Markdown of its document resource. Default: its description and arguments. */
  document?: string;
  handler(args: Record<string, string>, context: RequestContext): Answer<GetPromptResult>;
}

type ResourceFacts = 'name' | 'title' | 'description' | 'mimeType' | 'annotations' | 'icons' | '_meta';

export interface ResourceDefinition extends Pick<Resource, ResourceFacts | 'uri' | 'size'> {
  handler(uri: string, context: RequestContext): Answer<ReadResourceResult>;
}

export interface ResourceTemplateDefinition extends Pick<ResourceTemplateType, ResourceFacts> {
  /** RFC 6570: `{x}` matches one segment, `{+x}` several. Those of a final `{?x,y}` may be absent. */
  uriTemplate: string;
  /** By variable. */
  complete?: Record<string, Completer>;
  /** `variables` are percent-decoded. Throw the SDK's `ResourceNotFoundError` for a URI that names nothing. */
  handler(uri: string, variables: Record<string, string>, context: RequestContext): Answer<ReadResourceResult>;
}

/** A source whose skills describe the tools that they name. */
export interface SkillDefinition extends Source {
  /** The same skills as a server of these definitions serves them. Throws if they cannot do without a tool. */
  withTools(definitions: Definitions): Source;
}

/** All that a server offers beside its skills. A name or URI that is used twice is an error. */
export interface Definitions {
  tools?: readonly ToolDefinition[];
  /** Callable, but left out of `tools/list`. */
  unlistedTools?: readonly ToolDefinition[];
  /** Only for `callTool` in a handler. No client can call one. */
  internalTools?: readonly ToolDefinition[];
  prompts?: readonly PromptDefinition[];
  resources?: readonly (ResourceDefinition | ResourceTemplateDefinition)[];
}
