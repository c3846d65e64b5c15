import { type Described, searchDocumentOf } from './search-document.ts';

const PASSAGE_WORDS = 70;
const PASSAGES = 2;
const LONGEST_TEXT = 1000;

/** The texts that stand for a skill's meaning. Each gets a vector. They come in groups: the summary, and the passages. */
export function textsOf(skill: Described, body: string): string[][] {
  const { name, description, triggers, body: prose = '' } = searchDocumentOf(skill, body);
  const words = prose.slice(0, PASSAGES * LONGEST_TEXT).split(/\s+/);
  const passages = Array.from({ length: PASSAGES }, (_, at) =>
    words.slice(at * PASSAGE_WORDS, (at + 1) * PASSAGE_WORDS).join(' '),
  );
  const groups = [[`${name}: ${description} ${triggers}`], passages];
  return groups.map((texts) => texts.map((text) => text.slice(0, LONGEST_TEXT).trim()).filter(Boolean));
}

/** Fixed texts that show how near a model puts things that have nothing to do with each other. */
export const referenceTexts: { request: string[]; passage: string[] } = { request: [], passage: [] };

interface Vector {
  values: Int8Array;
  scale: number;
}

/** What search keeps of a skill's vectors. */
export interface Profile {
  vectors: Vector[][];
}

/** `vectors` has the shape of `textsOf`. */
export function profileOf(vectors: readonly (readonly Vector[])[]): Profile {
  return { vectors: vectors.map((group) => group.map(({ values, scale }) => ({ values: values.slice(), scale }))) };
}
