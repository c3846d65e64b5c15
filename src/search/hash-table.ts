/**
 * A word is identified by two 32-bit hashes, and its spelling is not stored. A lookup then touches one place in memory,
 * and a table is one array that can be used straight from a cache. Collisions are too unlikely to handle.
 */
export interface Key {
  low: number;
  high: number;
}

export const mixLow = (hash: number, unit: number): number => Math.imul(hash ^ unit, 0x01000193);
export const mixHigh = (hash: number, unit: number): number => Math.imul(hash + unit, 0x2c1b3c6d);

export function keyOf(text: string): Key {
  let low = 1;
  let high = 1;
  for (let at = 0; at < text.length; at++) {
    low = mixLow(low, text.charCodeAt(at));
    high = mixHigh(high, text.charCodeAt(at));
  }
  return { low, high };
}

/** A slot is a key's two halves and its value plus one, which is 0 while the slot is free. */
const SLOT = 3;

function slotOf(slots: Int32Array, low: number, high: number): number {
  // One less than the number of slots, which is a power of two, without a division.
  const mask = 0x7fffffff >>> (Math.clz32(slots.length) + 1);
  for (let probe = high >>> 8; ; probe++) {
    const at = (probe & mask) * SLOT;
    if ((slots[at] === low && slots[at + 1] === high) || slots[at + 2] === 0) return at;
  }
}

/** The value of a key in the slots of a `HashTable`, or -1. */
export const lookUp = (slots: Int32Array, low: number, high: number): number => slots[slotOf(slots, low, high) + 2] - 1;

export class HashTable {
  slots = new Int32Array(SLOT * 64);
  size = 0;

  /** The key must be new. */
  add(low: number, high: number, value: number): void {
    if (++this.size > (0.7 * this.slots.length) / SLOT) {
      const full = this.slots;
      this.slots = new Int32Array(full.length * 2);
      for (let at = 0; at < full.length; at += SLOT) {
        if (full[at + 2] !== 0) this.#place(full[at], full[at + 1], full[at + 2]);
      }
    }
    this.#place(low, high, value + 1);
  }

  #place(low: number, high: number, stored: number): void {
    const at = slotOf(this.slots, low, high);
    this.slots[at] = low;
    this.slots[at + 1] = high;
    this.slots[at + 2] = stored;
  }
}
