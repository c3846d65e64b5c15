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
import { COPY_MARK } from '../../client/copy-mark.ts';
import { limits } from '../../limits.ts';
import type { RequestContext } from '../definitions.ts';

/** One HTTP request, as the endpoint and its handler both see it. */
export interface HttpExchange {
  /** The server's address, as this caller reaches it. */
  site: string | undefined;
  /** Set once the SDK has found the request valid and has called our handler. */
  isAccepted?: boolean;
}

/** What the calls on one SDK server have in common. */
export interface CallServices {
  remote: boolean;
  notify: ServerNotifier;
  onError: (error: unknown) => void;
  callTool(name: string, input: unknown, call: Call): Promise<CallToolResult | InputRequiredResult>;
  /** What a 2025 client declared when it connected. */
  clientCapabilities?: () => ClientCapabilities | undefined;
  exchangeOf?: (id: RequestId) => HttpExchange | undefined;
}

/** The context of one request, over the SDK's own. */
export class Call implements RequestContext {
  readonly #sdk: ServerContext;
  readonly #services: CallServices;
  #depth = 0;

  constructor(sdk: ServerContext, services: CallServices) {
    this.#sdk = sdk;
    this.#services = services;
  }

  static exchangeOf(context: RequestContext): HttpExchange | undefined {
    return #sdk in context ? context.#services.exchangeOf?.(context.#sdk.mcpReq.id) : undefined;
  }

  /** Whether a tool made this call, and not the client. */
  static isNested(context: RequestContext): boolean {
    return #depth in context && context.#depth > 0;
  }

  static isForCopy(context: RequestContext): boolean {
    return #sdk in context && context.#sdk.mcpReq._meta?.[COPY_MARK] === true;
  }

  /** Tells the server's owner. */
  static report(context: RequestContext, error: unknown): void {
    if (#services in context) context.#services.onError(error);
  }

  get signal(): AbortSignal {
    return this.#sdk.mcpReq.signal;
  }

  get authInfo(): AuthInfo | undefined {
    return this.#sdk.http?.authInfo;
  }

  get remote(): boolean {
    return this.#services.remote;
  }

  get clientCapabilities(): ClientCapabilities | undefined {
    const envelope: Record<string, ClientCapabilities | undefined> | undefined = this.#sdk.mcpReq.envelope;
    return envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? this.#services.clientCapabilities?.();
  }

  get inputResponses(): Record<string, unknown> | undefined {
    return this.#sdk.mcpReq.inputResponses;
  }

  get requestState(): string | undefined {
    return this.#sdk.mcpReq.requestState<string>();
  }

  get notify(): ServerNotifier {
    return this.#services.notify;
  }

  // Handlers seldom await progress and logs, so a caller that has gone must not make them reject.
  async progress(progress: number, total?: number, message?: string): Promise<void> {
    const { _meta, notify } = this.#sdk.mcpReq;
    if (_meta?.progressToken === undefined) return;
    const params = { progressToken: _meta.progressToken, progress, total, message };
    await notify({ method: 'notifications/progress', params }).catch(this.#services.onError);
  }

  log(level: LoggingLevel, data: unknown, logger?: string): Promise<void> {
    return this.#sdk.mcpReq.log(level, data, logger).catch(this.#services.onError);
  }

  async callTool(name: string, input?: Record<string, unknown>): Promise<CallToolResult | InputRequiredResult> {
    if (this.#depth === limits.toolCallDepth)
      throw new Error(`Tools call each other past the limit of ${limits.toolCallDepth} deep, at "${name}".`);
    const inner = new Call(this.#sdk, this.#services);
    inner.#depth = this.#depth + 1;
    return this.#services.callTool(name, input, inner);
  }
}
