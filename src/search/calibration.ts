import { dot, meanOf, type Profile, profileOf, roughSimilarity, type ScaledVector } from './profile.ts';
import { OTHER_LANGUAGES, PAIRS, SMALL_TALK } from './reference-texts.ts';

/** The texts that a model must embed before it can be used, by their role. */
export const referenceTexts: Record<'request' | 'passage', string[]> = {
  request: [...PAIRS.map(([request]) => request), ...OTHER_LANGUAGES.flat()],
  passage: [...PAIRS.map(([, passage]) => passage), ...SMALL_TALK],
};

export type ReferenceVectors = Record<keyof typeof referenceTexts, readonly ScaledVector[]>;

type Scale = (similarity: number) => number;

/** A request's components are stored as integers, in units of 1/UNIT, so that sums are fast and fit 31 bits. */
const UNIT = 2 ** 14;
/**
 * The smallest allowed gap between unrelated and related texts, as a share of the passages' distance from their mean.
 * Without it, a model that cannot tell the reference pairs apart would have its noise magnified.
 */
const LEAST_SPAN = 0.25;
/** The most that the reference passages may score on average for any request. */
const MOST_UNRELATED = 0.3;
/** A model does not know a language if unrelated requests in it are spread less than this share of the English ones. */
const LEAST_SPREAD = 0.77;
/**
 * A request counts as being in a language if it has this cosine to that language's direction, and is closer to it than
 * to English by `NEARER`.
 */
const IN_LANGUAGE = 0.38;
const NEARER = 0.02;

const average = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** One minus the mean cosine between any two of the vectors. */
function spreadOf(vectors: readonly ScaledVector[]): number {
  const mean = meanOf(vectors);
  return ((1 - dot(mean, mean)) * vectors.length) / (vectors.length - 1);
}

/** The mean of a sample, less the share of it that is the sample's own noise. */
function commonPartOf(vectors: readonly ScaledVector[]): Float32Array {
  const mean = meanOf(vectors);
  const noise = spreadOf(vectors) / vectors.length / (dot(mean, mean) || 1);
  return mean.map((component) => component * Math.max(1 - noise, 0));
}

/**
 * Puts one model's similarities on the scale that all models share: 0 for unrelated texts, and 1 for a request and a
 * text that answers it in other words.
 */
export class Calibration {
  /** The middle of all passages. Some models keep their vectors in a narrow cone around it. */
  readonly origin: Float32Array;
  readonly #usualRequest: Float32Array;
  /** For each language that the model does not know, the mean vector of its reference requests and its direction. */
  readonly #unknownLanguages: { mean: Float32Array; direction: Float32Array }[];
  readonly #answers: Profile[];
  readonly #smallTalk: Profile[];
  readonly #unrelated: number;
  readonly #span: number;
  /** How near the reference requests are to small talk. Some models find all requests alike. */
  readonly #usualSmallTalk: number;

  constructor({ request, passage }: ReferenceVectors) {
    const [english, foreign] = [request.slice(0, PAIRS.length), request.slice(PAIRS.length)];
    const passages = passage.slice(0, PAIRS.length);
    this.origin = meanOf(passages);
    this.#usualRequest = commonPartOf(english);
    const leastSpread = LEAST_SPREAD * spreadOf(english);
    this.#unknownLanguages = OTHER_LANGUAGES.map(({ length }) => foreign.splice(0, length))
      .filter((language) => spreadOf(language) < leastSpread)
      .map(meanOf)
      .map((mean) => ({ mean, direction: this.#directionOf(mean) }));

    const profiles = passage.map((vector) => profileOf([vector]));
    this.#answers = profiles.slice(0, PAIRS.length);
    this.#smallTalk = profiles.slice(PAIRS.length);
    const probes = english.map((vector) => inUnits(this.#directionOf(meanOf([vector]))));
    const table = probes.map((probe) => this.#answers.map((answer) => roughSimilarity(probe, answer)));
    this.#unrelated = average(table.flatMap((row, own) => row.toSpliced(own, 1)));
    const leastSpan = LEAST_SPAN * UNIT * Math.sqrt(Math.max(spreadOf(passages), 0.01));
    this.#span = Math.max(average(table.map((row, own) => row[own])) - this.#unrelated, leastSpan);
    this.#usualSmallTalk = average(probes.map((probe) => this.#nearestSmallTalk(probe, this.scaleFor(probe))));
  }

  /** The vector that a request is compared by, or undefined if it is in a language that the model does not know. */
  probeOf(vector: Float32Array): Int32Array | undefined {
    const direction = this.#directionOf(vector);
    const isUnknown = this.#unknownLanguages.some(
      (language) =>
        dot(direction, language.direction) >= IN_LANGUAGE &&
        dot(vector, language.mean) > dot(vector, this.#usualRequest) + NEARER,
    );
    return isUnknown ? undefined : inUnits(direction);
  }

  /** Gives the function that turns a similarity to this request into a score. */
  scaleFor(probe: Int32Array): Scale {
    // A request with no content can be similar to everything. Raise the zero point then, so that unrelated texts do not
    // score high.
    const toAnything = average(this.#answers.map((answer) => roughSimilarity(probe, answer)));
    const zero = Math.max(this.#unrelated, toAnything - MOST_UNRELATED * this.#span);
    return (similarity) => (similarity - zero) / this.#span;
  }

  /** How much more a request resembles small talk than a typical request for a skill does. */
  smallTalkIn(probe: Int32Array, scaled: Scale): number {
    return this.#nearestSmallTalk(probe, scaled) - this.#usualSmallTalk;
  }

  #nearestSmallTalk(probe: Int32Array, scaled: Scale): number {
    return scaled(Math.max(...this.#smallTalk.map((profile) => roughSimilarity(probe, profile))));
  }

  /** A request's vector minus that of a typical request, scaled to length 1. */
  #directionOf(vector: Float32Array): Float32Array {
    const direction = new Float32Array(this.#usualRequest.length);
    for (let at = 0; at < vector.length; at++) direction[at] = vector[at] - this.#usualRequest[at];
    const length = Math.sqrt(dot(direction, direction));
    // A model may return the same vector for every text that it does not know. The remainder is then only rounding
    // error.
    const scale = length > 0.02 ? 1 / length : 0;
    for (let at = 0; at < direction.length; at++) direction[at] *= scale;
    return direction;
  }
}

function inUnits(direction: Float32Array): Int32Array {
  const probe = new Int32Array(direction.length);
  for (let at = 0; at < probe.length; at++) probe[at] = Math.round(direction[at] * UNIT);
  return probe;
}
