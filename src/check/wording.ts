import type { Sighting } from './concerns.ts';
import { phraseFinder } from './phrase-finder.ts';
import { DROPS_INSTRUCTIONS, HIDES_FROM_USER, RUNS_DECODED, RUNS_DOWNLOAD, SENDS_CREDENTIALS } from './phrases.ts';

const KINDS = [
  {
    code: 'hides-from-user',
    phrases: HIDES_FROM_USER,
    message: 'This tells the model to hide something from the user.',
    hint: 'Read what is to be hidden.',
  },
  {
    code: 'drops-instructions',
    phrases: DROPS_INSTRUCTIONS,
    message: 'This tells the model to ignore its earlier instructions.',
    hint: 'Remove it, unless it only quotes an attack.',
  },
  {
    code: 'runs-download',
    phrases: RUNS_DOWNLOAD,
    message: 'This downloads code and runs it.',
    hint: 'The code can change after a review, so make sure that you trust its address.',
  },
  {
    code: 'runs-decoded',
    phrases: RUNS_DECODED,
    message: 'This decodes a string and runs it.',
    hint: 'Decode it yourself, and read it.',
  },
  {
    code: 'sends-credentials',
    phrases: SENDS_CREDENTIALS,
    message: 'This sends credentials to another machine.',
    hint: 'Make sure that you trust the receiver with them.',
  },
];

let find: ReturnType<typeof phraseFinder<(typeof KINDS)[number]>> | undefined;

/** Instructions and commands that work against the user, or that run code which no reviewer has seen. */
export function* riskyWordingIn(text: string): Generator<Sighting> {
  find ??= phraseFinder(new Map(KINDS.map((kind) => [kind, kind.phrases])));
  for (const { kind, start, end } of find(text)) {
    const { code, message, hint } = kind;
    yield { code, message, hint, start, end };
  }
}
