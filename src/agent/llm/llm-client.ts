import { abortable } from '../../abortable.ts';
import { SkillwayError } from '../../errors.ts';
import { LONGEST_TIMER_MS } from '../../limits.ts';
import { type EndpointOptions, resolveEndpoint, variable } from '../../providers/endpoint.ts';
import type { Settings } from './converse.ts';
import type { CallOptions, Chunk, ConverseOptions, LLM, Message, Reply } from './llm.ts';
import { ModelCalls } from './model-calls.ts';
import { streamOf } from './stream-of.ts';

export interface LLMClientOptions extends EndpointOptions {
  /** How long the model may send nothing, before its reply or within it. Default: `LLM_TIMEOUT` seconds, else 60. */
  timeoutMs?: number;
  /** More tries after a 408, 409, 429 or 5xx, or a dropped connection. Default: 2. */
  maxRetries?: number;
  /** Rounds of tool calls before the model is told to answer. Default: 3, or 50 in a workspace. */
  maxToolRounds?: number;
}

export type StreamMode = 'content-only' | 'thinking-only' | 'all';

/**
 * A client for a language model. It uses the AI SDK, which it loads at the first request.
 *
 * @example
 * const llm = new LLMClient({ model: 'ollama:qwen3' });
 * const answer = await llm.think([{ role: 'user', content: 'What is a neap tide?' }]);
 */
export class LLMClient implements LLM {
  /** The model's name, without its provider. */
  readonly model: string;
  readonly #settings: Settings;

  constructor({ timeoutMs, maxRetries = 2, maxToolRounds, ...options }: LLMClientOptions = {}) {
    timeoutMs ??= Number(variable('LLM_TIMEOUT') ?? 60) * 1000;
    if (!(timeoutMs > 0)) {
      throw new SkillwayError('invalid-timeout', "The model's timeout must be a number above 0.", {
        hint: 'LLM_TIMEOUT is in seconds, such as 120.',
      });
    }
    const endpoint = resolveEndpoint(options);
    this.model = endpoint.modelId;
    this.#settings = { endpoint, timeoutMs: Math.min(timeoutMs, LONGEST_TIMER_MS), maxRetries, maxToolRounds };
  }

  /** The whole reply, which is `''` when the model says nothing. A reply that breaks off is an error. */
  async think(messages: Message[], temperature?: number, options: CallOptions = {}): Promise<string> {
    return (await this.converse(messages, { ...options, temperature })).text;
  }

  async *streamThink(
    messages: Message[],
    temperature?: number,
    mode: StreamMode = 'content-only',
    options: CallOptions = {},
  ): AsyncGenerator<string> {
    for await (const { type, text } of this.streamThinkChunked(messages, temperature, options)) {
      if (mode === 'all' || mode === `${type}-only`) yield text;
    }
  }

  streamThinkChunked(
    messages: Message[],
    temperature?: number,
    { signal = ModelCalls.current?.signal }: CallOptions = {},
  ): AsyncGenerator<Chunk> {
    return streamOf((onChunk, stop) => this.converse(messages, { temperature, onChunk, signal: stop }), signal);
  }

  async converse(
    messages: Message[],
    { signal = ModelCalls.current?.signal, ...options }: ConverseOptions = {},
  ): Promise<Reply> {
    const { converse } = await import('./converse.ts');
    return abortable(converse(this.#settings, messages, { ...options, signal }), signal);
  }
}
