import { createHash } from 'node:crypto';

const CHUNK_BYTES = 64 * 1024;

/** A body that is written in many parts. It is encoded and hashed as it grows, so no step takes long at its end. */
export class LongBody {
  readonly #hash = createHash('sha256');
  readonly #chunks: Uint8Array[] = [];
  #parts: Uint8Array[] = [];
  #length = 0;
  #gathered = 0;

  readonly write = (part: string | Uint8Array): void => {
    const bytes = typeof part === 'string' ? Buffer.from(part) : part;
    this.#parts.push(bytes);
    this.#length += bytes.length;
    if (this.#length - this.#gathered >= CHUNK_BYTES) this.#gather();
  };

  end(): { stream: ReadableStream<Uint8Array>; length: number; digest: string } {
    this.#gather();
    const chunks = this.#chunks.reverse();
    const stream = new ReadableStream<Uint8Array>({
      pull: (controller) => (chunks.length > 0 ? controller.enqueue(chunks.pop()!) : controller.close()),
    });
    return { stream, length: this.#length, digest: `sha256:${this.#hash.digest('hex')}` };
  }

  #gather(): void {
    const chunk = Buffer.concat(this.#parts);
    this.#hash.update(chunk);
    this.#chunks.push(chunk);
    this.#parts = [];
    this.#gathered = this.#length;
  }
}
