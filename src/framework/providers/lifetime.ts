import { types } from 'node:util';
import { explain, SkillwayError } from '../../errors.ts';
import type { Logger } from '../logger.ts';
import type { Binding } from './provider-graph.ts';

type Construction = { value: unknown } | { error: unknown };

/** The values that were created for one server, or for one request. They are disposed together. */
export class Lifetime {
  readonly #outcomes = new Map<Binding, Construction>();
  readonly #preparing = new Map<Binding, Promise<void>>();
  /**
   * Keyed by value, so that a value which a factory only passes on is disposed once, by the binding that created it.
   */
  readonly #owned = new Map<unknown, Binding>();
  readonly #server: Lifetime | undefined;
  #hasEnded = false;

  constructor(server?: Lifetime) {
    this.#server = server;
  }

  put(binding: Binding, value: unknown): void {
    this.#outcomes.set(binding, { value });
    if (!this.#owned.has(value) && !(this.#server && this.#server.#owned.has(value))) this.#owned.set(value, binding);
  }

  get(binding: Binding): unknown {
    if (this.#server && !binding.perRequest) return this.#server.get(binding);
    if (this.#hasEnded) throw new SkillwayError('PROVIDER_DISPOSED', `The provider ${binding.name} has been disposed.`);
    if (!this.#outcomes.has(binding)) this.put(binding, this.#makeAtOnce(binding));
    const outcome = this.#outcomes.get(binding)!;
    if ('error' in outcome) throw outcome.error;
    return outcome.value;
  }

  /** Creates a value that may be async. A failure is kept, and thrown to whoever asks for the value. */
  async prepare(binding: Binding): Promise<void> {
    if (this.#outcomes.has(binding) || (this.#server && !binding.perRequest)) return;
    if (!this.#preparing.has(binding)) this.#preparing.set(binding, this.#makeInTime(binding));
    await this.#preparing.get(binding);
  }

  /** Disposes of each value before its dependencies. One failure does not stop the rest. */
  async end(logger: Logger): Promise<void> {
    this.#hasEnded = true;
    for (const [value, { name, dispose = disposeOf }] of [...this.#owned].reverse()) {
      try {
        await dispose(value);
      } catch (error) {
        logger.error(`The provider ${name} could not be disposed: ${explain(error)}`);
      }
    }
  }

  #make(binding: Binding): unknown {
    return binding.make(binding.needs.map((need) => this.get(need)));
  }

  #makeAtOnce(binding: Binding): unknown {
    const value = this.#make(binding);
    if (binding.form !== 'factory' || !types.isPromise(value)) return value;
    value.catch(() => {});
    throw new SkillwayError('PROVIDER_NOT_READY', `The factory of ${binding.name} returned a promise.`, {
      hint: 'Declare it "async", and it is awaited before the handler runs.',
    });
  }

  async #makeInTime(binding: Binding): Promise<void> {
    for (const need of binding.needs) await this.prepare(need);
    if (this.#outcomes.has(binding)) return;
    try {
      const value = this.#make(binding);
      this.put(binding, binding.form.endsWith('factory') ? await value : value);
    } catch (error) {
      this.#outcomes.set(binding, { error });
    }
  }
}

function disposeOf(value: any): unknown {
  const method = value?.[Symbol.asyncDispose] ?? value?.[Symbol.dispose] ?? value?.dispose;
  return typeof method === 'function' ? method.call(value) : undefined;
}
