interface ModelMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
}

/** All that routing needs of a language model. */
export interface Thinker {
  think(messages: ModelMessage[], temperature?: number, options?: { signal?: AbortSignal }): Promise<string>;
}

/** One message of the conversation that a request belongs to. */
export interface Turn {
  role: string;
  content: string;
}
