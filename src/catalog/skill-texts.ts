import { type Described, searchDocumentOf } from './search-document.ts';

const PASSAGE_WORDS = 70;
const PASSAGES = 2;
const LONGEST_TEXT = 1000;

/** The texts that stand for a skill's meaning. Each gets a vector, and the first sums up the skill. */
export function textsOf(skill: Described, body: string): string[] {
  const { name, description, triggers, body: prose = '' } = searchDocumentOf(skill, body);
  const words = prose.slice(0, PASSAGES * LONGEST_TEXT).split(/\s+/);
  const passages = Array.from({ length: PASSAGES }, (_, at) =>
    words.slice(at * PASSAGE_WORDS, (at + 1) * PASSAGE_WORDS).join(' '),
  );
  const texts = [`${name}: ${description} ${triggers}`, ...passages];
  return texts.map((text) => text.slice(0, LONGEST_TEXT).trim()).filter(Boolean);
}
