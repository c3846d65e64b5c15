import { AsyncLocalStorage } from 'node:async_hooks';
import type { FinishReason, Usage } from './llm.ts';

/**
 * Tracks the model calls behind one request, so that a skill's own `llm.think(…)` is cancelled and counted
 * automatically.
 */
export class ModelCalls {
  static readonly #running = new AsyncLocalStorage<ModelCalls>();

  static get current(): ModelCalls | undefined {
    return ModelCalls.#running.getStore();
  }

  readonly #outer = ModelCalls.current;
  readonly signal: AbortSignal | undefined;
  /** Unset until a model reports some. */
  usage: Usage | undefined;
  /** Why the latest reply ended. */
  finishReason: FinishReason | undefined;

  constructor(signal: AbortSignal | undefined) {
    this.signal = signal ?? this.#outer?.signal;
  }

  run<T>(work: () => T): T {
    return ModelCalls.#running.run(this, work);
  }

  record(tokens: { inputTokens?: number; outputTokens?: number }, finishReason: FinishReason): void {
    this.finishReason = finishReason;
    this.#outer?.record(tokens, finishReason);
    if (tokens.inputTokens === undefined && tokens.outputTokens === undefined) return;
    const inputTokens = (this.usage?.inputTokens ?? 0) + (tokens.inputTokens ?? 0);
    const outputTokens = (this.usage?.outputTokens ?? 0) + (tokens.outputTokens ?? 0);
    this.usage = { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens };
  }
}
