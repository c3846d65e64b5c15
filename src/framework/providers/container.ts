import { explain, SkillwayError } from '../../errors.ts';
import type { RequestContext } from '../../server/definitions.ts';
import { ProviderNotAvailableError } from '../errors.ts';
import type { Home, Providers } from '../home.ts';
import type { Logger } from '../logger.ts';
import type { Scope } from '../scope.ts';
import { Lifetime } from './lifetime.ts';
import { currentRequest, type InjectionToken, nameOf } from './token.ts';
import { REQUEST_BINDING, type Wiring } from './wiring.ts';

/** Holds one server's dependencies, and those of each request in flight. */
export class Container {
  readonly #shared = new Lifetime();
  /** By the request's signal, which the tools that it reaches through `callTool` have too. */
  readonly #requests = new Map<AbortSignal, { lifetime: Lifetime; handlers: number }>();
  readonly #logger: Logger;
  readonly #getScope: () => Scope;

  constructor(logger: Logger, getScope: () => Scope) {
    this.#logger = logger;
    this.#getScope = getScope;
  }

  /** Makes all that callers share. */
  async start(wirings: readonly Wiring[]): Promise<void> {
    for (const binding of wirings.flatMap(({ bindings }) => bindings).filter(({ perRequest }) => !perRequest)) {
      await this.#shared.prepare(binding);
      try {
        this.#shared.get(binding);
      } catch (cause) {
        throw new SkillwayError('PROVIDER_FAILED', `The provider ${binding.name} failed: ${explain(cause)}`, { cause });
      }
    }
  }

  close(): Promise<void> {
    return this.#shared.end(this.#logger);
  }

  /** Looks tokens up outside any request. */
  shared(wiring: Wiring): Providers {
    return this.#providers(wiring, undefined);
  }

  homeOf(wiring: Wiring): Home {
    const shared = this.shared(wiring);
    const asyncBindings = wiring.bindings.filter(
      (binding) => binding.perRequest && binding.form === 'async factory' && wiring.find(binding.token) === binding,
    );
    if (!wiring.bindings.some(({ perRequest }) => perRequest))
      return { logger: this.#logger, during: (_, work) => work(shared) };
    return {
      logger: this.#logger,
      during: (request, work) =>
        this.#inRequest(request, async (lifetime) => {
          // `get` cannot wait, so these are made before anyone asks.
          for (const binding of asyncBindings) await lifetime.prepare(binding);
          return work(this.#providers(wiring, lifetime));
        }),
    };
  }

  async #inRequest<Result>(request: RequestContext, work: (lifetime: Lifetime) => Promise<Result>): Promise<Result> {
    const held = this.#requests.get(request.signal) ?? { lifetime: new Lifetime(this.#shared), handlers: 0 };
    if (held.handlers++ === 0) {
      held.lifetime.put(REQUEST_BINDING, currentRequest(request));
      this.#requests.set(request.signal, held);
    }
    try {
      return await work(held.lifetime);
    } finally {
      if (--held.handlers === 0) {
        this.#requests.delete(request.signal);
        await held.lifetime.end(this.#logger);
      }
    }
  }

  #providers(wiring: Wiring, request: Lifetime | undefined): Providers {
    return {
      getScope: this.#getScope,
      get: <T>(token: InjectionToken<T>): T => {
        const binding = wiring.find(token);
        if (!binding || (binding.perRequest && !request)) throw new ProviderNotAvailableError([nameOf(token)]);
        return (request ?? this.#shared).get(binding) as T;
      },
    };
  }
}
