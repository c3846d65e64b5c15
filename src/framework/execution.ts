import { randomUUID } from 'node:crypto';
import type { AuthInfo } from '@modelcontextprotocol/server';
import { SkillwayError } from '../errors.ts';
import type { RequestContext } from '../server/definitions.ts';
import { type Class, type Declaration, declarationOf } from './declaration.ts';
import { InvalidOptionsError } from './errors.ts';
import { noApp, noProviders } from './app-services.ts';
import type { Logger } from './logger.ts';
import { type CurrentRequest, currentRequest, type InjectionToken } from './providers/token.ts';
import type { Providers, Scope } from './scope.ts';

/** The server supplies all of this. A context that you construct yourself, as in a test, may leave any of it out. */
export interface ContextInit<Metadata = unknown> {
  /** Default: the options of the class's decorator. */
  metadata?: Metadata;
  providers?: { get(token: any): unknown; getScope?(): Scope };
  logger?: Logger;
  authInfo?: Partial<AuthInfo>;
  request?: RequestContext;
}

let supplied: ContextInit | undefined;

/** Constructs a context. It gets `init` even if a constructor of the user's calls a bare `super()`. */
export function construct<Context, Init extends ContextInit>(Context: Class<Context>, init: Init): Context {
  supplied = init;
  try {
    return new Context(init);
  } finally {
    supplied = undefined;
  }
}

/** The default argument of every context's constructor. */
export function suppliedInit<Init extends ContextInit>(): Init {
  return (supplied ?? {}) as Init;
}

/** Those of `init`, else the options of the class's decorator. */
export function metadataFor<Metadata>(
  Context: { name: string },
  kind: Declaration['kind'],
  { metadata }: ContextInit<Metadata>,
): Metadata {
  const found = metadata ?? declarationOf<Declaration & { metadata: Metadata }>(Context, kind)?.metadata;
  if (found) return found;
  throw new InvalidOptionsError(Context.name, `It is declared as no ${kind}`, 'Decorate it, or pass { metadata }.');
}

/** What `respond` throws to leave `execute`. */
class Responded extends Error {
  override message = 'respond() has ended this execution.';
}

/** What all contexts share. There is one for each call, so no field outlives its request. */
export abstract class Execution<Output> {
  /** Empty for a caller who has not signed in. */
  readonly authInfo: Partial<AuthInfo>;
  readonly #init: ContextInit<{ name: string }>;
  readonly #outputs: Output[] = [];
  #response: { value: Output } | undefined;
  #stage = 'init';
  #error: Error | undefined;
  #runId: string | undefined;
  #logger: Logger | undefined;

  constructor(init: ContextInit<any> = suppliedInit()) {
    supplied = undefined;
    this.#init = init;
    this.authInfo = init.authInfo ?? init.request?.authInfo ?? {};
  }

  /**
   * What `execute` returned, passed to `respond`, or left in `output`. A response counts even if `execute` catches what
   * `respond` throws.
   */
  static async outcome(context: Execution<any>, execute: () => unknown): Promise<unknown> {
    let returned;
    try {
      returned = await execute();
    } catch (error) {
      if (!context.#response) throw error;
    }
    if (context.#response) return context.#response.value;
    if (returned === undefined) return context.output;
    if (returned !== context.output) context.output = returned;
    return returned;
  }

  get runId(): string {
    return (this.#runId ??= randomUUID());
  }

  get logger(): Logger {
    const { logger = noApp.logger, metadata } = this.#init;
    return (this.#logger ??= logger.child(metadata?.name ?? this.constructor.name));
  }

  get scope(): Scope {
    return this.#init.providers?.getScope?.() ?? noProviders.getScope();
  }

  /** Throws outside a request. */
  get context(): CurrentRequest {
    const request = this.tryGetContext();
    if (!request) throw new SkillwayError('NO_REQUEST', 'This context was not made for a request.');
    return request;
  }

  tryGetContext(): CurrentRequest | undefined {
    return this.#init.request && currentRequest(this.#init.request);
  }

  /** Aborted when the caller cancels or goes away. */
  get signal(): AbortSignal {
    return this.#init.request?.signal ?? new AbortController().signal;
  }

  getAuthInfo(): Partial<AuthInfo> {
    return this.authInfo;
  }

  /** Throws `ProviderNotAvailableError` when nothing provides the token. */
  get<T>(token: InjectionToken<T>): T {
    return ((this.#init.providers ?? noProviders) as Providers).get(token);
  }

  /** Undefined when nothing provides the token. A provider that fails still throws. */
  tryGet<T>(token: InjectionToken<T>): T | undefined {
    try {
      return this.get(token);
    } catch (error) {
      if (!SkillwayError.is(error, 'PROVIDER_NOT_AVAILABLE')) throw error;
      this.logger.debug(error.message);
      return undefined;
    }
  }

  get activeStage(): string {
    return this.#stage;
  }

  mark(stage: string): void {
    this.#stage = stage;
  }

  get output(): Output | undefined {
    return this.#outputs.at(-1);
  }

  set output(value: Output | undefined) {
    this.#outputs.push(value as Output);
  }

  /** Every value that `output` has had, oldest first. */
  get outputHistory(): ReadonlyArray<Output> {
    return this.#outputs;
  }

  /** Ends `execute` at once, as if it had returned `value`. */
  respond(value: Output): never {
    this.output = value;
    this.#response ??= { value };
    throw new Responded();
  }

  /** What `fail` was given. */
  protected get error(): Error | undefined {
    return this.#error;
  }

  /** Ends `execute` at once. The caller is told the error's message. */
  protected fail(error: Error): never {
    throw (this.#error = error);
  }
}
