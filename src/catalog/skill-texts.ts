import { SENTENCE_END } from './out-of-scope.ts';
import { type Described, searchDocumentOf } from './search-document.ts';

/** In characters. A skill's texts come to about `skill`, and never to more than 3,000. */
const ROOM = { skill: 1500, summary: 600, sentences: 600, passage: 180 };
const FEWEST_PASSAGES = 3;
/** How much of a field is read to fill its room. Markup and links may take most of it. */
const READ = 8000;

/** Link targets, addresses, tags, and the signs of Markdown. */
const MARKUP = /\]\([^)\s]{0,300}\)|https?:\S+|<[^<>\n]{1,100}>|[*`|>[\]_]+|(?<!\w)#+|-{2,}|^\s*(?:- |\d+$)/g;
/** Up to 300 characters, cut between words where there are any. */
const PIECE = /\S.{0,299}(?= |$)|\S.{0,299}/gu;

const plain = (text: string): string => text.replace(MARKUP, ' ').replace(/\s+/g, ' ').trim();

function* sentencesOf(text: string, except: readonly string[] = []): Generator<string> {
  for (const sentence of text.slice(0, READ).split(SENTENCE_END))
    yield* (
      plain(sentence)
        .match(PIECE)
        ?.filter((piece) => !except.includes(piece)) ?? []
    );
}

/** Joins sentences into texts of at least `length` characters, until `room` is used up. */
function pack(sentences: Iterable<string>, length: number, room: number): string[] {
  const texts: string[] = [];
  let text = '';
  for (const sentence of sentences) {
    text += text ? `. ${sentence}` : sentence;
    if (text.length < length) continue;
    texts.push(text);
    room -= text.length;
    text = '';
    if (room < length / 2) break;
  }
  return text ? [...texts, text] : texts;
}

/**
 * The texts that stand for a skill's meaning: a summary, the sentences of its description and triggers, and the first
 * passages of its instructions. Each gets a vector. They are short, since a request is usually about one of them.
 */
export function textsOf(skill: Described, body: string): string[][] {
  const { name, description, triggers = '', body: prose = '' } = searchDocumentOf(skill, body.slice(0, 4 * READ));
  const title = name.slice(0, 100).replace(/[-_]+|(?<=\p{Ll})(?=\p{Lu})/gu, ' ');
  const about = [...sentencesOf(description), ...sentencesOf(triggers)];
  const summary = `${title}: ${about.join('. ')}`.slice(0, ROOM.summary).replace(/[\ud800-\udbff]$/, '');
  const sentences = pack(about, 30, ROOM.sentences);
  const room = ROOM.skill - summary.length - sentences.join('').length;
  const unsaid = sentencesOf(prose, about);
  return [[summary], sentences, pack(unsaid, ROOM.passage, Math.max(room, FEWEST_PASSAGES * ROOM.passage))];
}
