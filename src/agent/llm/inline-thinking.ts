import type { Chunk } from './llm.ts';

const OPENING = '<think>';
const CLOSING = '</think>';

/**
 * Separates the `<think>…</think>` with which some models open a reply from the answer. A tag later in the reply is
 * part of the answer, which is why the AI SDK's own middleware is not used.
 */
export class InlineThinking {
  /** The reply so far, without its reasoning. */
  answer = '';
  readonly #onChunk: ((chunk: Chunk) => void) | undefined;
  #state: 'start' | 'thinking' | 'after' | 'answering' = 'start';
  /** Text that may be the first part of a tag. */
  #held = '';

  constructor(onChunk: ((chunk: Chunk) => void) | undefined) {
    this.#onChunk = onChunk;
  }

  add(text: string): void {
    this.#held += text;
    if (this.#state === 'start') {
      const opening = this.#held.trimStart();
      if (opening.startsWith(OPENING)) [this.#state, this.#held] = ['thinking', opening.slice(OPENING.length)];
      else if (!OPENING.startsWith(opening)) this.#state = 'answering';
    }
    if (this.#state === 'thinking') {
      const end = this.#held.indexOf(CLOSING);
      if (end < 0) return this.#release(this.#held.length - CLOSING.length);
      this.#release(end);
      [this.#state, this.#held] = ['after', this.#held.slice(CLOSING.length)];
    }
    if (this.#state === 'after' && (this.#held = this.#held.trimStart())) this.#state = 'answering';
    if (this.#state === 'answering') this.end();
  }

  end(): void {
    this.#release(this.#held.length);
  }

  #release(length: number): void {
    if (length <= 0) return;
    const text = this.#held.slice(0, length);
    this.#held = this.#held.slice(length);
    const type = this.#state === 'thinking' ? 'thinking' : 'content';
    if (type === 'content') this.answer += text;
    this.#onChunk?.({ type, text });
  }
}
