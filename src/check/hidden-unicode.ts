import type { Sighting } from './concerns.ts';

/**
 * A quick first look, by UTF-16 units. Tags and the later variation selectors all start with U+DB40. Plain ASCII is ruled
 * out first, since V8 tests a class of this many ranges by a slow call.
 */
const CANDIDATE =
  /[^\n -~](?<![\ufe0f-\ufefe\t\r\xa0-\xac\xae-\u034e\u0350-\u061b\u061d-\u115e\u1161-\u180d\u180f-\u200a\u2010-\u2029\u202f-\u205f\u2070-\u3163\u3165-\udb3f\udb41-\ufdff\uff00-\uff9f\uffa1-\uffff])/g;

/** Where these characters do their proper job: in a flag, after an ideograph, between letters or emoji that join. */
const PROPER =
  /\u{1f3f4}[\u{e0030}-\u{e007a}]{2,7}\u{e007f}|\p{Ideographic}[\u{e0100}-\u{e01ef}]|[^\p{ASCII}\p{Cf}][\u200c\u200d]|[\p{sc=Thai}\p{sc=Khmer}\p{sc=Lao}\p{sc=Myanmar}]\u200b|\f/u;
const HIDDEN =
  /(?![\t\n\r])[\p{Cc}\u180e\u200b-\u200d\u202a-\u202e\u2060-\u206f\u3164\ufeff\uffa0\u{e0000}-\u{e01ef}]|(?<=[\ufe00-\ufe0f])[\ufe00-\ufe0f]/u;
/** Direction marks, fillers and the soft hyphen have work to do in other scripts, and none within plain ASCII. */
const OUT_OF_PLACE = /(?<=\p{ASCII})[\u034f\xad\u061c\u115f\u1160\u200e\u200f]{1,100}(?=\p{ASCII})/u;
const SCAN = new RegExp(`${PROPER.source}|(${HIDDEN.source}|${OUT_OF_PLACE.source})`, 'gu');

/** Characters that a model reads and a reviewer does not see. Control characters have their uses in scripts and data. */
export function* hiddenUnicodeIn(text: string, { controls }: { controls: boolean }): Generator<Sighting> {
  for (let from = 0; ;) {
    CANDIDATE.lastIndex = from;
    if (!CANDIDATE.test(text)) return;
    // The full search is many times slower, so it gets only the line.
    const lineStart = text.lastIndexOf('\n', CANDIDATE.lastIndex - 1) + 1;
    from = text.indexOf('\n', CANDIDATE.lastIndex) + 1 || text.length;
    const line = text.slice(lineStart, from);
    SCAN.lastIndex = 0;
    for (let match; (match = SCAN.exec(line));) {
      const [character, start] = [match[1], lineStart + match.index];
      if (character === undefined || (!controls && character < '\xa0')) continue;
      const name = `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}`;
      const message = `An invisible character (${name}) reaches the model unseen by a reviewer.`;
      yield { code: 'hidden-unicode', message, hint: 'Remove it, unless you put it there.', start, end: start };
    }
  }
}
