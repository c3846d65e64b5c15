import { Pace } from '../pace.ts';
import { Calibration, type ReferenceVectors } from './calibration.ts';
import { type Profile, roughSimilarity, similarity, writeSigns } from './profile.ts';

/** How near one request is to the documents, on the scale of `Calibration`. */
export interface Nearness {
  /** The ids of about the nearest `count` documents. */
  nearest(count: number, accept?: (id: number) => boolean): number[];
  /** Gives nothing for a document that has no vectors. */
  scoreOf(id: number): number | undefined;
  smallTalk: number;
}

/** The pass over sign bits keeps this many documents for each one wanted. Their mean vectors then rank them. */
const OVERSAMPLING = 8;

/** The pass over sign bits skips a request's components that are smaller than this share of their mean size. */
const SMALL = 0.7;

/**
 * Finds documents by meaning. It compares all of them by their sign bits, and then only the nearest by their full
 * vectors.
 */
export class MeaningIndex {
  readonly #reference: ReferenceVectors;
  readonly #calibration: Calibration;
  readonly #profiles: readonly (Profile | undefined)[];
  /** How many numbers hold one document's signs. */
  readonly #words: number;
  readonly #signs: Int32Array;
  /** By document id. Searches can share this buffer, because they are synchronous. */
  readonly #distances: Uint16Array;

  private constructor(
    profiles: readonly (Profile | undefined)[],
    reference: ReferenceVectors,
    calibration: Calibration,
  ) {
    this.#reference = reference;
    this.#calibration = calibration;
    this.#profiles = profiles;
    this.#words = calibration.origin.length / 32;
    this.#signs = new Int32Array(profiles.length * this.#words);
    this.#distances = new Uint16Array(profiles.length);
  }

  /**
   * Builds an index between requests. A document's id is its index in `profiles`. What `earlier` has already computed
   * is reused.
   */
  static async of(
    profiles: readonly (Profile | undefined)[],
    reference: ReferenceVectors,
    earlier?: MeaningIndex,
  ): Promise<MeaningIndex> {
    const pace = new Pace();
    const alike = earlier && earlier.#reference === reference ? earlier : undefined;
    const index = new MeaningIndex(profiles, reference, alike ? alike.#calibration : new Calibration(reference));
    const [signs, words] = [index.#signs, index.#words];
    const earlierIds = new Map<Profile | undefined, number>();
    for (const [id, profile] of (alike ? alike.#profiles : []).entries()) {
      earlierIds.set(profile, id);
      if (pace.due) await pace.rest();
    }
    for (let id = 0; id < profiles.length; id++) {
      if (pace.due) await pace.rest();
      const profile = profiles[id];
      if (!profile) continue;
      const was = earlierIds.get(profile);
      if (was === undefined) writeSigns(profile, index.#calibration.origin, signs, id * words);
      else signs.set(alike!.#signs.subarray(was * words, (was + 1) * words), id * words);
    }
    return index;
  }

  /** `vector` is a request's, of length 1. Gives nothing if the model cannot read that request. */
  nearnessOf(vector: Float32Array): Nearness | undefined {
    const probe = this.#calibration.probeOf(vector);
    if (!probe) return undefined;
    const scaled = this.#calibration.scaleFor(probe);
    return {
      smallTalk: this.#calibration.smallTalkIn(probe, scaled),
      scoreOf: (id) => this.#profiles[id] && scaled(similarity(probe, this.#profiles[id])),
      nearest: (count, accept) =>
        this.#nearestBySigns(probe, count * OVERSAMPLING, accept)
          .map((id) => ({ id, score: roughSimilarity(probe, this.#profiles[id]!) }))
          .sort((a, b) => b.score - a.score || a.id - b.id)
          .slice(0, count)
          .map(({ id }) => id),
    };
  }

  /** At least `count` ids, if there are as many. */
  #nearestBySigns(probe: Int32Array, count: number, accept?: (id: number) => boolean): number[] {
    const distances = this.#distances;
    const atDistance = measure(probe, this.#signs, this.#words, distances);
    const ids: number[] = [];
    // Search at a greater distance only if `accept` refused too many of the nearer documents.
    for (let wanted = count, outer = 0, inside = 0; ids.length < count && outer < atDistance.length; wanted *= 4) {
      const inner = outer;
      while (inside < wanted && outer < atDistance.length) inside += atDistance[outer++];
      for (let id = 0; id < distances.length; id++) {
        if (distances[id] < outer && distances[id] >= inner && this.#profiles[id] && (!accept || accept(id)))
          ids.push(id);
      }
    }
    return ids;
  }
}

/**
 * Writes in how many signs each document differs from a request, and returns how many documents are at each distance.
 */
function measure(probe: Int32Array, signs: Int32Array, words: number, distances: Uint16Array): Int32Array {
  const [own, telling] = [new Int32Array(words), new Int32Array(words)];
  const least = (probe.reduce((sum, component) => sum + Math.abs(component), 0) / probe.length) * SMALL;
  probe.forEach((component, at) => {
    own[at >> 5] |= Number(component > 0) << (at & 31);
    telling[at >> 5] |= Number(Math.abs(component) >= least) << (at & 31);
  });
  const atDistance = new Int32Array(probe.length + 1);
  for (let id = 0, at = 0; id < distances.length; id++) {
    let distance = 0;
    for (let word = 0; word < words; word++) {
      let bits = (signs[at++] ^ own[word]) & telling[word];
      bits = (bits - ((bits >>> 1) & 0x55555555)) | 0;
      bits = ((bits & 0x33333333) + ((bits >>> 2) & 0x33333333)) | 0;
      distance = (distance + (Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24)) | 0;
    }
    distances[id] = distance;
    atDistance[distance]++;
  }
  return atDistance;
}
