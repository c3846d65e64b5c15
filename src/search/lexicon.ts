/** Byte strings numbered from 0, as an open-addressing hash table that is usable straight from a cache. */
export interface Lexicon {
  /** An entry's number plus one, or 0 where the slot is free. The length is a power of two. */
  slots: Int32Array;
  /** Entry `n` is `spellings[bounds[n] .. bounds[n + 1]]`. */
  bounds: Uint32Array;
  spellings: Uint8Array;
}

export const mix = (hash: number, byte: number): number => Math.imul(hash ^ byte, 0x01000193);

export function hashOf(bytes: Uint8Array, start = 0, end = bytes.length): number {
  let hash = 0;
  for (let at = start; at < end; at++) hash = mix(hash, bytes[at]);
  return hash;
}

const firstSlot = (slots: Int32Array, hash: number): number => (hash ^ (hash >>> 15)) & (slots.length - 1);

/** The number of `bytes[start .. end]`, or -1. */
export function lookUp(lexicon: Lexicon, bytes: Uint8Array, start: number, end: number, hash: number): number {
  const { slots, bounds, spellings } = lexicon;
  for (let slot = firstSlot(slots, hash); slots[slot] !== 0; slot = (slot + 1) & (slots.length - 1)) {
    const entry = slots[slot] - 1;
    let from = bounds[entry];
    if (bounds[entry + 1] - from !== end - start) continue;
    let at = start;
    while (at < end && spellings[from++] === bytes[at]) at++;
    if (at === end) return entry;
  }
  return -1;
}

/** `array`, or a larger copy if it holds fewer than `length` items. */
export function withRoom<T extends Uint8Array | Uint16Array | Uint32Array | Int32Array>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}

export class GrowingLexicon implements Lexicon {
  slots = new Int32Array(256);
  bounds = new Uint32Array(128);
  spellings = new Uint8Array(1024);
  size = 0;

  /** Adds an entry that is not there yet, and returns its number. */
  add(bytes: Uint8Array, start: number, end: number): number {
    const entry = this.size++;
    let to = this.bounds[entry];
    this.spellings = withRoom(this.spellings, to + end - start);
    for (let at = start; at < end; at++) this.spellings[to++] = bytes[at];
    this.bounds = withRoom(this.bounds, entry + 2);
    this.bounds[entry + 1] = to;
    if (this.size * 2 > this.slots.length) {
      this.slots = new Int32Array(this.slots.length * 2);
      for (let earlier = 0; earlier < entry; earlier++) this.#place(earlier);
    }
    this.#place(entry);
    return entry;
  }

  finish(): Lexicon {
    const bounds = this.bounds.slice(0, this.size + 1);
    return { slots: this.slots.slice(), bounds, spellings: this.spellings.slice(0, bounds[this.size]) };
  }

  #place(entry: number): void {
    const { slots, bounds, spellings } = this;
    let slot = firstSlot(slots, hashOf(spellings, bounds[entry], bounds[entry + 1]));
    while (slots[slot] !== 0) slot = (slot + 1) & (slots.length - 1);
    slots[slot] = entry + 1;
  }
}
