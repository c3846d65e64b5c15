/** Runs of three characters share this many rows, so the index takes 512 bytes a text whatever they hold. */
const ROWS = 4096;

/** Given a block of 32 texts, a bit for each that may match. A clear bit is certain. */
export type Sieve = (block: number) => number;

export const anyText: Sieve = () => -1;

const rowAt = (text: string, at: number): number =>
  (text.charCodeAt(at) * 1369 + text.charCodeAt(at + 1) * 37 + text.charCodeAt(at + 2)) % ROWS;

/** Rules out the texts that cannot hold a literal, 32 at a time. */
export class Trigrams {
  readonly blocks: number;
  readonly #bits: Int32Array;

  constructor(texts: readonly string[]) {
    this.blocks = Math.ceil(texts.length / 32);
    this.#bits = new Int32Array(ROWS * this.blocks);
    for (const [id, text] of texts.entries())
      for (let at = 0; at + 3 <= text.length; at++) this.#bits[rowAt(text, at) * this.blocks + (id >> 5)] |= 1 << id;
  }

  sieve(literal: string): Sieve {
    const bits = this.#bits;
    const rows: number[] = [];
    for (let at = 0; at + 3 <= literal.length; at++) rows.push(rowAt(literal, at) * this.blocks);
    return (block) => {
      let left = -1;
      for (let at = 0; left !== 0 && at < rows.length; at++) left &= bits[rows[at] + block];
      return left;
    };
  }
}
