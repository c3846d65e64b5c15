import type { AuthInfo } from '@modelcontextprotocol/server';
import { LONGEST_TIMER_MS, limits } from '../../limits.ts';
import { millisecondsLeft } from '../access/identity.ts';
import type { ChangeEvent } from '../mcp/changes.ts';
import type { ServerRuntime } from '../runtime.ts';
import { errorResponse } from './error-response.ts';

export interface Listener {
  authInfo: AuthInfo | undefined;
  hear(change: ChangeEvent): void;
  /** Ends its stream. */
  end(): void;
}

/**
 * The open streams of changes. Each gets only the events that its caller may see, and only while its token is valid.
 */
export class Listeners {
  readonly #runtime: ServerRuntime;
  /** The function that ends each. */
  readonly #open = new Set<() => void>();
  #isClosed = false;

  constructor(runtime: ServerRuntime) {
    this.#runtime = runtime;
  }

  /** The response that refuses another stream when the limit is reached. */
  refusal(): Response | undefined {
    if (this.#isClosed) return errorResponse(503, 'The server is stopping.');
    if (this.#open.size < limits.listeners) return undefined;
    return errorResponse(503, `At most ${limits.listeners} clients may listen for changes.`);
  }

  get size(): number {
    return this.#open.size;
  }

  /** Returns the function to call when the stream has gone. */
  add(listener: Listener): () => void {
    const { authInfo } = listener;
    const { access } = this.#runtime;
    const unsubscribe = this.#runtime.bus.subscribe((change) => {
      if (millisecondsLeft(authInfo) > 0 && this.#concerns(change, authInfo)) listener.hear(change);
    });
    const remove = (): void => {
      clearTimeout(expiry);
      unsubscribe();
      access.listeners.delete(endIfWithdrawn);
      this.#open.delete(end);
    };
    const end = (): void => {
      remove();
      listener.end();
    };
    const endIfWithdrawn = (): void => {
      if (access.signIn.isWithdrawn(authInfo)) end();
    };
    access.listeners.add(endIfWithdrawn);
    const expiry = setTimeout(end, Math.max(0, Math.min(millisecondsLeft(authInfo), LONGEST_TIMER_MS))).unref();
    this.#open.add(end);
    return remove;
  }

  close(): void {
    this.#isClosed = true;
    for (const end of this.#open) end();
  }

  #concerns(change: ChangeEvent, authInfo: AuthInfo | undefined): boolean {
    const caller = { authInfo, remote: true };
    const grant = this.#runtime.access.policy?.grantOf(caller);
    if (!grant) return true;
    if (change.skills) return change.skills.some(grant.sees);
    return change.kind !== 'resource_updated' || this.#runtime.featuresFor(caller).hasResource(change.uri, caller);
  }
}
