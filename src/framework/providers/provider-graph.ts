import { CircularDependencyError, InvalidOptionsError, ProviderNotAvailableError } from '../errors.ts';
import { type ProviderEntry, type Recipe, recipeOf } from './provider.ts';
import { CurrentRequest, type InjectionToken, nameOf } from './token.ts';

/** A recipe, linked to the bindings of its dependencies. */
export interface Binding extends Recipe {
  needs: Binding[];
}

/** Its value is put in when a request begins. */
export const REQUEST_BINDING: Binding = {
  ...recipeOf({ provide: CurrentRequest, name: 'CurrentRequest', scope: 'request', useValue: undefined }),
  needs: [],
};

/** Which provider answers each token in an app, or in the server above it. Building one checks every chain. */
export class ProviderGraph {
  /** The server's first. */
  readonly bindings: readonly Binding[];
  readonly #byToken: Map<InjectionToken, Binding>;
  readonly #own: Binding[];
  readonly #parent: ProviderGraph | undefined;

  constructor(entries: readonly ProviderEntry[] = [], parent?: ProviderGraph) {
    this.#parent = parent;
    this.#own = entries.map((entry) => ({ ...recipeOf(entry), needs: [] }));
    this.bindings = [...(parent?.bindings ?? []), ...this.#own];
    this.#byToken = new Map([REQUEST_BINDING, ...this.bindings].map((binding) => [binding.token, binding]));
    const twice = this.#own.find((binding) => this.#byToken.get(binding.token) !== binding);
    if (twice) throw new InvalidOptionsError(`The provider ${twice.name}`, 'It is listed twice');
    const untied = new Set(this.#own);
    for (const binding of this.#own) this.#tie(binding, [], untied);
  }

  find(token: InjectionToken): Binding | undefined {
    return this.#byToken.get(token) ?? (typeof token === 'object' ? this.#named(token?.name) : undefined);
  }

  /**
   * Two `Token`s with the same name are still distinct, so only a provider with no `Token` of its own is found by name.
   */
  #named(name: string): Binding | undefined {
    const [binding, rival] = this.#own.filter((each) => each.name === name && typeof each.token !== 'object');
    if (rival)
      throw new InvalidOptionsError(`The token ${name}`, 'Two providers have its name', 'Bind it by "provide".');
    return binding ?? (this.#parent && this.#parent.#named(name));
  }

  #tie(binding: Binding, above: Binding[], untied: Set<Binding>): void {
    if (!untied.has(binding)) return;
    const chain = [...above, binding];
    const names = chain.map(({ name }) => name);
    if (above.includes(binding)) throw new CircularDependencyError(names);
    const subject = `The provider ${binding.name}`;
    for (const token of binding.inject()) {
      const need = this.find(token);
      if (!need) throw new ProviderNotAvailableError([...names, nameOf(token)]);
      if (need.perRequest && !binding.perRequest) {
        const fault = `All callers share it, and it needs what belongs to one request (${binding.name} -> ${need.name})`;
        throw new InvalidOptionsError(subject, fault, `Give it scope: 'request'.`);
      }
      this.#tie(need, chain, untied);
      binding.needs.push(need);
    }
    if (binding.needs.length < binding.arity) {
      const fault = `"inject" names ${binding.needs.length} of its ${binding.arity} parameters`;
      throw new InvalidOptionsError(subject, fault, 'Name each one there, or give it a default.');
    }
    untied.delete(binding);
  }
}
