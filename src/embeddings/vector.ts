import { hash } from 'node:crypto';
import { SkillwayError } from '../errors.ts';
import type { TextRole } from './embedder.ts';

/** A vector of length 1 in a quarter of the room: component `n` is `values[n] * scale`. */
export interface Vector {
  values: Int8Array;
  scale: number;
}

/** A text to embed, and the key under which its vector is kept. */
export interface KeyedText {
  key: string;
  role: TextRole;
  text: string;
}

export const KEY_BYTES = 12;
export const SCALE_BYTES = 4;

export function keyedText(text: string, role: TextRole): KeyedText {
  return { key: hash('sha256', `${role}\0${text}`, 'buffer').toString('hex', 0, KEY_BYTES), role, text };
}

/** Keeps the first `width` components, and scales them to length 1. */
export function normalize(components: ArrayLike<number>, width = components.length): Float32Array {
  const vector = Float32Array.from(components).slice(0, width);
  const length = Math.hypot(...vector);
  if (!Number.isFinite(length) || vector.length === 0)
    throw new SkillwayError('embedding-failed', 'The embedding model gave a vector that is empty or not numeric.');
  return length === 0 ? vector : vector.map((value) => value / length);
}

/** The stored form of a vector: its scale as a little-endian float, then a signed byte for each component. */
export function encodeVector(vector: Float32Array): Uint8Array {
  const scale = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / 127 || 1;
  const bytes = Buffer.alloc(SCALE_BYTES + vector.length);
  bytes.writeFloatLE(scale);
  for (let at = 0; at < vector.length; at++) bytes[SCALE_BYTES + at] = Math.round(vector[at] / scale);
  return bytes;
}

/**
 * Gives a function that copies up to `count` encoded vectors into one block of memory. The system takes a large block
 * back when it is dropped, where many small ones would leave holes that the process keeps.
 */
export function vectorBlock(count: number): (vector: Uint8Array) => Uint8Array {
  let block: Uint8Array | undefined;
  let used = 0;
  return (vector) => {
    block ??= new Uint8Array(count * vector.length);
    block.set(vector, used);
    return block.subarray(used, (used += vector.length));
  };
}

/** The result shares its memory with `bytes`. */
export function decodeVector({ buffer, byteOffset, length }: Uint8Array): Vector {
  return {
    values: new Int8Array(buffer, byteOffset + SCALE_BYTES, length - SCALE_BYTES),
    scale: new DataView(buffer).getFloat32(byteOffset, true),
  };
}
