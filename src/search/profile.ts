/** Component `n` is `values[n] * scale`. */
export interface ScaledVector {
  values: Int8Array;
  scale: number;
}

/**
 * The vectors of one document's texts, in little memory: their mean at a byte a component, and how each differs from
 * it at half a byte.
 */
export interface Profile {
  /** The mean at four components an integer, then each text's difference from it at eight components an integer. */
  packed: Int32Array;
  /** What scales the mean to length 1; the mean's own scale; then the scale of each difference. */
  scales: number[];
}

/** The weight of a document's mean vector in its similarity. Its nearest text gets the remaining weight. */
const WHOLE = 0.55;

/** Vectors are padded with zeros to a multiple of 32 components, so that their sign bits fill whole integers. */
const paddedWidth = (width: number): number => Math.ceil(width / 32) * 32;

/** Writes `vector` into `packed` at `bits` a component, and returns its scale. */
function quantize(vector: Float32Array, bits: number, packed: Int32Array, start: number): number {
  let largest = 0;
  for (let at = 0; at < vector.length; at++) if (Math.abs(vector[at]) > largest) largest = Math.abs(vector[at]);
  const scale = largest / (2 ** (bits - 1) - 1) || 1;
  const mask = (1 << bits) - 1;
  const perUnit = 1 / scale;
  for (let at = 0, word = start; at < vector.length; word++) {
    let components = 0;
    // Adding 256.5 rounds, and leaves the low bits as those of the signed number.
    for (let bit = 0; bit < 32; bit += bits) components |= ((vector[at++] * perUnit + 256.5) & mask) << bit;
    packed[word] = components;
  }
  return scale;
}

export function meanOf(vectors: readonly ScaledVector[]): Float32Array {
  const mean = new Float32Array(paddedWidth(vectors[0].values.length));
  for (const { values, scale } of vectors) {
    const share = scale / vectors.length;
    for (let at = 0; at < values.length; at++) mean[at] += values[at] * share;
  }
  return mean;
}

export function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
}

export function profileOf(vectors: readonly ScaledVector[]): Profile {
  const mean = meanOf(vectors);
  const width = mean.length;
  const packed = new Int32Array(width / 4 + (vectors.length * width) / 8);
  const meanScale = quantize(mean, 8, packed, 0);
  const difference = new Float32Array(width);
  const scales = vectors.map(({ values, scale }, text) => {
    for (let at = 0; at < values.length; at++) difference[at] = values[at] * scale - mean[at];
    return quantize(difference, 4, packed, width / 4 + (text * width) / 8);
  });
  return { packed, scales: [meanScale / (Math.sqrt(dot(mean, mean)) || 1), meanScale].concat(scales) };
}

/** A bit for each component, set where the document lies above `origin`. Near documents share most of their bits. */
export function writeSigns({ packed, scales }: Profile, origin: Float32Array, into: Int32Array, start: number): void {
  const scale = scales[0];
  for (let word = 0, at = 0; at < origin.length; word++) {
    let signs = 0;
    for (let bit = 0; bit < 32; bit += 4, at += 4) {
      const four = packed[at >> 2];
      const nibble =
        +(((four << 24) >> 24) * scale > origin[at]) |
        (+(((four << 16) >> 24) * scale > origin[at + 1]) << 1) |
        (+(((four << 8) >> 24) * scale > origin[at + 2]) << 2) |
        (+((four >> 24) * scale > origin[at + 3]) << 3);
      signs |= nibble << bit;
    }
    into[start + word] = signs;
  }
}

function dotBytes(probe: Int32Array, packed: Int32Array): number {
  let sum = 0;
  for (let at = 0, word = 0; at < probe.length; at += 4) {
    const four = packed[word++];
    sum =
      (sum +
        Math.imul(probe[at], (four << 24) >> 24) +
        Math.imul(probe[at + 1], (four << 16) >> 24) +
        Math.imul(probe[at + 2], (four << 8) >> 24) +
        Math.imul(probe[at + 3], four >> 24)) |
      0;
  }
  return sum;
}

function dotHalfBytes(probe: Int32Array, packed: Int32Array, start: number): number {
  let sum = 0;
  for (let at = 0, word = start; at < probe.length; at += 8) {
    const eight = packed[word++];
    sum =
      (sum +
        Math.imul(probe[at], (eight << 28) >> 28) +
        Math.imul(probe[at + 1], (eight << 24) >> 28) +
        Math.imul(probe[at + 2], (eight << 20) >> 28) +
        Math.imul(probe[at + 3], (eight << 16) >> 28) +
        Math.imul(probe[at + 4], (eight << 12) >> 28) +
        Math.imul(probe[at + 5], (eight << 8) >> 28) +
        Math.imul(probe[at + 6], (eight << 4) >> 28) +
        Math.imul(probe[at + 7], eight >> 28)) |
      0;
  }
  return sum;
}

/** The dot product of a request with a document's mean vector. It costs a fifth of `similarity`. */
export const roughSimilarity = (probe: Int32Array, { packed, scales }: Profile): number =>
  dotBytes(probe, packed) * scales[0];

/** A weighted mean of a request's dot products with a document's mean vector and with its nearest text. */
export function similarity(probe: Int32Array, { packed, scales }: Profile): number {
  const mean = dotBytes(probe, packed);
  let nearest = -Infinity;
  for (let text = 2, start = probe.length / 4; text < scales.length; text++, start += probe.length / 8)
    nearest = Math.max(nearest, dotHalfBytes(probe, packed, start) * scales[text]);
  return WHOLE * mean * scales[0] + (1 - WHOLE) * (mean * scales[1] + nearest);
}
