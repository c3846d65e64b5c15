import { explain, SkillwayError } from '../../errors.ts';
import type { RequestContext } from '../../server/definitions.ts';
import { ProviderNotAvailableError } from '../errors.ts';
import type { AppServices } from '../app-services.ts';
import type { Logger } from '../logger.ts';
import type { Providers, Scope } from '../scope.ts';
import { Lifetime } from './lifetime.ts';
import { currentRequest, type InjectionToken, nameOf } from './token.ts';
import { REQUEST_BINDING, type ProviderGraph } from './provider-graph.ts';

/** Holds one server's dependencies, and those of each request in flight. */
export class Container {
  readonly #shared = new Lifetime();
  /** Keyed by the request's signal, which the tools that it reaches through `callTool` share. */
  readonly #requests = new Map<AbortSignal, { lifetime: Lifetime; handlers: number }>();
  readonly #logger: Logger;
  readonly #getScope: () => Scope;

  constructor(logger: Logger, getScope: () => Scope) {
    this.#logger = logger;
    this.#getScope = getScope;
  }

  /** Creates the global values, which all callers share. */
  async start(graphs: readonly ProviderGraph[]): Promise<void> {
    for (const binding of graphs.flatMap(({ bindings }) => bindings).filter(({ perRequest }) => !perRequest)) {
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
  shared(graph: ProviderGraph): Providers {
    return this.#providers(graph, undefined);
  }

  servicesOf(graph: ProviderGraph): AppServices {
    const shared = this.shared(graph);
    const asyncBindings = graph.bindings.filter(
      (binding) => binding.perRequest && binding.form === 'async factory' && graph.find(binding.token) === binding,
    );
    if (!graph.bindings.some(({ perRequest }) => perRequest))
      return { logger: this.#logger, during: (_, work) => work(shared) };
    return {
      logger: this.#logger,
      during: (request, work) =>
        this.#inRequest(request, async (lifetime) => {
          // `get` is synchronous, so async values are created before anyone asks.
          for (const binding of asyncBindings) await lifetime.prepare(binding);
          return work(this.#providers(graph, lifetime));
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

  #providers(graph: ProviderGraph, request: Lifetime | undefined): Providers {
    return {
      getScope: this.#getScope,
      get: <T>(token: InjectionToken<T>): T => {
        const binding = graph.find(token);
        if (!binding || (binding.perRequest && !request)) throw new ProviderNotAvailableError([nameOf(token)]);
        return (request ?? this.#shared).get(binding) as T;
      },
    };
  }
}
