import type { LLM, Message } from './llm/llm.ts';

export interface AgentOptions {
  name: string;
  llm: LLM;
  systemPrompt?: string;
  /** How many messages are kept. The oldest turns go first. Default: 40. */
  maxHistory?: number;
  /** How many characters they may hold, the latest turn aside. Default: 200,000. */
  maxHistoryChars?: number;
}

/**
 * The base class of agents. It holds a model, a name and a conversation of bounded length.
 *
 * @example
 * class OneShot extends Agent {
 *   run(text: string) {
 *     return this.llm.think([{ role: 'user', content: text }]);
 *   }
 * }
 * await new OneShot({ name: 'mate', llm }).run('Hello');
 */
export abstract class Agent {
  readonly name: string;
  protected readonly llm: LLM;
  protected readonly systemPrompt: string | undefined;
  /** This array is replaced and never mutated, so a turn can tell whether the history has changed since it read it. */
  protected history: readonly Message[] = [];
  readonly #maxHistory: number;
  readonly #maxHistoryChars: number;

  constructor({ name, llm, systemPrompt, maxHistory = 40, maxHistoryChars = 200_000 }: AgentOptions) {
    this.name = name;
    this.llm = llm;
    this.systemPrompt = systemPrompt;
    this.#maxHistory = maxHistory;
    this.#maxHistoryChars = maxHistoryChars;
  }

  abstract run(text: string): Promise<string>;

  addMessage({ role, content }: Message): void {
    const messages = [...this.history, { role, content }];
    let characters = messages.reduce((sum, message) => sum + message.content.length, 0);
    const isOver = () =>
      messages.length > this.#maxHistory || (messages.length > 2 && characters > this.#maxHistoryChars);
    while (messages.length > 0 && isOver()) {
      // Drop a reply together with its question, because some providers refuse a conversation that starts with the
      // assistant.
      do characters -= messages.shift()!.content.length;
      while (messages[0]?.role === 'assistant');
    }
    this.history = messages;
  }

  getHistory(): Message[] {
    return this.history.map((message) => ({ ...message }));
  }

  clearHistory(): void {
    this.history = [];
  }
}
