import { type ModelMessage, streamText, type ToolResultPart, type ToolSet, wrapLanguageModel } from 'ai';
import type { Endpoint } from '../../providers/endpoint.ts';
import { cutStream, modelFailure } from './failures.ts';
import { guard } from './guard.ts';
import { InlineThinking } from './inline-thinking.ts';
import type { ConverseOptions, Message, Reply } from './llm.ts';
import { ModelCalls } from './model-calls.ts';
import { forSdk6, type SdkModel } from './sdk-7.ts';
import { showPictures } from './show-pictures.ts';
import { toolbox } from './toolbox.ts';

const TOOL_ROUNDS = 3;

export interface Settings {
  endpoint: Endpoint;
  timeoutMs: number;
  maxRetries: number;
  maxToolRounds: number | undefined;
}

interface Prompt {
  system: string | undefined;
  messages: ModelMessage[];
  tools: ToolSet;
  toolChoice: 'auto' | 'none';
}

/**
 * We run the tool loop ourselves, because the SDK runs a round's calls concurrently, and tools with side effects need
 * their order.
 */
export async function converse(settings: Settings, messages: Message[], options: ConverseOptions): Promise<Reply> {
  const { tools = [], signal, onChunk, onToolCall } = options;
  const box = toolbox(tools);
  const prompt = { ...toPrompt(messages), tools: box.declarations };
  const reply: Reply = { text: '', toolsUsed: [] };
  const rounds = settings.maxToolRounds ?? options.defaultToolRounds ?? TOOL_ROUNDS;

  let takePicturesBack: (() => void) | undefined;
  const hear: typeof onChunk = (chunk) => {
    // The model has begun to answer, so it has accepted the pictures.
    takePicturesBack = undefined;
    onChunk?.(chunk);
  };
  for (let round = 0; ; round++) {
    const toolChoice = round < rounds ? 'auto' : 'none';
    const ask = () => request(settings, { ...prompt, toolChoice }, { ...options, onChunk: hear });
    const { step, text } = await ask().catch((error: unknown) => {
      if (!takePicturesBack || signal?.aborted) throw error;
      // A refused request is the only sign that a model does not accept pictures.
      takePicturesBack();
      return ask();
    });
    reply.text = text || reply.text;
    // A call in a reply that was cut off or filtered may not be what the model meant.
    const meant = step.finishReason === 'tool-calls' || step.finishReason === 'stop';
    if (step.toolCalls.length === 0 || !meant) return reply;
    if (text) onChunk?.({ type: 'content', text: '\n\n' });

    const results: ToolResultPart[] = [];
    for (const { toolCallId, toolName, input: parsed, invalid } of step.toolCalls) {
      signal?.throwIfAborted();
      const input = invalid ? {} : parsed;
      reply.toolsUsed.push(toolName);
      onToolCall?.({ name: toolName, input });
      results.push({ type: 'tool-result', toolCallId, toolName, output: await box.call(toolName, input, { signal }) });
    }
    const said = step.response.messages.filter(({ role }) => role === 'assistant');
    prompt.messages.push(...said, { role: 'tool', content: results });
    takePicturesBack = showPictures(results, prompt.messages);
  }
}

async function request(settings: Settings, prompt: Prompt, { temperature, signal, onChunk }: ConverseOptions) {
  const { endpoint, timeoutMs, maxRetries } = settings;
  const model = forSdk6(await endpoint.open());
  signal?.throwIfAborted();
  const ended = new AbortController();
  const result = streamText({
    ...prompt,
    model,
    temperature,
    maxRetries,
    abortSignal: signal ? AbortSignal.any([signal, ended.signal]) : ended.signal,
    // Here the SDK has already adapted a model of an older specification.
    prepareStep: ({ model: adapted }) => ({
      model: wrapLanguageModel({ model: adapted as SdkModel, middleware: guard(endpoint, timeoutMs) }),
    }),
    // The default logs each error, which the stream also carries.
    onError: () => {},
  });
  const said = new InlineThinking(onChunk);
  try {
    for await (const part of result.fullStream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'text-delta') said.add(part.text);
      if (part.type === 'reasoning-delta' && part.text) onChunk?.({ type: 'thinking', text: part.text });
    }
    said.end();
    const [step] = await result.steps;
    // The SDK reports a stream that was cut off as a reply with no finish reason.
    if (step.finishReason === 'other' && step.rawFinishReason === undefined) throw cutStream(endpoint);
    if (step.finishReason === 'error') throw new Error(step.rawFinishReason ?? 'it gave no reason');
    ModelCalls.current?.record(step.usage, step.finishReason);
    return { step, text: said.answer };
  } catch (error) {
    ended.abort();
    signal?.throwIfAborted();
    throw modelFailure(error, endpoint);
  }
}

/** Google takes system text only at the start, and Anthropic refuses an empty message. */
function toPrompt(all: Message[]): Pick<Prompt, 'system' | 'messages'> {
  const system: string[] = [];
  const messages: ModelMessage[] = [];
  for (const { role, content } of all) {
    if (!content.trim()) continue;
    if (role === 'system') system.push(content);
    else messages.push({ role: role === 'assistant' ? role : 'user', content });
  }
  const text = system.join('\n\n') || undefined;
  // A request needs at least one message that is not system text.
  if (text && messages.length === 0) return { system: undefined, messages: [{ role: 'user', content: text }] };
  return { system: text, messages };
}
