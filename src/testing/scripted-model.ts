import type { wrapLanguageModel } from 'ai';
import { abortable } from '../abortable.ts';
import { LLMClient } from '../agent/llm/llm-client.ts';
import type { CallOptions, ConverseOptions, LLM, Message, Reply } from '../agent/llm/llm.ts';
import { SkillwayError } from '../errors.ts';

type SdkModel = ReturnType<typeof wrapLanguageModel>;
type SdkRequest = Parameters<SdkModel['doGenerate']>[0];
type SdkResult = Awaited<ReturnType<SdkModel['doGenerate']>>;
type SdkStream = Awaited<ReturnType<SdkModel['doStream']>>;
type SdkPart = SdkStream['stream'] extends ReadableStream<infer Part> ? Part : never;

/** A request that the model received. */
export interface ScriptedCall {
  /** A tool's result is a message of its own, with the role `tool`. */
  messages: Message[];
  /** The names of the tools on offer. */
  tools: string[];
}

interface Said {
  text?: string;
  toolCalls?: { name: string; input?: unknown }[];
}

type ScriptedAnswer = string | Said | Error;

/** Text, tool calls, an error to throw, or a function of the request that gives one of them. */
export type ScriptedReply = ScriptedAnswer | ((call: ScriptedCall) => ScriptedAnswer | Promise<ScriptedAnswer>);

/**
 * A fake model for tests. It plays a list of replies in order, and fails a request after the last one. A single
 * reply answers every request.
 *
 * @example
 * const llm = scriptedModel(['At noon.']);
 * await llm.think([{ role: 'user', content: 'When is high tide?' }]); // 'At noon.'
 */
export function scriptedModel(script: ScriptedReply | ScriptedReply[]): ScriptedModel {
  return new ScriptedModel(script);
}

/** Serves as the `llm` of a router or a runner, and as the `model` of the AI SDK. It counts a word as a token. */
export class ScriptedModel implements LLM, SdkModel {
  readonly specificationVersion = 'v3';
  readonly provider = 'skillway';
  readonly modelId = 'scripted';
  readonly supportedUrls = {};
  readonly calls: ScriptedCall[] = [];
  readonly #script: ScriptedReply | ScriptedReply[];

  constructor(script: ScriptedReply | ScriptedReply[]) {
    this.#script = script;
  }

  async think(messages: Message[], _temperature?: number, { signal }: CallOptions = {}): Promise<string> {
    return (await this.#reply({ messages: [...messages], tools: [] }, signal)).text;
  }

  async *streamThink(messages: Message[], temperature?: number, _mode?: string, options?: CallOptions) {
    yield* words(await this.think(messages, temperature, options));
  }

  converse(messages: Message[], options?: ConverseOptions): Promise<Reply> {
    return new LLMClient({ model: this }).converse(messages, options);
  }

  async doGenerate({ prompt, tools = [], toolChoice, abortSignal }: SdkRequest): Promise<SdkResult> {
    const offered = toolChoice?.type === 'none' ? [] : tools.map(({ name }) => name);
    const messages = prompt.flatMap(toMessages);
    const turn = this.calls.length;
    const { text, toolCalls } = await this.#reply({ messages, tools: offered }, abortSignal);
    const content: SdkResult['content'] = toolCalls.map(({ name, input = {} }, index) => ({
      type: 'tool-call',
      toolCallId: `call-${turn}-${index}`,
      toolName: name,
      input: JSON.stringify(input),
    }));
    const read = messages.reduce((sum, message) => sum + words(message.content).length, 0);
    const written = words(text).length;
    return {
      content: text ? [{ type: 'text', text }, ...content] : content,
      finishReason: { unified: toolCalls.length > 0 ? 'tool-calls' : 'stop', raw: undefined },
      usage: {
        inputTokens: { total: read, noCache: read, cacheRead: 0, cacheWrite: 0 },
        outputTokens: { total: written, text: written, reasoning: 0 },
      },
      warnings: [],
    };
  }

  async doStream(request: SdkRequest): Promise<SdkStream> {
    const { content, finishReason, usage } = await this.doGenerate(request);
    const parts = content.flatMap((part): SdkPart[] => {
      if (part.type !== 'text') return part.type === 'tool-call' ? [part] : [];
      const id = 'text';
      const deltas = words(part.text).map((delta) => ({ type: 'text-delta' as const, id, delta }));
      return [{ type: 'text-start', id }, ...deltas, { type: 'text-end', id }];
    });
    parts.push({ type: 'finish', finishReason, usage });
    return {
      stream: new ReadableStream({
        start(controller) {
          for (const part of parts) controller.enqueue(part);
          controller.close();
        },
      }),
    };
  }

  async #reply(call: ScriptedCall, signal: AbortSignal | undefined): Promise<Required<Said>> {
    signal?.throwIfAborted();
    const number = this.calls.push(call);
    const next = Array.isArray(this.#script) ? this.#script[number - 1] : this.#script;
    if (next === undefined) throw new SkillwayError('script-ended', `The script has no reply for call ${number}.`);
    const outcome = typeof next === 'function' ? await abortable(Promise.resolve(next(call)), signal) : next;
    if (outcome instanceof Error) throw outcome;
    const { text = '', toolCalls = [] }: Said = typeof outcome === 'string' ? { text: outcome } : outcome;
    return { text, toolCalls };
  }
}

const words = (text: string): string[] => text.match(/\S+\s*|\s+/g) ?? [];

function toMessages({ role, content }: SdkRequest['prompt'][number]): Message[] {
  if (typeof content === 'string') return [{ role, content }];
  if (role !== 'tool')
    return [{ role, content: content.map((part) => (part.type === 'text' ? part.text : '')).join('') }];
  return content.flatMap((part) => {
    if (part.type !== 'tool-result' || !('value' in part.output)) return [];
    const { value } = part.output;
    return [{ role, content: typeof value === 'string' ? value : JSON.stringify(value) }];
  });
}
