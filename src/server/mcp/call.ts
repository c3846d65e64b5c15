import {
  CLIENT_CAPABILITIES_META_KEY,
  type AuthInfo,
  type CallToolResult,
  type ClientCapabilities,
  type InputRequiredResult,
  type LoggingLevel,
  type RequestId,
  type ServerContext,
  type ServerNotifier,
} from '@modelcontextprotocol/server';
import type { Skill } from '../../catalog/skill.ts';
import { COPY_MARK } from '../../client/copy-mark.ts';
import { limits } from '../../limits.ts';
import type { RequestContext } from '../definitions.ts';

/** The terms on which an answer may be given again. */
export interface Replay {
  /** The answer is about this skill alone, and is the same for everyone who may see it. */
  skill: Skill;
  isCurrent(): boolean;
  /** Does what the handler would have done beside answering. */
  onReplay(): void;
}

/** What the requests on one SDK server have in common. */
export interface Channel {
  remote: boolean;
  notify: ServerNotifier;
  onError: (error: unknown) => void;
  callTool(name: string, input: unknown, call: Call): Promise<CallToolResult | InputRequiredResult>;
  /** What a 2025 client declared when it connected. */
  clientCapabilities?: () => ClientCapabilities | undefined;
  /** The address at which a request's caller reaches the web catalog, where one is served. */
  siteOf?: (id: RequestId) => string | undefined;
  /** Set where answers can be kept. */
  allowReplay?: (id: RequestId, replay: Replay) => void;
}

/** The context of one request, over the SDK's own. */
export class Call implements RequestContext {
  readonly #sdk: ServerContext;
  readonly #channel: Channel;
  #depth = 0;

  constructor(sdk: ServerContext, channel: Channel) {
    this.#sdk = sdk;
    this.#channel = channel;
  }

  /** Lets an identical request get this answer again. */
  static allowReplay(context: RequestContext, replay: Replay): void {
    if (#sdk in context) context.#channel.allowReplay?.(context.#sdk.mcpReq.id, replay);
  }

  static siteOf(context: RequestContext): string | undefined {
    return #sdk in context ? context.#channel.siteOf?.(context.#sdk.mcpReq.id) : undefined;
  }

  static isForCopy(context: RequestContext): boolean {
    return #sdk in context && context.#sdk.mcpReq._meta?.[COPY_MARK] === true;
  }

  /** Tells the server's owner. */
  static report(context: RequestContext, error: unknown): void {
    if (#channel in context) context.#channel.onError(error);
  }

  get signal(): AbortSignal {
    return this.#sdk.mcpReq.signal;
  }

  get authInfo(): AuthInfo | undefined {
    return this.#sdk.http?.authInfo;
  }

  get remote(): boolean {
    return this.#channel.remote;
  }

  get clientCapabilities(): ClientCapabilities | undefined {
    const envelope: Record<string, ClientCapabilities | undefined> | undefined = this.#sdk.mcpReq.envelope;
    return envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? this.#channel.clientCapabilities?.();
  }

  get inputResponses(): Record<string, unknown> | undefined {
    return this.#sdk.mcpReq.inputResponses;
  }

  get requestState(): string | undefined {
    return this.#sdk.mcpReq.requestState<string>();
  }

  get notify(): ServerNotifier {
    return this.#channel.notify;
  }

  // Handlers seldom await progress and logs, so a caller that has gone must not make them reject.
  async progress(progress: number, total?: number, message?: string): Promise<void> {
    const { _meta, notify } = this.#sdk.mcpReq;
    if (_meta?.progressToken === undefined) return;
    const params = { progressToken: _meta.progressToken, progress, total, message };
    await notify({ method: 'notifications/progress', params }).catch(this.#channel.onError);
  }

  log(level: LoggingLevel, data: unknown, logger?: string): Promise<void> {
    return this.#sdk.mcpReq.log(level, data, logger).catch(this.#channel.onError);
  }

  async callTool(name: string, input?: Record<string, unknown>): Promise<CallToolResult | InputRequiredResult> {
    if (this.#depth === limits.toolCallDepth)
      throw new Error(`Tools call each other past the limit of ${limits.toolCallDepth} deep, at "${name}".`);
    // That the inner answer may be replayed says nothing of the outer one.
    const inner = new Call(this.#sdk, { ...this.#channel, allowReplay: undefined });
    inner.#depth = this.#depth + 1;
    return this.#channel.callTool(name, input, inner);
  }
}
